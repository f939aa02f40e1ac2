use crate::THREADS;
use core::slice::from_raw_parts;
use ptxforge::copy::{self, Barrier, Phase, Pipeline, TensorMap, bulk};
use ptxforge::matrix::{Tile, warpgroup};
use ptxforge::memory::Vector;
use ptxforge::{Dynamic, prelude::*};

/// Reverses the pieces, and has zeros for every third.
#[inline(always)]
unsafe fn reverse<T: Copy>(run: &[core::cell::Cell<T>; THREADS], x: *const u32, y: *mut u32) {
    let t = thread_idx().x;
    unsafe { copy::start_or_zero(&run[t], x.cast::<T>().add(t), t % 3 != 0) };
    copy::commit();
    copy::commit();
    copy::wait::<1>();
    sync_block();
    unsafe { y.cast::<T>().add(t).write(run[THREADS - 1 - t].get()) };
}

macro_rules! pieces {
    ($($name:ident: $piece:ty;)*) => {$(
        #[kernel(max_threads = THREADS)]
        pub unsafe fn $name(x: *const u32, y: *mut u32) {
            shared! { unsafe static RUN: [$piece; THREADS]; }
            unsafe { reverse(&RUN, x, y) }
        }
    )*};
}

pieces! {
    copy_4: u32;
    copy_8: u64;
    copy_16: Vector<u32, 4>;
}

/// The last warp brings five runs through two stages, and the others add them up.
#[kernel(max_threads = THREADS)]
pub unsafe fn pipeline(x: *const u32, y: *mut u32) {
    shared! { unsafe static ref RING: Pipeline<[core::cell::Cell<u32>; 32], 2>; }
    let t = thread_idx().x;
    if t == 0 {
        unsafe { RING.init(32, 3) };
    }
    sync_block();
    if t >= 96 {
        let mut producer = RING.producer();
        for run in 0..5 {
            let (stage, full) = producer.acquire();
            unsafe { copy::start(&stage[t % 32], x.add(32 * run + t % 32)) };
            full.arrive_after_copies();
        }
    } else {
        let (mut consumer, mut sum) = (RING.consumer(), 0u32);
        for _ in 0..5 {
            sum = sum.wrapping_add(consumer.wait()[31 - t % 32].get());
            consumer.release();
        }
        unsafe { y.add(t).write(sum) };
    }
    sync_block();
}

/// Inverts 128 words on their way through shared memory.
#[kernel(max_threads = THREADS)]
pub unsafe fn bulk_both_ways(x: *const u32, y: *mut u32) {
    shared! {
        #[align(16)] unsafe static RUN: [u32; THREADS];
        unsafe static ref LANDED: Barrier;
    }
    let t = thread_idx().x;
    if t == 0 {
        unsafe {
            LANDED.init(1);
            LANDED.expect(4 * THREADS);
            bulk::load(&RUN[..], from_raw_parts(x, THREADS), &LANDED);
            LANDED.arrive();
        }
    }
    sync_block();
    while !LANDED.has_ended(Phase::FIRST) {}
    RUN[t].set(!RUN[t].get());
    bulk::fence();
    sync_block();
    if t < 32 && bulk::elect() {
        unsafe { bulk::store(core::ptr::slice_from_raw_parts_mut(y, THREADS), &RUN[..]) };
        bulk::commit();
        bulk::wait::<0>();
    }
}

/// Moves a box of 128 words from `[1, …, 1, 4]` to `[0, …, 0, 8]`. The parameter without a
/// size is none of the entry's.
#[kernel(max_threads = THREADS, instances(box_1 = <1>, box_2 = <2>, box_3 = <3>, box_4 = <4>, box_5 = <5>))]
pub unsafe fn boxes<const RANK: usize>(x: &TensorMap, _: (), y: &TensorMap) {
    shared! {
        #[align(128)] unsafe static BOX: [u32; THREADS];
        unsafe static ref LANDED: Barrier;
    }
    let (mut from, mut to) = ([1; RANK], [0; RANK]);
    (from[RANK - 1], to[RANK - 1]) = (4, 8);
    if thread_idx().x == 0 {
        x.prefetch();
        unsafe {
            LANDED.init(1);
            LANDED.arrive_expecting(4 * THREADS);
            x.load(&BOX[..], from, &LANDED);
            LANDED.wait(Phase::FIRST);
            y.store(to, &BOX[..]);
        }
        bulk::commit();
        bulk::wait_read::<0>();
    }
}

/// Reads a tile of 16 rows from `[-2, 4]` on. Only this shows that the copy engine and `get`
/// mean the same swizzle.
#[kernel(max_threads = THREADS, instances(tile_32 = <8>, tile_64 = <16>, tile_128 = <32>, tile_256 = <64>))]
pub unsafe fn tile<const COLUMNS: usize>(x: &TensorMap, y: *mut u32) {
    let (tile, landed) = unsafe { Dynamic::<(Tile<u32, 16, COLUMNS>, Barrier)>::get() };
    if thread_idx().x == 0 {
        unsafe {
            landed.init(1);
            landed.arrive_expecting(Tile::<u32, 16, COLUMNS>::BYTES);
            x.load(tile, [-2, 4], landed);
        }
    }
    warpgroup::sync();
    landed.wait(Phase::FIRST);
    for i in (thread_idx().x..16 * COLUMNS).step_by(THREADS) {
        unsafe { y.add(i).write(tile.get(i / COLUMNS, i % COLUMNS)) };
    }
}
