//! Memory that the threads of a block share.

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
    /// # Safety
    ///
    /// An element must be written before it is read. If one thread writes an
    /// element and another uses it, a barrier must come between the two.
    pub const unsafe fn new() -> Self {
        Self(UnsafeCell::new(MaybeUninit::uninit()))
    }

    #[inline(always)]
    pub const fn as_ptr(&self) -> *mut T {
        self.0.get().cast()
    }
}

impl<T, const N: usize> Deref for Shared<T, N> {
    type Target = [Cell<T>; N];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        // SAFETY: the layouts are the same, and the contract of `new` holds.
        unsafe { &*self.0.get().cast() }
    }
}

/// Declares an array in shared memory. The word `unsafe` is the promise that
/// [`Shared::new`](crate::shared::Shared::new) asks for.
///
/// ```ignore
/// shared! { unsafe static TILE: [f32; 256]; }
/// TILE[i].set(1.0);
/// ```
#[macro_export]
macro_rules! shared {
    ($($visibility:vis unsafe static $name:ident: [$element:ty; $count:expr];)*) => {$(
        // Or rustc's optimizer, which thinks of one thread, may make it a local.
        #[used]
        #[unsafe(link_section = ".shared")]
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
pub unsafe fn dynamic<T>() -> &'static [Cell<T>] {
    unsafe extern "C" {
        static mut __ptxforge_dynamic_shared: [u128; 0];
    }
    const { assert!(size_of::<T>() > 0 && align_of::<T>() <= 16) };
    let bytes: u32;
    unsafe {
        core::arch::asm!("mov.u32 {}, %dynamic_smem_size;", out(reg32) bytes, options(pure, nomem));
        let start = (&raw mut __ptxforge_dynamic_shared).cast();
        core::slice::from_raw_parts(start, bytes as usize / size_of::<T>())
    }
}

/// Where in shared memory `pointer` points, as inline PTX needs it for an
/// instruction with `.shared`.
#[inline(always)]
pub fn offset<T>(pointer: *const T) -> u32 {
    let offset: u64;
    unsafe {
        core::arch::asm!("cvta.to.shared.u64 {}, {};", out(reg64) offset, in(reg64) pointer,
            options(pure, readonly));
    }
    offset as u32
}
