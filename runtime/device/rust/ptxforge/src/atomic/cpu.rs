//! On the CPU, every scope is the whole machine.

#![allow(missing_docs)]

use super::{Scope, Scoped};
use core::sync::atomic::Ordering::{self, *};
use core::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64};

#[expect(clippy::extra_unused_type_parameters, reason = "a GPU needs it")]
pub fn fence<S: Scope>(order: Ordering) {
    core::sync::atomic::fence(order)
}

macro_rules! updates {
    ($int:ty: $($method:ident),*) => {$(
        pub fn $method(&self, value: $int, order: Ordering) -> $int {
            self.0.$method(value, order)
        }
    )*};
}

macro_rules! implement {
    ($($atomic:ty: $int:ty),*) => {$(
        /// The methods are those of the atomic itself.
        impl<S: Scope> Scoped<'_, $atomic, S> {
            pub fn load(&self, order: Ordering) -> $int {
                self.0.load(order)
            }

            pub fn store(&self, value: $int, order: Ordering) {
                self.0.store(value, order)
            }

            /// `order` holds for success and for failure.
            pub fn compare_exchange(&self, current: $int, new: $int, order: Ordering)
                -> Result<$int, $int>
            {
                // A failure stores nothing, so it cannot release.
                let failure = match order {
                    Release => Relaxed,
                    AcqRel => Acquire,
                    order => order,
                };
                self.0.compare_exchange(current, new, order, failure)
            }

            updates!($int: swap, fetch_add, fetch_sub, fetch_and, fetch_or, fetch_xor,
                fetch_min, fetch_max);
        }
    )*};
}

implement!(AtomicU32: u32, AtomicI32: i32, AtomicU64: u64, AtomicI64: i64);
