//! Scoped atomics as inline PTX.

#![allow(missing_docs)]

use super::{Scope, Scoped};
use core::arch::asm;
use core::sync::atomic::Ordering::{self, *};
use core::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64};

/// Runs `head` + scope + `tail`. Only the arm of `S` is ever compiled.
macro_rules! in_scope {
    ($head:expr, $tail:expr; $($operand:tt)*) => {
        unsafe {
            match S::ID {
                0 => asm!(concat!($head, ".cta", $tail), $($operand)*),
                1 if cfg!(target_feature = "sm_90") => asm!(concat!($head, ".cluster", $tail), $($operand)*),
                _ => asm!(concat!($head, ".gpu", $tail), $($operand)*),
            }
        }
    };
}

/// Follows the table of docs/memory-model.md.
macro_rules! update {
    ($order:expr, $tail:expr; $($operand:tt)*) => {
        fence_if_seq_cst::<S>($order);
        match $order {
            Relaxed => in_scope!("atom.relaxed", $tail; $($operand)*),
            Release => in_scope!("atom.release", $tail; $($operand)*),
            AcqRel => in_scope!("atom.acq_rel", $tail; $($operand)*),
            _ => in_scope!("atom.acquire", $tail; $($operand)*),
        }
    };
}

#[inline(always)]
fn fence_if_seq_cst<S: Scope>(order: Ordering) {
    if order == SeqCst {
        in_scope!("fence.sc", ";";);
    }
}

#[inline(always)]
pub fn fence<S: Scope>(order: Ordering) {
    fence_if_seq_cst::<S>(order);
    if order != SeqCst {
        in_scope!("fence.acq_rel", ";";);
    }
}

/// PTX's atomics fault on the stack, which no other thread can see.
#[inline(always)]
fn on_stack<T>(atomic: &T) -> bool {
    unsafe extern "unadjusted" {
        #[link_name = "llvm.nvvm.isspacep.local"]
        safe fn is_local(pointer: *const u8) -> bool;
    }
    is_local((&raw const *atomic).cast())
}

macro_rules! updates {
    ($int:ty, $reg:ident; $($method:ident = $operation:expr),*) => {$(
        #[inline(always)]
        pub fn $method(&self, value: $int, order: Ordering) -> $int {
            if on_stack(self.0) {
                return self.privately(|copy| copy.$method(value, Relaxed));
            }
            let old;
            update!(order, concat!($operation, " {}, [{}], {};");
                out($reg) old, in(reg64) self.0.as_ptr(), in($reg) value);
            old
        }
    )*};
}

macro_rules! implement {
    ($atomic:ty, $int:ty, $reg:ident, $bits:literal, $sign:literal) => {
        /// The methods are those of the atomic itself.
        impl<S: Scope> Scoped<'_, $atomic, S> {
            /// Works on a copy, which the linker can see needs no atomics.
            #[inline(always)]
            fn privately<R>(&self, operation: impl FnOnce(&$atomic) -> R) -> R {
                let copy = <$atomic>::new(unsafe { *self.0.as_ptr() });
                let result = operation(&copy);
                unsafe { *self.0.as_ptr() = copy.into_inner() };
                result
            }

            #[inline(always)]
            pub fn load(&self, order: Ordering) -> $int {
                assert!(!matches!(order, Release | AcqRel), "a load cannot release");
                if on_stack(self.0) {
                    return self.privately(|copy| copy.load(Relaxed));
                }
                let pointer = self.0.as_ptr();
                let value;
                fence_if_seq_cst::<S>(order);
                match order {
                    Relaxed => in_scope!("ld.relaxed", concat!(".b", $bits, " {}, [{}];");
                        out($reg) value, in(reg64) pointer),
                    _ => in_scope!("ld.acquire", concat!(".b", $bits, " {}, [{}];");
                        out($reg) value, in(reg64) pointer),
                }
                value
            }

            #[inline(always)]
            pub fn store(&self, value: $int, order: Ordering) {
                assert!(!matches!(order, Acquire | AcqRel), "a store cannot acquire");
                if on_stack(self.0) {
                    return self.privately(|copy| copy.store(value, Relaxed));
                }
                let pointer = self.0.as_ptr();
                fence_if_seq_cst::<S>(order);
                match order {
                    Release => in_scope!("st.release", concat!(".b", $bits, " [{}], {};");
                        in(reg64) pointer, in($reg) value),
                    _ => in_scope!("st.relaxed", concat!(".b", $bits, " [{}], {};");
                        in(reg64) pointer, in($reg) value),
                }
            }

            /// `order` holds for success and for failure.
            #[inline(always)]
            pub fn compare_exchange(&self, current: $int, new: $int, order: Ordering)
                -> Result<$int, $int>
            {
                if on_stack(self.0) {
                    return self.privately(|copy| copy.compare_exchange(current, new, Relaxed, Relaxed));
                }
                let old;
                update!(order, concat!(".cas.b", $bits, " {}, [{}], {}, {};");
                    out($reg) old, in(reg64) self.0.as_ptr(), in($reg) current, in($reg) new);
                if old == current { Ok(old) } else { Err(old) }
            }

            #[inline(always)]
            pub fn fetch_sub(&self, value: $int, order: Ordering) -> $int {
                self.fetch_add(value.wrapping_neg(), order)
            }

            updates!($int, $reg;
                swap = concat!(".exch.b", $bits),
                fetch_add = concat!(".add.u", $bits),
                fetch_and = concat!(".and.b", $bits),
                fetch_or = concat!(".or.b", $bits),
                fetch_xor = concat!(".xor.b", $bits),
                fetch_min = concat!(".min.", $sign, $bits),
                fetch_max = concat!(".max.", $sign, $bits));
        }
    };
}

implement!(AtomicU32, u32, reg32, "32", "u");
implement!(AtomicI32, i32, reg32, "32", "s");
implement!(AtomicU64, u64, reg64, "64", "u");
implement!(AtomicI64, i64, reg64, "64", "s");
