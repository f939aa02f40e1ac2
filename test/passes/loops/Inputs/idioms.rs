//! Iterators with a state of their own. Each kernel has `x`, and a word of `out` for
//! each thread.
#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions, improper_gpu_kernel_arg, unknown_lints)]

use ptxforge::thread::{global_idx, sync_block};

ptxforge::panic_handler!(trap);

// Nothing is left of a short chain.
// CHECK-LABEL: define {{.*}} @a_chain(
// CHECK-NOT:   phi
// CHECK:       {{^}}}
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn a_chain(x: &[[u32; 8]; 8], out: &mut [u32; 32]) {
    let (t, mut sum) = (global_idx().x % 32, 0u32);
    let corner = x[..2].iter().flat_map(|row| &row[5..]);
    for item in x[t % 8]
        .iter()
        .chain(x.iter().map(|row| &row[t / 4]))
        .chain(corner)
    {
        sum = sum.wrapping_mul(3) ^ item;
    }
    out[t] = sum;
}

// One that is too long for that stays a loop.
// CHECK-LABEL: define {{.*}} @b_long_chain(
// CHECK:       phi
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn b_long_chain(x: &[u32; 64], out: &mut [u32; 32]) {
    let mut sum = global_idx().x as u32;
    for item in x.iter().chain(x) {
        sum = sum.wrapping_mul(3) ^ item;
    }
    out[global_idx().x % 32] = sum;
}

// The best item's address is not kept, only to be tested for null.
// CHECK-LABEL: define {{.*}} @c_best(
// CHECK-NOT:   select i1 %{{.*}}, ptr
// CHECK:       {{^}}}
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn c_best(x: &[u32; 64], out: &mut [u32; 32]) {
    let t = global_idx().x % 32;
    let best = x[..t]
        .iter()
        .enumerate()
        .min_by_key(|&(_, item)| item ^ t as u32);
    out[t] = best.map_or(99, |(at, _)| at as u32);
}

// CHECK-LABEL: define {{.*}} @d_median(
// CHECK-NOT:   alloca
// CHECK:       {{^}}}
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn d_median(x: &[u32; 64], out: &mut [u32; 32]) {
    let t = global_idx().x % 32;
    let mut window: [u16; 9] = core::array::from_fn(|k| x[t + k] as u16);
    window.sort_unstable();
    out[t] = window[4].into();
}

// The edges of a ring. Only the first one has to skip, and so to ask for a length.
// CHECK-LABEL: define {{.*}} @e_edges(
// CHECK-NOT:   phi {{.*}}[ 1, %{{.*}}[ 0, %{{.*}}[ 0, %
// CHECK:       {{^}}}
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn e_edges(x: &[u32; 64], out: &mut [u32; 32]) {
    let t = global_idx().x % 32;
    let ring = &x[..t];
    let edges = ring.iter().zip(ring.iter().skip(1).chain(ring.first()));
    out[t] = edges.fold(0, |sum, (a, b)| sum ^ a.wrapping_sub(*b));
}

// No test before the loop could pass for the threads at the edge of the tile.
// CHECK-LABEL: define {{.*}} @f_tile(
// CHECK-NOT:   .checked
// CHECK:       {{^}}}
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn f_tile(x: &[u32; 64], out: &mut [u32; 32]) {
    ptxforge::shared! { unsafe static TILE: [u32; 64]; }
    let (t, margin) = (global_idx().x % 32, x[0] as usize % 2 + 1);
    TILE[t].set(x[t]);
    TILE[t + 32].set(x[t + 32]);
    sync_block();
    let inside = (t..64)
        .step_by(margin + 6)
        .filter(|at| (margin..64 - margin).contains(at));
    out[t] = inside.fold(0, |sum, at| sum ^ TILE[at - 1].get() ^ TILE[at + 1].get());
}
