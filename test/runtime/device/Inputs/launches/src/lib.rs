//! Kernels that use all that a launch on the CPU imitates. Each takes numbers,
//! and a buffer for its results.

#![no_std]
#![forbid(unsafe_op_in_unsafe_fn)]

mod together;

pub use together::*;

use core::sync::atomic::{AtomicU32, Ordering::*};
use ptxforge::atomic::{Block, Device, WithScope};
use ptxforge::prelude::*;

/// Counts the visits of each element, and notes who came.
#[kernel]
pub fn elements(x: &[u32], mut out: Out<u32>) {
    for (i, out) in out.iter_mut() {
        *out += x[i];
    }
    for (_, out) in out {
        *out += 1000 * global_idx().x as u32;
    }
}

#[kernel]
pub fn running_sums(x: &[u32], out: OutRows<u32>) {
    let width = out.width();
    for (y, row) in out {
        let mut sum = 0;
        for (out, x) in row.iter_mut().zip(&x[y * width..]) {
            sum += x;
            *out += sum;
        }
    }
}

#[kernel]
pub fn cells(_: &[u32], out: OutGrid<u32>) {
    let at = global_idx();
    for ((x, y), out) in out {
        *out += (1_000_000 * at.y + 10_000 * at.x + 100 * y + x) as u32;
    }
}

/// Gives each thread's six indices and its lane, as digits.
#[kernel]
pub fn indices(_: &[u32], out: &[AtomicU32]) {
    let (at, size) = (global_idx(), global_dim());
    let (thread, block) = (thread_idx(), block_idx());
    let digits = [block.z, block.y, block.x, thread.z, thread.y, thread.x];
    let number = digits.into_iter().fold(0, |sum, digit| 10 * sum + digit);
    let slot = &out[(at.z * size.y + at.y) * size.x + at.x];
    slot.store((100 * number + warp::lane()) as u32, Relaxed);
}

const THREADS: usize = 128;

/// Sums by shuffles, and then through shared memory.
#[kernel(max_threads = THREADS)]
pub fn block_sums(x: &[u32], sums: OutGrid<u32>) {
    // SAFETY: the barrier parts the writes from the reads.
    shared! { unsafe static PARTS: [u32; THREADS / warp::SIZE]; }
    let thread = thread_idx().x;
    let mut sum = x[block_idx().y * THREADS + thread];
    for delta in [16, 8, 4, 2, 1] {
        sum += warp::shuffle_down(warp::ALL, sum, delta);
    }
    if warp::lane() == 0 {
        PARTS[thread / warp::SIZE].set(sum);
    }
    sync_block();
    if let Some((_, out)) = sums.element() {
        *out = PARTS.iter().map(|part| part.get()).sum();
    }
}

/// Scans each block, in dynamic shared memory.
#[kernel]
pub fn scans(x: &[u32], out: Out<u32>) {
    // SAFETY: barriers part each round of writes from its reads.
    let sums = unsafe { shared::dynamic::<u32>() };
    let (thread, mut sum) = (thread_idx().x, x[global_idx().x]);
    let mut distance = 1;
    while distance < sums.len() {
        sums[thread].set(sum);
        sync_block();
        if thread >= distance {
            sum += sums[thread - distance].get();
        }
        sync_block();
        distance *= 2;
    }
    *out.element().unwrap().1 = sum;
}

/// `x` holds distances, of which the last is more than a warp.
#[kernel]
pub fn exchanges(x: &[u32], out: Out<[u32; 9]>) {
    let lane = warp::lane() as u32;
    let half = if lane < 16 { 0xffff } else { 0xffff_0000 };
    let wide = warp::shuffle_xor(warp::ALL, u64::from(lane) << 32 | 7, x[0]);
    warp::sync(half);
    *out.element().unwrap().1 = [
        warp::shuffle(warp::ALL, lane, x[1]),
        warp::shuffle_up(warp::ALL, lane, x[0]),
        warp::shuffle_down(warp::ALL, lane, x[0]),
        warp::shuffle_up(warp::ALL, lane, x[1]),
        warp::shuffle_down(warp::ALL, lane, x[1]),
        (wide >> 32) as u32 + wide as u32,
        warp::ballot(warp::ALL, lane % 3 == 0),
        warp::ballot(half, lane % 2 == 0),
        warp::shuffle_xor(half, lane, 8),
    ];
}

/// Lanes that have returned, or that the block lacks, are not waited for.
#[kernel]
pub fn short_warps(x: &[u32], out: Out<u32>) {
    if let Some((i, out)) = out.element() {
        *out = warp::ballot(warp::ALL, x[i] % 2 == 1);
    }
}

#[kernel]
pub fn histogram(x: &[u32], bins: &[AtomicU32]) {
    let value = x[global_idx().x] as usize;
    bins[value % 8].scoped(Device).fetch_add(1, Relaxed);
    let own = &bins[8 + block_idx().x];
    own.scoped(Block).fetch_max(value as u32, AcqRel);
    let _ = own.scoped(Block).compare_exchange(u32::MAX, 0, Release);
}

/// What the thread at the other end of its group of `N` has, where `N` divides the block.
fn mirrored<T: Copy, const N: usize, const GROUPS: usize>(value: T) -> T {
    shared! {
        #[align(16)]
        unsafe let ref groups: [[core::cell::Cell<T>; N]; GROUPS];
        unsafe let again: [T; N];
    }
    let (group, place) = (thread_idx().x / N, thread_idx().x % N);
    groups[group][place].set(value);
    if group == 0 {
        again[place].set(value);
    }
    sync_block();
    let from = if group == 0 { again } else { &groups[group] };
    from[N - 1 - place].get()
}

#[kernel(max_threads = 64)]
pub fn generic_tiles(x: &[u32], out: Out<u32>) {
    let value = x[global_idx().x];
    let wide = mirrored::<u64, 64, 1>(u64::from(value) << 32);
    let narrow = mirrored::<u16, 4, 16>(value as u16);
    if let Some((_, out)) = out.element() {
        *out = 1000 * (wide >> 32) as u32 + u32::from(narrow);
    }
}

#[kernel(instances(shift_by_one = <u32, 1>, shift_by_three = <u32, { 1 + 2 }>))]
pub fn shift<T: Copy + core::ops::Shl<u32, Output = T>, const BITS: u32>(x: &[T], out: Out<T>) {
    for (i, out) in out {
        *out = x[i] << BITS;
    }
}
