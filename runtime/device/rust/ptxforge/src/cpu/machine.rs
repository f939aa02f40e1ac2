//! What `gpu.rs` has, for a thread of a launch on the CPU.

use super::warp::{Operation, Request};
use super::{here, position};
use crate::thread::Dim3;
use core::alloc::Layout;
use core::panic::Location;

fn sizes([x, y, z]: [u32; 3]) -> Dim3 {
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
    let call = Location::caller();
    here(|place| place.block.sync(call))
}

#[track_caller]
fn exchange(mask: u32, operation: Operation, value: u32) -> u32 {
    let request = Request {
        mask,
        operation,
        value,
        call: Location::caller(),
    };
    here(|place| place.block.exchange(place.rank, request))
}

#[track_caller]
pub fn sync_warp(mask: u32) {
    exchange(mask, Operation::Sync, 0);
}

#[track_caller]
pub fn ballot(mask: u32, predicate: bool) -> u32 {
    exchange(mask, Operation::Ballot, predicate.into())
}

macro_rules! shuffles {
    ($($name:ident = $operation:ident),*) => {$(
        /// Gives a closure, which could not tell who has called it.
        #[track_caller]
        pub fn $name(mask: u32, operand: u32) -> impl Fn(u32) -> u32 {
            let (operation, call) = (Operation::$operation(operand), Location::caller());
            move |value| {
                let request = Request { mask, operation, value, call };
                here(|place| place.block.exchange(place.rank, request))
            }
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
        let layout = Layout::from_size_align(bytes, 16).unwrap();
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
