//! Atomics of floats, and atomics that order memory only among the threads of a
//! block, a cluster or one GPU. Those of `core` include the host and other GPUs,
//! and cost more unless they are `Relaxed`.
//!
//! All work in shared memory too. An update whose result is not used does not
//! wait for it.
//!
//! Threads outside the scope must not use the atomic at the same time. Nothing
//! checks that: they would lose updates, or see stale values of it.
//!
//! ```
//! use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
//! use ptxforge::atomic::{Device, WithScope};
//! use ptxforge::prelude::*;
//!
//! #[kernel]
//! fn count(threads: &AtomicU32) {
//!     threads.scoped(Device).fetch_add(1, Relaxed);
//! }
//!
//! let threads = AtomicU32::new(0);
//! count::on_cpu(Launch::new(3, 10), &threads)?;
//! assert_eq!(threads.into_inner(), 30);
//! # Ok::<(), ptxforge::cpu::Error>(())
//! ```

/// Does the atomic `operation` on a GPU. Each call has a constant ordering, so
/// that the linker can read it.
#[cfg(target_arch = "nvptx64")]
macro_rules! atomic {
    ($type:ident, $operation:expr, $order:expr, $scope:ident; $($rest:ident: $of:ty),* $(=> $result:ty)?) => {{
        unsafe extern "C" {
            #[link_name = concat!("__ptxforge.", stringify!($type), ".atomic.", $operation)]
            fn instruction(order: u8, scope: u8, $($rest: $of),*) $(-> $result)?;
        }
        unsafe {
            match $order {
                Ordering::Relaxed => instruction(0, $scope::ID, $($rest),*),
                Ordering::Acquire => instruction(1, $scope::ID, $($rest),*),
                Ordering::Release => instruction(2, $scope::ID, $($rest),*),
                Ordering::AcqRel => instruction(3, $scope::ID, $($rest),*),
                _ => instruction(4, $scope::ID, $($rest),*),
            }
        }
    }};
}

mod floats;
mod integers;

pub use floats::{AtomicBf16x2, AtomicF16x2, AtomicF32, AtomicF64};

use core::marker::PhantomData;
use core::sync::atomic::Ordering;

/// [`Block`], [`Cluster`] or [`Device`].
pub trait Scope {
    #[doc(hidden)]
    const ID: u8;
}

/// The threads of one block.
pub struct Block;
/// The threads of one cluster. Before sm_90 there are none, and this is [`Device`].
pub struct Cluster;
/// The threads of one GPU.
pub struct Device;

impl Scope for Block {
    const ID: u8 = 0;
}
impl Scope for Cluster {
    const ID: u8 = 1;
}
impl Scope for Device {
    const ID: u8 = 2;
}

/// An atomic whose operations have the scope `S`.
pub struct Scoped<'a, A, S>(&'a A, PhantomData<S>);

/// Gives an atomic a scope.
pub trait WithScope: Sized {
    /// This atomic, for the threads of `S` alone.
    #[inline(always)]
    fn scoped<S: Scope>(&self, _: S) -> Scoped<'_, Self, S> {
        Scoped(self, PhantomData)
    }
}

/// A fence for the threads of `S`.
#[inline(always)]
pub fn fence<S: Scope>(_: S, order: Ordering) {
    assert!(order != Ordering::Relaxed, "there is no relaxed fence");
    on_gpu!(=> atomic!(u32, "fence", order, S;), else core::sync::atomic::fence(order))
}
