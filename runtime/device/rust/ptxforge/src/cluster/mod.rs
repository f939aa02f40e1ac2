//! The blocks of a cluster, which run at the same time and can use each other's
//! shared memory. `#[kernel(cluster = N)]` forms them; without it, a cluster is one
//! block. All of this needs sm_90.
//!
//! ```
//! use ptxforge::{cluster, prelude::*};
//!
//! #[kernel(max_threads = 1, cluster = 2)]
//! fn swap_pairs(numbers: Out<u32>) {
//!     shared! { unsafe static MINE: [u32; 1]; }
//!     let (_, number) = numbers.element().expect("whole clusters");
//!     MINE[0].set(*number);
//!     cluster::sync();
//!     // SAFETY: the other block has started, and waits below for this read.
//!     *number = unsafe { cluster::twin(&MINE[0], cluster::rank() ^ 1) }.get();
//!     cluster::sync();
//! }
//!
//! let mut numbers = [1, 2, 3, 4];
//! swap_pairs::on_cpu(4, &mut numbers)?;
//! assert_eq!(numbers, [2, 1, 4, 3]);
//! # Ok::<(), ptxforge::cpu::Error>(())
//! ```

#[cfg(target_arch = "nvptx64")]
#[path = "gpu.rs"]
mod machine;
#[cfg(not(target_arch = "nvptx64"))]
use crate::cpu::cluster as machine;

use crate::gpu::{Sm90, Target};
use crate::thread::Dim3;

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[track_caller]
        pub fn $name() $(-> $result)?
        where
            for<'a> Target: Sm90,
        {
            machine::$name()
        }
    )*};
}

functions! {
    /// The number of this block in its cluster, with `x` running fastest.
    rank -> usize;
    /// How many blocks a cluster has.
    blocks -> usize;
    /// The index of this block in its cluster.
    block_idx -> Dim3;
    /// The blocks in a cluster.
    dim -> Dim3;
    /// The index of this cluster in the grid.
    idx -> Dim3;
    /// The clusters in the grid.
    grid_dim -> Dim3;
    /// The first half of [`sync`], which does not wait. A thread must [`wait`] before
    /// it arrives again.
    arrive;
    /// The second half of [`sync`].
    wait;
}

/// Waits until every thread of the cluster has arrived or returned, and makes their
/// earlier writes visible. Unlike at a block's barrier, they may be at different calls.
#[inline(always)]
#[track_caller]
pub fn sync()
where
    for<'a> Target: Sm90,
{
    arrive();
    wait();
}

/// What `shared` is in this block, in the block `rank`. Panics if there is none.
///
/// # Safety
///
/// `shared` must be in this block's shared memory, and the promise of its declaration
/// then spans the cluster. While the result is used, that block must have started and
/// not have ended: a [`sync`] on either side sees to both. The result is for reads,
/// writes and atomics; barriers, copies and tiles take a rank where they can cross.
#[inline(always)]
#[track_caller]
pub unsafe fn twin<T>(shared: &T, rank: usize) -> &T
where
    for<'a> Target: Sm90,
{
    assert!(rank < blocks(), "the cluster has no block of this rank");
    unsafe { &*machine::twin(core::ptr::from_ref(shared).cast(), rank).cast() }
}
