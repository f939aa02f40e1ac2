//! Memory that the threads of a block share.

use crate::atomic::{AtomicBf16x2, AtomicF16x2, AtomicF32, AtomicF64, Block, WithScope};
use crate::memory::{Alignment, Bytes};
use crate::thread::sync_block;
use crate::{block, machine};
use core::cell::{Cell, UnsafeCell};
use core::mem::MaybeUninit;
use core::ops::Deref;
use core::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64, Ordering::Relaxed};

/// A variable in shared memory, declared with [`shared!`](crate::shared!). It
/// derefs to a `T`, which holds [`Cell`]s or atomics.
#[repr(C)]
pub struct Variable<T, A: Alignment = Bytes<1>>([A::Marker; 0], UnsafeCell<MaybeUninit<T>>);

// SAFETY: whoever calls `new` promises that the threads do not race.
unsafe impl<T: Send, A: Alignment> Sync for Variable<T, A> {}

impl<T, A: Alignment> Variable<T, A> {
    /// What [`shared!`](crate::shared!) puts in its static.
    ///
    /// # Safety
    ///
    /// Each part must be written before it is read. If one thread writes a part
    /// and another uses it, a barrier must come between the two, unless it is
    /// atomic. No reference to it may outlast the block.
    pub const unsafe fn new() -> Self {
        Self([], UnsafeCell::new(MaybeUninit::uninit()))
    }

    #[inline(always)]
    #[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
    fn place(&self) -> *mut T {
        on_gpu!(=> self.1.get().cast(), else machine::shared((&raw const *self).cast_mut()).cast())
    }
}

impl<T, A: Alignment> Deref for Variable<T, A> {
    type Target = T;

    #[inline(always)]
    #[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
    fn deref(&self) -> &T {
        // SAFETY: the contract of `new` holds.
        unsafe { &*self.place() }
    }
}

/// An array in shared memory. It derefs to an array of [`Cell`]s.
#[repr(transparent)]
pub struct Shared<T, const N: usize, A: Alignment = Bytes<1>>(Variable<[Cell<T>; N], A>);

impl<T, const N: usize, A: Alignment> Shared<T, N, A> {
    /// What [`shared!`](crate::shared!) puts in its static.
    ///
    /// # Safety
    ///
    /// As for [`Variable::new`].
    pub const unsafe fn new() -> Self {
        Self(unsafe { Variable::new() })
    }

    /// The first element.
    #[cfg(target_arch = "nvptx64")]
    #[inline(always)]
    pub const fn as_ptr(&self) -> *mut T {
        self.0.1.get().cast()
    }

    /// The first element.
    #[cfg(not(target_arch = "nvptx64"))]
    #[track_caller]
    pub fn as_ptr(&self) -> *mut T {
        self.0.place().cast()
    }
}

impl<T, const N: usize, A: Alignment> Deref for Shared<T, N, A> {
    type Target = [Cell<T>; N];

    #[inline(always)]
    #[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Atomics of 32 or 64 bits, and arrays of them.
#[diagnostic::on_unimplemented(
    message = "threads could race on `{Self}` in shared memory",
    note = "take atomics of 32 or 64 bits, or declare it `unsafe static`"
)]
pub trait Atomics: Sync + Send {
    /// How many atomics it is.
    #[doc(hidden)]
    const COUNT: usize;
    #[doc(hidden)]
    fn clear(&self, index: usize, _: sealed::Token);
}

mod sealed {
    pub struct Token;
}

macro_rules! atomics {
    ($($atomic:ty),*) => {$(
        impl Atomics for $atomic {
            const COUNT: usize = 1;

            #[inline(always)]
            fn clear(&self, _: usize, _: sealed::Token) {
                self.scoped(Block).store(Default::default(), Relaxed);
            }
        }
    )*};
}
atomics!(AtomicU32, AtomicI32, AtomicU64, AtomicI64);
atomics!(AtomicF32, AtomicF64, AtomicF16x2, AtomicBf16x2);

impl<T: Atomics, const N: usize> Atomics for [T; N] {
    const COUNT: usize = N * T::COUNT;

    #[inline(always)]
    fn clear(&self, index: usize, token: sealed::Token) {
        self[index / T::COUNT].clear(index % T::COUNT, token);
    }
}

/// Atomics in shared memory, which need no `unsafe`.
#[repr(transparent)]
pub struct SharedAtomics<T, A: Alignment = Bytes<1>>(Variable<T, A>);

impl<T: Atomics, A: Alignment> SharedAtomics<T, A> {
    /// What [`shared!`](crate::shared!) puts in its static.
    ///
    /// # Safety
    ///
    /// It must be a static in shared memory.
    pub const unsafe fn new() -> Self {
        Self(unsafe { Variable::new() })
    }

    /// Sets all to zero, waits at a [barrier](sync_block), and lends them to
    /// `work`. All threads of the block must make the call. Before a second
    /// call, they must be done with the first: put a barrier between.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
    pub fn zeroed<R>(&self, work: impl FnOnce(&T) -> R) -> R {
        for index in block::stride(T::COUNT) {
            self.0.clear(index, sealed::Token);
        }
        sync_block();
        work(&self.0)
    }
}

/// Declares variables in shared memory.
///
/// | declaration | gives |
/// | --- | --- |
/// | `unsafe static X: [T; N];` | `[Cell<T>; N]` |
/// | `unsafe static X: T;` | `Cell<T>` |
/// | `unsafe static ref X: T;` | `T` itself: arrays of arrays, or structs, of `Cell`s and atomics |
/// | `static X: T;`, of atomics | [`X.zeroed(…)`](crate::shared::SharedAtomics::zeroed) |
/// | `let` for `static`, with `unsafe`, in a function | a reference to the same, whose type may depend on generics |
///
/// `#[align(N)]` before one aligns it; other attributes, and doc comments, go to
/// the static. The word `unsafe` is the promise that
/// [`Variable::new`](crate::shared::Variable::new) asks for. The lint `unsafe_code`
/// does not see it. As all calls of a function share its variable, so do the instances
/// of a generic one in which the variable has the same size and alignment.
///
/// ```
/// use core::cell::Cell;
/// use ptxforge::prelude::*;
///
/// #[kernel(max_threads = 4)]
/// fn transpose(matrix: OutGrid<u32>) {
///     shared! { unsafe static ref TILE: [[Cell<u32>; 2]; 2]; }
///     let ((x, y), number) = matrix.element().expect("one block");
///     TILE[y][x].set(*number);
///     sync_block();
///     *number = TILE[x][y].get();
/// }
///
/// let mut matrix = [1, 2, 3, 4];
/// transpose::on_cpu((2, 2), (&mut matrix, 2))?;
/// assert_eq!(matrix, [1, 3, 2, 4]);
/// # Ok::<(), ptxforge::cpu::Error>(())
/// ```
#[macro_export]
macro_rules! shared {
    // Bare arrays take no recursion, and so may be any number.
    ($($visibility:vis unsafe static $name:ident: [$element:ty; $count:expr];)*) => {$(
        $crate::shared!(@static [] [$visibility] $name: Shared<$element, { $count }, []>);
    )*};
    // The two lists gather a declaration's attributes, and its alignment.
    (@next $attributes:tt [] #[align($align:expr)] $($rest:tt)*) => {
        $crate::shared! { @next $attributes [$align] $($rest)* }
    };
    (@next [$($earlier:tt)*] $align:tt #[$($attribute:tt)*] $($rest:tt)*) => {
        $crate::shared! { @next [$($earlier)* #[$($attribute)*]] $align $($rest)* }
    };
    (@next $attributes:tt $align:tt $visibility:vis unsafe static ref $name:ident: $type:ty; $($rest:tt)*) => {
        $crate::shared!(@static $attributes [$visibility] $name: Variable<$type, $align>);
        $crate::shared! { @next [] [] $($rest)* }
    };
    (@next $attributes:tt $align:tt $visibility:vis unsafe static $name:ident: [$element:ty; $count:expr]; $($rest:tt)*) => {
        $crate::shared!(@static $attributes [$visibility] $name: Shared<$element, { $count }, $align>);
        $crate::shared! { @next [] [] $($rest)* }
    };
    (@next $attributes:tt $align:tt $visibility:vis unsafe static $name:ident: $type:ty; $($rest:tt)*) => {
        $crate::shared!(@static $attributes [$visibility] $name: Variable<::core::cell::Cell<$type>, $align>);
        $crate::shared! { @next [] [] $($rest)* }
    };
    (@next $attributes:tt $align:tt $visibility:vis static $name:ident: $type:ty; $($rest:tt)*) => {
        $crate::shared!(@static $attributes [$visibility] $name: SharedAtomics<$type, $align>);
        $crate::shared! { @next [] [] $($rest)* }
    };
    (@next [] $align:tt unsafe let ref $name:ident: $type:ty; $($rest:tt)*) => {
        let $name = {
            #[allow(non_upper_case_globals)]
            static $name: u8 = 0;
            let variable = $crate::__shared_variable!($name, $crate::shared!(@variable $type, $align));
            unsafe { &*variable.cast::<$type>() }
        };
        $crate::shared! { @next [] [] $($rest)* }
    };
    (@next [] $align:tt unsafe let $name:ident: [$element:ty; $count:expr]; $($rest:tt)*) => {
        $crate::shared! { @next [] $align unsafe let ref $name: [::core::cell::Cell<$element>; $count]; $($rest)* }
    };
    (@next [] $align:tt unsafe let $name:ident: $type:ty; $($rest:tt)*) => {
        $crate::shared! { @next [] $align unsafe let ref $name: ::core::cell::Cell<$type>; $($rest)* }
    };
    (@variable $type:ty, [$($align:expr)?]) => {
        $crate::shared::Variable<$type $(, $crate::memory::Bytes<{ $align }>)?>
    };
    (@next [] []) => {};
    (@next $($rest:tt)*) => {
        ::core::compile_error!("expected `unsafe static NAME: TYPE;`, with no `mut` and no value");
    };
    (@static [$($attribute:tt)*] [$($visibility:tt)*] $name:ident: $kind:ident<$type:ty, $({ $count:expr },)? [$($align:expr)?]>) => {
        $($attribute)*
        // Or rustc's optimizer, which thinks of one thread, may make it a local.
        #[used]
        #[cfg_attr(target_arch = "nvptx64", unsafe(link_section = ".shared"))]
        $($visibility)* static $name: $crate::shared::$kind<$type $(, { $count })? $(, $crate::memory::Bytes<{ $align }>)?> =
            unsafe { $crate::shared::$kind::new() };
    };
    ($($declarations:tt)*) => {
        $crate::shared! { @next [] [] $($declarations)* }
    };
}

/// A pointer to the block's `$type` that the static `$key` stands for. The linker
/// needs constants, also without an optimizer, so this is no function.
#[cfg(target_arch = "nvptx64")]
#[doc(hidden)]
#[macro_export]
macro_rules! __shared_variable {
    ($key:ident, $type:ty) => {
        $crate::__private::__ptxforge_shared(
            &raw const $key,
            const { ::core::mem::size_of::<$type>() },
            const { ::core::mem::align_of::<$type>() },
        )
    };
}

#[cfg(not(target_arch = "nvptx64"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __shared_variable {
    ($key:ident, $type:ty) => {
        $crate::__private::shared((&raw const $key).cast_mut().cast::<$type>())
    };
}

/// The block's dynamic shared memory, whose size the launch gives, as all the
/// whole elements that fit in it.
///
/// # Safety
///
/// As for [`Variable::new`]. Every call gives the same bytes, whatever `T` is.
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
