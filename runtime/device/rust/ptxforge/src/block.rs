//! What the threads of a block do together.
//!
//! Each function but [`rank`], [`size`] and [`stride`] has a
//! [barrier](crate::thread::sync_block), so all threads must make the call.
//! Reductions and scans panic unless the block is whole warps, and take values of
//! up to eight words. They share 1 KiB of shared memory.
//!
//! ```
//! use ptxforge::prelude::*;
//!
//! /// Keeps the odd numbers of one block, in order.
//! #[kernel]
//! fn places(x: &[u32], places: Out<u32>) {
//!     let (i, place) = places.element().unwrap();
//!     *place = block::scan_exclusive(x[i] % 2, |a, b| a + b).unwrap_or(0);
//! }
//!
//! let mut at = [0; 64];
//! places::on_cpu(Launch::new(1, 64), &[1; 64], &mut at)?;
//! assert_eq!(at[63], 63);
//! # Ok::<(), ptxforge::cpu::Error>(())
//! ```

use crate::atomic::{Block, WithScope};
use crate::thread::{block_dim, sync_block, thread_idx};
use crate::warp::{self, Number, SIZE, Shuffle};
use crate::{Stride, machine, shared};
use core::cell::Cell;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The number of this thread in its block, with `x` running fastest.
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn rank() -> usize {
    let (at, size) = (thread_idx(), block_dim());
    (at.z * size.y + at.y) * size.x + at.x
}

/// The threads in a block.
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn size() -> usize {
    let size = block_dim();
    size.x * size.y * size.z
}

/// This thread's share of `0..count`, where the block's threads take turns.
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn stride(count: usize) -> Stride {
    Stride::new(rank(), size(), count)
}

/// In how many threads `predicate` holds.
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn count(predicate: bool) -> usize {
    machine::count_threads(predicate)
}

/// Whether `predicate` holds in some thread.
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn any(predicate: bool) -> bool {
    machine::any_thread(predicate)
}

/// Whether `predicate` holds in every thread.
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn all(predicate: bool) -> bool {
    !any(!predicate)
}

const WORDS: usize = 8;

// SAFETY: a word is read after the barrier that follows its writing. Where the
// caller breaks that barrier, atomics still cannot race.
shared! { unsafe static ref PARTS: [[AtomicU32; SIZE]; WORDS]; }

/// Calls `access` with each word of `value`, and its place for the warp `slot`.
#[inline(always)]
fn with_words<T: Shuffle>(value: T, slot: usize, access: impl Fn(&AtomicU32, u32) -> u32) -> T {
    let index = Cell::new(0);
    value.map_words(|word| {
        let row = index.replace(index.get() + 1);
        assert!(row < WORDS, "a block combines at most eight words");
        access(&PARTS[row][slot % SIZE], word)
    })
}

/// Takes `part` from the last lane of each warp. Gives lane `i` of every warp
/// the parts up to that of warp `i` together; and the number of warps.
#[inline(always)]
#[track_caller]
fn scan_parts<T: Shuffle>(part: T, operation: impl Fn(T, T) -> T) -> (T, usize) {
    let (lane, warps) = (warp::lane(), size() / SIZE);
    if lane == SIZE - 1 {
        with_words(part, rank() / SIZE, |place, word| {
            place.scoped(Block).store(word, Relaxed);
            word
        });
    }
    sync_block();
    let mut value = with_words(part, lane.min(warps - 1), |place, _| {
        place.scoped(Block).load(Relaxed)
    });
    // The next call writes the same places.
    sync_block();
    for step in 0..5 {
        if 1 << step >= warps {
            break;
        }
        let below = warp::shuffle_up(warp::ALL, value, 1 << step);
        if (1 << step..warps).contains(&lane) {
            value = operation(below, value);
        }
    }
    (value, warps)
}

#[inline(always)]
#[track_caller]
fn require_whole_warps() {
    assert!(
        size().is_multiple_of(SIZE),
        "this needs a block of whole warps"
    );
}

#[inline(always)]
#[track_caller]
fn total<T: Shuffle>(part: T, operation: impl Fn(T, T) -> T) -> T {
    let (value, warps) = scan_parts(part, operation);
    warp::shuffle(warp::ALL, value, warps as u32 - 1)
}

/// Combines the values of all threads, and gives each the result. `operation`
/// must be associative and commutative.
#[inline(always)]
#[track_caller]
pub fn reduce<T: Shuffle>(value: T, operation: impl Fn(T, T) -> T) -> T {
    require_whole_warps();
    total(warp::reduce(value, &operation), &operation)
}

macro_rules! reductions {
    ($($(#[$doc:meta])* $name:ident = $of_two:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[track_caller]
        pub fn $name<T: Number>(value: T) -> T {
            require_whole_warps();
            total(warp::$name(value), T::$of_two)
        }
    )*};
}

reductions! {
    /// The sum over all threads.
    sum = plus;
    /// The least of all threads.
    min = lesser;
    /// The greatest of all threads.
    max = greater;
}

/// The scan within this warp, and all of the warps before it together.
#[inline(always)]
#[track_caller]
fn scan_in_two<T: Shuffle>(value: T, operation: impl Fn(T, T) -> T) -> (T, Option<T>) {
    require_whole_warps();
    let own = warp::scan(value, &operation);
    let (parts, _) = scan_parts(own, &operation);
    let warp = (rank() / SIZE) as u32;
    let before = warp::shuffle(warp::ALL, parts, warp.saturating_sub(1));
    (own, (warp != 0).then_some(before))
}

/// Combines, in order of [`rank`], the values of the threads up to and with this
/// one. `operation` must be associative.
#[inline(always)]
#[track_caller]
pub fn scan<T: Shuffle>(value: T, operation: impl Fn(T, T) -> T) -> T {
    let (own, before) = scan_in_two(value, &operation);
    before.map_or(own, |before| operation(before, own))
}

/// The same without this thread's value, so the first thread gets `None`.
#[inline(always)]
#[track_caller]
pub fn scan_exclusive<T: Shuffle>(value: T, operation: impl Fn(T, T) -> T) -> Option<T> {
    let (own, before) = scan_in_two(value, &operation);
    let below = warp::shuffle_up(warp::ALL, own, 1);
    if warp::lane() == 0 {
        return before;
    }
    Some(before.map_or(below, |before| operation(before, below)))
}
