//! Runs of bytes, which the copy engine of sm_90 moves at the word of one thread:
//! `cp.async.bulk`.
//!
//! A run must start at a multiple of 16 bytes, and have a multiple of 16. These
//! functions panic if not, or if the two sides differ in length; for types that are
//! aligned to 16, and arrays, the tests cost nothing.
//!
//! A copy into shared memory counts its bytes at a [`Barrier`], which must
//! [expect](Barrier::arrive_expecting) them. One into global memory is [`commit`]ted
//! and waited for by the thread that has started it.

use super::Barrier;
use super::machine::{self, Address};
use crate::gpu::{Sm90, Target};
use core::cell::Cell;

#[inline(always)]
#[track_caller]
fn bytes_of_run<T>(shared: &[Cell<T>], other: *const [T]) -> u32 {
    assert!(
        shared.len() == other.len(),
        "the sides of a bulk copy must have the same length"
    );
    let bytes = size_of_val(shared);
    assert!(
        align_of::<T>() >= 16 || (shared.as_ptr().addr() | other.addr() | bytes).is_multiple_of(16),
        "a bulk copy moves whole, aligned pieces of 16 bytes"
    );
    bytes as u32
}

/// Starts to copy `from`, in global memory, to `to`.
///
/// # Safety
///
/// `to` must be in this block's shared memory. Nothing may use it, or write `from`,
/// until the phase of `barrier` that expects these bytes has ended.
#[inline(always)]
#[track_caller]
pub unsafe fn load<T: Copy>(to: &[Cell<T>], from: &[T], barrier: &Barrier)
where
    for<'a> Target: Sm90,
{
    let (bytes, to) = (bytes_of_run(to, from), Address::of(to.as_ptr()));
    unsafe { machine::load(to, from.as_ptr().cast(), bytes, barrier.address(), None) }
}

/// As [`load`], but to the twins of `to` and of `barrier` in each block of the cluster
/// whose rank is a bit of `blocks`. It reads `from` once.
///
/// # Safety
///
/// As for [`load`], in each of those blocks. None of them may end before then.
#[inline(always)]
#[track_caller]
pub unsafe fn multicast<T: Copy>(to: &[Cell<T>], from: &[T], barrier: &Barrier, blocks: u16)
where
    for<'a> Target: Sm90,
{
    let (bytes, to) = (bytes_of_run(to, from), Address::of(to.as_ptr()));
    let from = from.as_ptr().cast();
    unsafe { machine::load(to, from, bytes, barrier.address(), Some(blocks)) }
}

/// Starts to copy `from` to the twin of `to` in the block `rank` of the cluster, and
/// counts the bytes at the twin of `barrier` there.
///
/// # Safety
///
/// Both runs must be in this block's shared memory, and `rank` another block. Writes
/// to `from` need a [`fence`]. Until that phase has ended, nothing may use the
/// destination or write `from`, and neither block may end.
#[inline(always)]
#[track_caller]
pub unsafe fn send<T: Copy>(rank: usize, to: &[Cell<T>], from: &[Cell<T>], barrier: &Barrier)
where
    for<'a> Target: Sm90,
{
    let bytes = bytes_of_run(to, core::ptr::from_ref(from) as *const [T]);
    let to = Address::of(to.as_ptr()).in_block(rank);
    let barrier = barrier.address().in_block(rank);
    unsafe { machine::send(to, Address::of(from.as_ptr()), bytes, barrier) }
}

/// Starts to copy `from` to `to`, in global memory.
///
/// # Safety
///
/// `from` must be in this block's shared memory, and writes to it need a [`fence`].
/// Until [`wait_read`] has covered the copy, nothing may write `from`, and the block
/// must not end. Nothing may use `to` until [`wait`] has, or the kernel has ended.
#[inline(always)]
#[track_caller]
pub unsafe fn store<T: Copy>(to: *mut [T], from: &[Cell<T>])
where
    for<'a> Target: Sm90,
{
    let bytes = bytes_of_run(from, to);
    unsafe { machine::store(to.cast(), Address::of(from.as_ptr()), bytes) }
}

/// Makes one group of the stores, of runs and of boxes, that this thread has started
/// since the last call.
#[inline(always)]
#[track_caller]
pub fn commit()
where
    for<'a> Target: Sm90,
{
    machine::commit_stores()
}

/// Waits until all but the newest `PENDING` groups of this thread have been written.
#[inline(always)]
#[track_caller]
pub fn wait<const PENDING: usize>()
where
    for<'a> Target: Sm90,
{
    machine::wait_written::<PENDING>()
}

/// Waits only until they have read their shared memory, which is then free.
#[inline(always)]
#[track_caller]
pub fn wait_read<const PENDING: usize>()
where
    for<'a> Target: Sm90,
{
    machine::wait_read::<PENDING>()
}

/// Shows this thread's writes of shared memory to the copy engine and to
/// [warpgroup products](crate::matrix::Sum), which go another way: a proxy fence.
/// Each thread that has written calls it, before the barrier after which one starts
/// the copy.
#[inline(always)]
#[track_caller]
pub fn fence()
where
    for<'a> Target: Sm90,
{
    machine::fence_shared()
}

/// As [`fence`], for global memory too: for a load of what this kernel has written.
#[inline(always)]
#[track_caller]
pub fn fence_all()
where
    for<'a> Target: Sm90,
{
    machine::fence_all()
}

/// True in one lane of the warp, the same each time. All 32 must call it. Under this
/// condition ptxas knows that one thread starts a copy, and makes shorter code of it
/// than under a test of the lane.
#[inline(always)]
#[track_caller]
pub fn elect() -> bool
where
    for<'a> Target: Sm90,
{
    machine::elect()
}
