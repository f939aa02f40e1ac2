//! Atomics that order memory only among the threads of a block, a cluster or
//! one GPU. Those of `core` include the host and other GPUs, and cost more.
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

#[cfg_attr(target_arch = "nvptx64", path = "gpu.rs")]
#[cfg_attr(not(target_arch = "nvptx64"), path = "cpu.rs")]
mod machine;

use core::marker::PhantomData;
use core::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64, Ordering};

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

/// An atomic integer whose operations have the scope `S`.
pub struct Scoped<'a, A, S>(&'a A, PhantomData<S>);

/// Gives the atomics of `core` a scope.
pub trait WithScope: Sized {
    /// This atomic, for the threads of `S` alone.
    #[inline(always)]
    fn scoped<S: Scope>(&self, _: S) -> Scoped<'_, Self, S> {
        Scoped(self, PhantomData)
    }
}

impl WithScope for AtomicU32 {}
impl WithScope for AtomicI32 {}
impl WithScope for AtomicU64 {}
impl WithScope for AtomicI64 {}

/// A fence for the threads of `S`.
#[inline(always)]
pub fn fence<S: Scope>(_: S, order: Ordering) {
    assert!(order != Ordering::Relaxed, "there is no relaxed fence");
    machine::fence::<S>(order)
}
