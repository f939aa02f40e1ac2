//! Four warps that follow each other, from a thread whose number in the block is a
//! multiple of 128. They multiply into a [`Sum`](super::Sum) together, and can trade
//! registers with other warpgroups.

use super::machine;
use crate::gpu::{Sm90a, Target};
use crate::thread::{block_dim, thread_idx};
use crate::warp;

/// The threads in a warpgroup.
pub const SIZE: usize = 128;

/// The number of this thread's warp in the block. All its lanes must call it: the
/// number comes by a shuffle, from which ptxas learns that they agree.
#[inline(always)]
#[track_caller]
fn warp_in_block() -> usize {
    let (thread, size) = (thread_idx(), block_dim());
    let number = (thread.z * size.y + thread.y) * size.x + thread.x;
    warp::shuffle(warp::ALL, (number / warp::SIZE) as u32, 0) as usize % 32
}

/// The number of this warpgroup in the block. All lanes of the warp must call it. ptxas
/// keeps what is computed from it, such as the address of a tile, once for the warp.
#[inline(always)]
#[track_caller]
pub fn index() -> usize {
    warp_in_block() / 4
}

/// The number of this warp in its warpgroup, in the same way.
#[inline(always)]
#[track_caller]
pub fn warp() -> usize {
    warp_in_block() % 4
}

/// Waits for all threads of this warpgroup, and makes their earlier writes visible. It
/// takes the block's barrier `1 + index()`, so ptxas sets all 16 aside.
#[inline(always)]
#[track_caller]
pub fn sync() {
    machine::sync_warpgroup(1 + index() as u32)
}

/// Waits for all but the newest `PENDING` products that this warp has started. Then it
/// has done with their tiles.
#[inline(always)]
#[track_caller]
pub fn wait<const PENDING: usize>()
where
    for<'a> Target: Sm90a,
{
    machine::wait::<PENDING>()
}

const fn check_registers(count: usize) {
    assert!(
        matches!(count, 24..=256) && count.is_multiple_of(8),
        "a thread has a multiple of 8 registers, from 24 to 256"
    );
}

/// Gives the block all but `N` of each thread's registers: `setmaxnreg.dec`.
///
/// The kernel needs `max_threads` and `min_blocks`, from which ptxas works out how many
/// its threads start with. On the CPU this does nothing.
///
/// # Safety
///
/// All threads of the warpgroup must make this same call, with at least `N` registers,
/// and [`sync`] before they make another.
#[inline(always)]
pub unsafe fn shrink_registers<const N: usize>()
where
    for<'a> Target: Sm90a,
{
    const { check_registers(N) };
    unsafe { machine::shrink_registers::<N>() }
}

/// Waits until others have given up enough for each thread to have `N` registers:
/// `setmaxnreg.inc`.
///
/// # Safety
///
/// As for [`shrink_registers`], but with at most `N`.
#[inline(always)]
pub unsafe fn grow_registers<const N: usize>()
where
    for<'a> Target: Sm90a,
{
    const { check_registers(N) };
    unsafe { machine::grow_registers::<N>() }
}
