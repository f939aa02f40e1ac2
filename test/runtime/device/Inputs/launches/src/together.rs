//! Reductions, scans and barriers, and each kind of shared variable.

use core::cell::Cell;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use ptxforge::atomic::AtomicF32;
use ptxforge::prelude::*;

/// Maps `x -> a * x + b`, one after the other: associative, but not commutative.
pub fn then(first: (u32, u32), second: (u32, u32)) -> (u32, u32) {
    let b = second.0.wrapping_mul(first.1).wrapping_add(second.1);
    (first.0.wrapping_mul(second.0), b)
}

#[kernel]
pub fn combines(x: &[u32], out: &[[AtomicU32; 10]]) {
    let i = block_idx().x * block::size() + block::rank();
    let (value, map) = (x[i], (2 * x[i] + 1, x[i]));
    let results = [
        block::sum(value),
        block::min(value as f32 + 1.0) as u32,
        (block::max(u64::from(value) << 32) >> 32) as u32,
        block::reduce([value, i as u32], core::cmp::max)[1],
        block::scan(map, then).1,
        block::scan_exclusive(map, then).map_or(7, |map| map.1),
        warp::scan_exclusive(map, then).map_or(7, |map| map.1),
        block::count(value % 3 == 0) as u32,
        block::all(value < 101) as u32 + 2 * block::all(value < 50) as u32,
        warp::match_any(warp::ALL, (value % 2, value % 3 == 0)),
    ];
    for (out, result) in out[i].iter().zip(results) {
        out.store(result, Relaxed);
    }
}

/// Turns `ring` by one place, three times.
#[kernel]
pub fn turns(x: &[u32], ring: &[AtomicU32]) {
    let i = global_idx().x;
    ring[i].store(x[i], Relaxed);
    for _ in 0..3 {
        grid::sync();
        let next = ring[(i + 1) % ring.len()].load(Relaxed);
        grid::sync();
        ring[i].store(next, Relaxed);
    }
}

struct Stage {
    count: Cell<u32>,
    rows: [[Cell<u32>; 33]; 2],
}

#[kernel(max_threads = 32)]
pub fn variables(x: &[u32], out: Out<[u32; 5]>) {
    // SAFETY: the barrier in `zeroed` parts the writes from the reads.
    shared! {
        unsafe static FLAG: u8;
        #[align(256)] unsafe static ALIGNED: [u8; 1];
        unsafe static PAIR: (u32, u16);
        unsafe static ref STAGE: Stage;
        static SUMS: [[AtomicF32; 20]; 3];
    }
    let thread = thread_idx().x;
    STAGE.rows[1][thread].set(x[thread]);
    if thread == 0 {
        FLAG.set(3);
        PAIR.set((4, 5));
        STAGE.count.set(6);
    }
    let sum = SUMS.zeroed(|sums| {
        for i in grid::stride(x.len()) {
            sums[2][19].fetch_add(x[i] as f32, Relaxed);
            sums[0][0].fetch_max(x[i] as f32, Relaxed);
        }
        sync_block();
        sums[2][19].load(Relaxed) - sums[0][0].load(Relaxed)
    });
    *out.element().unwrap().1 = [
        u32::from(FLAG.get()) + PAIR.get().0 + u32::from(PAIR.get().1),
        STAGE.count.get(),
        STAGE.rows[1][31 - thread].get(),
        sum as u32,
        core::hint::black_box(ALIGNED.as_ptr()).addr() as u32 % 256,
    ];
}
