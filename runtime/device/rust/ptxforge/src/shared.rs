//! Memory that the threads of a block share.

use crate::machine;
use core::cell::{Cell, UnsafeCell};
use core::mem::MaybeUninit;
use core::ops::Deref;

/// An array in shared memory, declared with [`shared!`](crate::shared!). It
/// derefs to an array of [`Cell`]s.
#[repr(transparent)]
pub struct Shared<T, const N: usize>(UnsafeCell<MaybeUninit<[T; N]>>);

// SAFETY: whoever calls `new` promises that the threads do not race.
unsafe impl<T: Send, const N: usize> Sync for Shared<T, N> {}

impl<T, const N: usize> Shared<T, N> {
    /// What [`shared!`](crate::shared!) puts in its static.
    ///
    /// # Safety
    ///
    /// An element must be written before it is read. If one thread writes an
    /// element and another uses it, a barrier must come between the two. No
    /// reference to it may outlast the block.
    pub const unsafe fn new() -> Self {
        Self(UnsafeCell::new(MaybeUninit::uninit()))
    }

    /// The first element.
    #[cfg(target_arch = "nvptx64")]
    #[inline(always)]
    pub const fn as_ptr(&self) -> *mut T {
        self.0.get().cast()
    }

    /// The first element.
    #[cfg(not(target_arch = "nvptx64"))]
    #[track_caller]
    pub fn as_ptr(&self) -> *mut T {
        machine::shared(self.0.get()).cast()
    }
}

impl<T, const N: usize> Deref for Shared<T, N> {
    type Target = [Cell<T>; N];

    #[inline(always)]
    #[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
    fn deref(&self) -> &Self::Target {
        // SAFETY: the layouts are the same, and the contract of `new` holds.
        unsafe { &*self.as_ptr().cast() }
    }
}

/// Declares an array in shared memory. The word `unsafe` is the promise that
/// [`Shared::new`](crate::shared::Shared::new) asks for.
///
/// ```
/// use ptxforge::prelude::*;
///
/// #[kernel(max_threads = 4)]
/// fn reverse_fours(numbers: Out<u32>) {
///     shared! { unsafe static TILE: [u32; 4]; }
///     let (_, number) = numbers.element().expect("whole blocks");
///     TILE[thread_idx().x].set(*number);
///     sync_block();
///     *number = TILE[3 - thread_idx().x].get();
/// }
///
/// let mut numbers = [1, 2, 3, 4, 5, 6, 7, 8];
/// reverse_fours::on_cpu(8, &mut numbers)?;
/// assert_eq!(numbers, [4, 3, 2, 1, 8, 7, 6, 5]);
/// # Ok::<(), ptxforge::cpu::Error>(())
/// ```
#[macro_export]
macro_rules! shared {
    ($($visibility:vis unsafe static $name:ident: [$element:ty; $count:expr];)*) => {$(
        // Or rustc's optimizer, which thinks of one thread, may make it a local.
        #[used]
        #[cfg_attr(target_arch = "nvptx64", unsafe(link_section = ".shared"))]
        $visibility static $name: $crate::shared::Shared<$element, { $count }> =
            unsafe { $crate::shared::Shared::new() };
    )*};
}

/// The block's dynamic shared memory, whose size the launch gives, as all the
/// whole elements that fit in it.
///
/// # Safety
///
/// As for [`Shared::new`]. Every call gives the same bytes, whatever `T` is.
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub unsafe fn dynamic<T>() -> &'static [Cell<T>] {
    const { assert!(size_of::<T>() > 0 && align_of::<T>() <= 16) };
    let (start, bytes) = machine::dynamic_shared();
    unsafe { core::slice::from_raw_parts(start.cast(), bytes / size_of::<T>()) }
}

/// Where in shared memory `pointer` points, as inline PTX needs it for an
/// instruction with `.shared`. On the CPU it panics.
#[inline(always)]
pub fn offset<T>(pointer: *const T) -> u32 {
    machine::shared_offset(pointer.cast())
}
