//! What all threads of a launch do together.

use crate::atomic::{Device, WithScope};
use crate::thread::{block_idx, global_dim, global_idx, grid_dim, sync_block};
use crate::{Stride, block, machine};
use core::sync::atomic::Ordering::{Acquire, Release};

/// This thread's share of `0..count`, where the grid's threads take turns
/// along `x`.
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn stride(count: usize) -> Stride {
    Stride::new(global_idx().x, global_dim().x, count)
}

/// Waits until every thread of the grid has made this call, and makes their
/// earlier writes visible.
///
/// ```
/// use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
/// use ptxforge::prelude::*;
///
/// #[kernel]
/// fn census(count: &AtomicU32, seen: Out<u32>) {
///     count.fetch_add(1, Relaxed);
///     grid::sync();
///     seen.into_iter().for_each(|(_, seen)| *seen = count.load(Relaxed));
/// }
///
/// let mut seen = [0; 12];
/// census::on_cpu(Launch::new(4, 3).cooperative(), &AtomicU32::new(0), &mut seen)?;
/// assert_eq!(seen, [12; 12]);
/// # Ok::<(), ptxforge::cpu::Error>(())
/// ```
///
/// # Panics
///
/// Unless the launch is cooperative.
#[inline(always)]
#[track_caller]
pub fn sync() {
    const TURN: u32 = 1 << 31;
    sync_block();
    if block::rank() == 0 {
        let word = machine::grid_word();
        let word = word
            .as_ref()
            .expect("a barrier of the grid needs a cooperative launch");
        // The shares of a round add up to the top bit, so the last to come
        // turns it, and leaves the rest as the next round needs it.
        let (at, size) = (block_idx(), grid_dim());
        let others = (size.x * size.y * size.z - 1) as u32;
        let share = if at.x | at.y | at.z == 0 {
            TURN - others
        } else {
            1
        };
        let before = word.scoped(Device).fetch_add(share, Release);
        loop {
            let hopeless = machine::a_block_has_ended();
            if (word.scoped(Device).load(Acquire) ^ before) & TURN != 0 {
                break;
            }
            assert!(
                !hopeless,
                "a block has returned before this barrier of the grid"
            );
        }
    }
    sync_block();
}
