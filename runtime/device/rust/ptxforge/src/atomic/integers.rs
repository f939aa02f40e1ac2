//! The integers of `core`, with a scope. On the CPU, every scope is the whole
//! machine.

use super::{Scope, Scoped, WithScope};
use core::sync::atomic::Ordering::{self, *};
use core::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64};

macro_rules! updates {
    ($int:ident; $($method:ident = $operation:expr),*) => {$(
        #[inline(always)]
        pub fn $method(&self, value: $int, order: Ordering) -> $int {
            on_gpu!(=> {
                let place = self.0.as_ptr();
                atomic!($int, $operation, order, S; place: *mut $int, value: $int => $int)
            }, else self.0.$method(value, order))
        }
    )*};
}

macro_rules! integers {
    ($($atomic:ident: $int:ident, $unsigned:literal;)*) => {$(
        impl WithScope for $atomic {}

        /// The methods are those of the atomic itself.
        #[allow(missing_docs)]
        impl<S: Scope> Scoped<'_, $atomic, S> {
            #[inline(always)]
            pub fn load(&self, order: Ordering) -> $int {
                assert!(!matches!(order, Release | AcqRel), "a load cannot release");
                on_gpu!(=> {
                    let place = self.0.as_ptr();
                    atomic!($int, "load", order, S; place: *mut $int => $int)
                }, else self.0.load(order))
            }

            #[inline(always)]
            pub fn store(&self, value: $int, order: Ordering) {
                assert!(!matches!(order, Acquire | AcqRel), "a store cannot acquire");
                on_gpu!(=> {
                    let place = self.0.as_ptr();
                    atomic!($int, "store", order, S; place: *mut $int, value: $int)
                }, else self.0.store(value, order))
            }

            /// `order` holds for success and for failure.
            #[inline(always)]
            pub fn compare_exchange(&self, current: $int, new: $int, order: Ordering)
                -> Result<$int, $int>
            {
                on_gpu!(=> {
                    let place = self.0.as_ptr();
                    let old = atomic!($int, "cmpxchg", order, S;
                        place: *mut $int, current: $int, new: $int => $int);
                    if old == current { Ok(old) } else { Err(old) }
                }, else {
                    // A failure stores nothing, so it cannot release.
                    let failure = match order {
                        Release => Relaxed,
                        AcqRel => Acquire,
                        order => order,
                    };
                    self.0.compare_exchange(current, new, order, failure)
                })
            }

            updates!($int; swap = "xchg", fetch_add = "add", fetch_sub = "sub",
                fetch_and = "and", fetch_or = "or", fetch_xor = "xor",
                fetch_min = concat!($unsigned, "min"), fetch_max = concat!($unsigned, "max"));
        }
    )*};
}

integers! {
    AtomicU32: u32, "u";
    AtomicI32: i32, "";
    AtomicU64: u64, "u";
    AtomicI64: i64, "";
}
