use super::{Device, Scope, Scoped, WithScope};
use crate::number::{bf16x2, f16x2};
use core::cell::UnsafeCell;
use core::fmt;
use core::marker::PhantomData;
use core::sync::atomic::Ordering::{self, Relaxed};
use core::sync::atomic::{AtomicU32, AtomicU64};

/// Defines each method for any scope, and for the atomic itself.
macro_rules! methods {
    ($atomic:ident, $this:ident, $scope:ident;
     $($(#[$doc:meta])* fn $method:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {
        impl<$scope: Scope> Scoped<'_, $atomic, $scope> {$(
            $(#[$doc])*
            #[inline(always)]
            pub fn $method(&self, $($argument: $type),*) $(-> $result)? {
                let $this = self;
                $body
            }
        )*}

        impl $atomic {$(
            $(#[$doc])*
            #[inline(always)]
            pub fn $method(&self, $($argument: $type),*) $(-> $result)? {
                self.scoped(Device).$method($($argument),*)
            }
        )*}
    };
}

macro_rules! floats {
    ($($(#[$doc:meta])* $atomic:ident: $float:ident in $word:ident: $bits:ty;)*) => {$(
        $(#[$doc])*
        ///
        /// As CUDA's atomics, it has the scope [`Device`] unless it is given another.
        #[derive(Default)]
        #[repr(transparent)]
        pub struct $atomic(UnsafeCell<$float>);

        // SAFETY: a shared reference allows only atomic accesses.
        unsafe impl Sync for $atomic {}
        impl WithScope for $atomic {}

        impl $atomic {
            /// An atomic that holds `value`.
            #[inline(always)]
            pub const fn new(value: $float) -> Self {
                Self(UnsafeCell::new(value))
            }

            /// What it holds.
            #[inline(always)]
            pub const fn into_inner(self) -> $float {
                self.0.into_inner()
            }

            /// Lends numbers as atomics.
            #[inline(always)]
            pub fn from_mut_slice(numbers: &mut [$float]) -> &[Self] {
                // SAFETY: the layouts are the same, and nothing else has the numbers.
                unsafe { &*(&raw mut *numbers as *const [Self]) }
            }
        }

        impl fmt::Debug for $atomic {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.load(Relaxed).fmt(f)
            }
        }

        impl<S: Scope> Scoped<'_, $atomic, S> {
            #[inline(always)]
            fn bits(&self) -> Scoped<'_, $word, S> {
                // SAFETY: the size and the alignment are the same.
                Scoped(unsafe { $word::from_ptr(self.0.0.get().cast()) }, PhantomData)
            }

            #[inline(always)]
            fn update(&self, order: Ordering, change: impl Fn($float) -> $float) -> $float {
                let mut old = self.bits().load(Relaxed);
                loop {
                    let new = change($float::from_bits(old)).to_bits();
                    if new == old && order == Relaxed {
                        return $float::from_bits(old);
                    }
                    match self.bits().compare_exchange(old, new, order) {
                        Ok(_) => return $float::from_bits(old),
                        Err(found) => old = found,
                    }
                }
            }
        }

        methods! {
            $atomic, this, S;

            /// What it holds.
            fn load(order: Ordering) -> $float {
                $float::from_bits(this.bits().load(order))
            }

            /// Makes it hold `value`.
            fn store(value: $float, order: Ordering) {
                this.bits().store(value.to_bits(), order)
            }

            /// Makes it hold `value`, and gives what it held.
            fn swap(value: $float, order: Ordering) -> $float {
                $float::from_bits(this.bits().swap(value.to_bits(), order))
            }

            /// Adds `value`, and gives what it held.
            fn fetch_add(value: $float, order: Ordering) -> $float {
                on_gpu!(=> {
                    let (place, value) = (this.bits().0.as_ptr(), value.to_bits());
                    $float::from_bits(atomic!($float, "fadd", order, S; place: *mut $bits, value: $bits => $bits))
                }, else this.update(order, |old| old + value))
            }

            /// Subtracts `value`, and gives what it held.
            fn fetch_sub(value: $float, order: Ordering) -> $float {
                this.fetch_add(-value, order)
            }

            /// Keeps the lesser, and gives what it held. This is a loop, which
            /// writes only a change if it is `Relaxed`.
            fn fetch_min(value: $float, order: Ordering) -> $float {
                this.update(order, |old| old.min(value))
            }

            /// The same for the greater.
            fn fetch_max(value: $float, order: Ordering) -> $float {
                this.update(order, |old| old.max(value))
            }
        }
    )*};
}

floats! {
    /// An `f32` that threads share. In global memory, an addition takes a
    /// subnormal for zero, and gives none.
    AtomicF32: f32 in AtomicU32: u32;
    /// An `f64` that threads share.
    AtomicF64: f64 in AtomicU64: u64;
    /// Two `f16`s that threads share. An addition is atomic for each, and not
    /// for both together.
    AtomicF16x2: f16x2 in AtomicU32: u32;
    /// The same of `bf16`s. Before sm_90, an addition is a loop.
    AtomicBf16x2: bf16x2 in AtomicU32: u32;
}
