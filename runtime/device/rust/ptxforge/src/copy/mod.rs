//! Copies that run while their thread goes on, and the barriers that wait for them.
//!
//! | to move | take | needs |
//! | --- | --- | --- |
//! | 4, 8 or 16 bytes for each thread | [`start`] | sm_80 |
//! | a run of bytes, by one thread | [`bulk`] | sm_90 |
//! | a box of a tensor, by one thread | [`TensorMap`] | sm_90 |
//!
//! To start a copy is `unsafe`, since it reads and writes after the call has
//! returned. On the CPU its destination has all bits set from then until a thread
//! waits for it, so a wait that is missing, or a buffer that is still in use, shows.
//!
//! ```
//! use ptxforge::{copy, prelude::*};
//!
//! #[kernel(max_threads = 4)]
//! fn reverse(from: &[u32], to: Out<u32>) {
//!     shared! { unsafe static RUN: [u32; 4]; }
//!     let (i, to) = to.element().expect("whole blocks");
//!     // SAFETY: nothing uses RUN until all threads have waited.
//!     unsafe { copy::start(&RUN[i], &from[i]) };
//!     copy::commit();
//!     copy::wait::<0>();
//!     sync_block();
//!     *to = RUN[3 - i].get();
//! }
//!
//! let mut to = [0; 4];
//! reverse::on_cpu(4, &[1, 2, 3, 4], &mut to)?;
//! assert_eq!(to, [4, 3, 2, 1]);
//! # Ok::<(), ptxforge::cpu::Error>(())
//! ```

mod barrier;
pub mod bulk;
#[cfg(not(target_arch = "nvptx64"))]
mod layout;
mod map;
mod pipeline;

#[cfg(target_arch = "nvptx64")]
#[path = "gpu.rs"]
pub(crate) mod machine;
#[cfg(not(target_arch = "nvptx64"))]
pub(crate) use crate::cpu::copy as machine;

pub use barrier::{Barrier, Phase};
#[cfg(not(target_arch = "nvptx64"))]
pub use layout::{Description, Layout, LayoutError};
pub(crate) use map::Boxes;
pub use map::{Buffer, TensorMap};
pub use pipeline::{Consumer, Pipeline, Producer};

use crate::gpu::{Sm80, Target};
use core::cell::Cell;
use machine::Address;

#[inline(always)]
const fn size_of_piece<T>() -> u32 {
    const {
        assert!(
            matches!(size_of::<T>(), 4 | 8 | 16) && align_of::<T>() == size_of::<T>(),
            "a thread copies a type of 4, 8 or 16 bytes that is aligned to its size"
        );
    }
    size_of::<T>() as u32
}

/// Starts to copy `from` to `to`, past the registers: `cp.async`. A piece of 16
/// bytes also passes the L1 cache.
///
/// # Safety
///
/// `to` must be in this block's shared memory, and `from` in global memory.
/// Nothing may use `to`, or write `from`, until this thread's [`wait`] or
/// [`Barrier::arrive_after_copies`] has covered the copy. After a `wait`, other
/// threads still need a barrier.
#[inline(always)]
#[track_caller]
pub unsafe fn start<T: Copy>(to: &Cell<T>, from: *const T)
where
    for<'a> Target: Sm80,
{
    unsafe { start_or_zero(to, from, true) }
}

/// As [`start`] if `present`. If not, it fills `to` with zeros, and `from` may
/// point anywhere. That pads the edge of a matrix without a branch.
///
/// # Safety
///
/// As for [`start`]. Zeros must be a value of `T`.
#[inline(always)]
#[track_caller]
pub unsafe fn start_or_zero<T: Copy>(to: &Cell<T>, from: *const T, present: bool)
where
    for<'a> Target: Sm80,
{
    let to = Address::of(to.as_ptr());
    unsafe { machine::start(to, from.cast(), size_of_piece::<T>(), present) }
}

/// Makes one group of the copies that this thread has [`start`]ed since the last
/// call. A group may be empty.
#[inline(always)]
#[track_caller]
pub fn commit()
where
    for<'a> Target: Sm80,
{
    machine::commit()
}

/// Waits for all but the newest `PENDING` groups that this thread has [`commit`]ted.
#[inline(always)]
#[track_caller]
pub fn wait<const PENDING: usize>()
where
    for<'a> Target: Sm80,
{
    machine::wait::<PENDING>()
}
