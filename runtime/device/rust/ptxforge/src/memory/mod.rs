//! Wide accesses, and hints for the caches.
//!
//! ```
//! use ptxforge::memory::{Vector, load_streaming, store_streaming};
//! use ptxforge::prelude::*;
//!
//! #[kernel]
//! fn double(x: &[Vector<f32, 4>], y: Out<Vector<f32, 4>>) {
//!     for (i, y) in y {
//!         store_streaming(y, load_streaming(&x[i]).map(|x| 2.0 * x));
//!     }
//! }
//!
//! let mut y = [Vector::new([0.0; 4])];
//! double::on_cpu(1, &[Vector::new([1.0, 2.0, 3.0, 4.0])], &mut y)?;
//! assert_eq!(*y[0], [2.0, 4.0, 6.0, 8.0]);
//! # Ok::<(), ptxforge::cpu::Error>(())
//! ```

use crate::number::{bf16, bf16x2, e4m3, e5m2, f16, f16x2};
use core::fmt;
use core::ops::{Deref, DerefMut};

/// A number of bytes, as a type.
#[derive(Clone, Copy)]
pub struct Bytes<const N: usize>;

/// The powers of two up to 1,024.
#[diagnostic::on_unimplemented(message = "an alignment must be a power of two, up to 1024")]
pub trait Alignment {
    /// A type of no size that is so aligned.
    type Marker: Copy + Default + Send + Sync;
}

macro_rules! alignments {
    ($($bytes:literal)*) => {$(const _: () = {
        #[derive(Clone, Copy, Default)]
        #[repr(align($bytes))]
        pub struct Marker;

        impl Alignment for Bytes<$bytes> {
            type Marker = Marker;
        }
    };)*};
}
alignments!(1 2 4 8 16 32 64 128 256 512 1024);

/// The numbers of which `N` fill one access.
#[diagnostic::on_unimplemented(message = "{N} of `{Self}` are not 2, 4, 8 or 16 bytes of numbers")]
pub trait Lanes<const N: usize>: Copy + sealed::Number {
    /// Their size together.
    type Size: Alignment + Copy;
}

mod sealed {
    /// Has no padding, and is valid with any bits.
    pub trait Number {}
}

macro_rules! lanes {
    ($counts:tt: $($type:ty),*) => {$(
        impl sealed::Number for $type {}
        lanes!(@each $type $counts);
    )*};
    (@each $type:ty [$($count:literal)*]) => {$(
        impl Lanes<$count> for $type {
            type Size = Bytes<{ $count * size_of::<$type>() }>;
        }
    )*};
}

lanes!([2 4 8 16]: u8, i8, e4m3, e5m2);
lanes!([2 4 8]: u16, i16, f16, bf16);
lanes!([2 4]: u32, i32, f32, f16x2, bf16x2);
lanes!([2]: u64, i64, f64);

/// An array that is aligned to its size, and so is loaded or stored by one
/// instruction. `Vector<f32, 4>` is CUDA's `float4`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vector<T: Lanes<N>, const N: usize> {
    aligned: <T::Size as Alignment>::Marker,
    lanes: [T; N],
}

impl<T: Lanes<N>, const N: usize> Vector<T, N> {
    /// Aligns an array.
    #[inline(always)]
    pub const fn new(lanes: [T; N]) -> Self {
        // SAFETY: a marker has no bytes.
        let aligned = unsafe { core::mem::zeroed() };
        Self { aligned, lanes }
    }

    /// Applies `function` to each lane.
    #[inline(always)]
    pub fn map<U: Lanes<N>>(self, function: impl FnMut(T) -> U) -> Vector<U, N> {
        Vector::new(self.lanes.map(function))
    }

    /// The numbers before the first aligned place, the whole vectors from there
    /// on, and the numbers that are left.
    #[inline(always)]
    pub fn split(numbers: &[T]) -> (&[T], &[Self], &[T]) {
        // SAFETY: a vector is its numbers, and nothing else.
        unsafe { numbers.align_to() }
    }

    /// The same, to write.
    #[inline(always)]
    pub fn split_mut(numbers: &mut [T]) -> (&mut [T], &mut [Self], &mut [T]) {
        // SAFETY: as above.
        unsafe { numbers.align_to_mut() }
    }
}

impl<T: Lanes<N>, const N: usize> Deref for Vector<T, N> {
    type Target = [T; N];

    #[inline(always)]
    fn deref(&self) -> &[T; N] {
        &self.lanes
    }
}

impl<T: Lanes<N>, const N: usize> DerefMut for Vector<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T; N] {
        &mut self.lanes
    }
}

impl<T: Lanes<N>, const N: usize> From<[T; N]> for Vector<T, N> {
    #[inline(always)]
    fn from(lanes: [T; N]) -> Self {
        Self::new(lanes)
    }
}

impl<T: Lanes<N>, const N: usize> From<Vector<T, N>> for [T; N] {
    #[inline(always)]
    fn from(vector: Vector<T, N>) -> Self {
        vector.lanes
    }
}

impl<T: Lanes<N>, const N: usize> IntoIterator for Vector<T, N> {
    type Item = T;
    type IntoIter = core::array::IntoIter<T, N>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.lanes.into_iter()
    }
}

impl<T: Lanes<N> + Default, const N: usize> Default for Vector<T, N> {
    #[inline(always)]
    fn default() -> Self {
        Self::new([T::default(); N])
    }
}

impl<T: Lanes<N> + PartialEq, const N: usize> PartialEq for Vector<T, N> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.lanes == other.lanes
    }
}

impl<T: Lanes<N> + fmt::Debug, const N: usize> fmt::Debug for Vector<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lanes.fmt(f)
    }
}

/// Loads what will not be needed again, so that the caches keep the rest.
/// CUDA's `__ldcs`.
#[inline(always)]
pub fn load_streaming<T: Copy>(place: &T) -> T {
    on_gpu!(=> hinted::streaming(place), else *place)
}

/// Stores what will not be needed soon. CUDA's `__stcs`.
#[inline(always)]
pub fn store_streaming<T: Copy>(place: &mut T, value: T) {
    on_gpu!(=> hinted::store(place, value), else *place = value)
}

/// Loads through the cache for read-only data. CUDA's `__ldg`.
///
/// # Safety
///
/// Nothing may write `place` during the whole launch. That holds for a safe
/// kernel's parameters of the form `&T` and `&[T]`, for which the linker often
/// chooses this cache by itself.
#[inline(always)]
pub unsafe fn load_read_only<T: Copy>(place: &T) -> T {
    on_gpu!(=> hinted::read_only(place), else *place)
}

/// Starts to bring the bytes at `place` into the L2 cache.
#[inline(always)]
pub fn prefetch<T>(place: &T) {
    on_gpu!(=> unsafe {
        lone_asm!("prefetch.L2 [{}];", in(reg64) place, options(readonly))
    }, else { let _ = place; })
}

#[cfg(target_arch = "nvptx64")]
mod hinted;
