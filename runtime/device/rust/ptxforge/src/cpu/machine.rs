//! What `../machine.rs` has, for a thread of a launch on the CPU.

use super::warp::{Operation, Request};
use super::{here, position};
use crate::thread::Dim3;
use core::alloc::Layout;
use core::panic::Location;
use core::sync::atomic::{AtomicU32, Ordering::Acquire};
use std::sync::Arc;

pub(super) fn sizes([x, y, z]: [u32; 3]) -> Dim3 {
    (x as usize, y as usize, z as usize).into()
}

#[track_caller]
pub fn thread_idx() -> Dim3 {
    here(|place| position(place.rank, place.shape.block))
}

#[track_caller]
pub fn block_idx() -> Dim3 {
    here(|place| position(place.block.number, place.shape.grid))
}

#[track_caller]
pub fn block_dim() -> Dim3 {
    here(|place| sizes(place.shape.block))
}

#[track_caller]
pub fn grid_dim() -> Dim3 {
    here(|place| sizes(place.shape.grid))
}

#[track_caller]
pub fn lane() -> u32 {
    here(|place| (place.rank % crate::warp::SIZE) as u32)
}

#[track_caller]
pub fn sync_block() {
    count_threads(false);
}

#[track_caller]
pub fn count_threads(predicate: bool) -> usize {
    let call = Location::caller();
    here(|place| place.block.sync(&place.cluster, call, predicate))
}

#[track_caller]
pub fn any_thread(predicate: bool) -> bool {
    count_threads(predicate) != 0
}

#[track_caller]
pub fn grid_word() -> Option<Arc<AtomicU32>> {
    here(|place| place.grid.as_ref().map(|grid| grid.word.clone()))
}

/// For a thread that waits for other blocks, which it lets run.
pub fn a_block_has_ended() -> bool {
    std::thread::yield_now();
    here(|place| {
        place
            .grid
            .as_ref()
            .is_some_and(|grid| grid.ended.load(Acquire))
    })
}

#[track_caller]
pub fn sync_warp(mask: u32) {
    exchanger(mask, Operation::Sync)(0);
}

#[track_caller]
pub fn ballot(mask: u32, predicate: bool) -> u32 {
    exchanger(mask, Operation::Ballot)(predicate.into())
}

#[track_caller]
pub fn any_lane(mask: u32, predicate: bool) -> bool {
    ballot(mask, predicate) != 0
}

#[track_caller]
pub fn require_whole_warp() {
    let lanes = ballot(u32::MAX, true).count_ones();
    assert!(
        lanes == 32,
        "this needs all 32 lanes of a warp, but has {lanes}"
    );
}

#[track_caller]
pub fn equal_lanes(mask: u32) -> impl Fn(u32) -> u32 {
    exchanger(mask, Operation::Match)
}

/// The closure could not tell who has called it.
#[track_caller]
fn exchanger(mask: u32, operation: Operation) -> impl Fn(u32) -> u32 {
    let call = Location::caller();
    move |value| {
        let request = Request {
            mask,
            operation,
            value,
            call,
        };
        here(|place| place.block.exchange(&place.cluster, place.rank, request))
    }
}

macro_rules! shuffles {
    ($($name:ident = $operation:ident),*) => {$(
        #[track_caller]
        pub fn $name(mask: u32, operand: u32) -> impl Fn(u32) -> u32 {
            exchanger(mask, Operation::$operation(operand))
        }
    )*};
}
shuffles!(
    from_lane = Shuffle,
    from_below = Up,
    from_above = Down,
    from_partner = Xor
);

/// This block's copy of the static `variable`.
#[track_caller]
pub fn shared<T>(variable: *mut T) -> *mut T {
    here(|place| place.block.memory.find(variable.addr(), Layout::new::<T>())).cast()
}

#[track_caller]
pub fn dynamic_shared() -> (*mut u8, usize) {
    here(|place| {
        let bytes = place.shape.shared_bytes as usize;
        // What is aligned within it must lie at the same offset in each block.
        let layout = Layout::from_size_align(bytes, 1024).unwrap();
        (place.block.memory.find(0, layout), bytes)
    })
}

#[track_caller]
pub fn shared_offset(_: *const u8) -> u32 {
    panic!("only a GPU has offsets in shared memory")
}

#[track_caller]
pub fn trap() -> ! {
    panic!("the kernel trapped")
}
