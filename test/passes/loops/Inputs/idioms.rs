//! Iterators with a state of their own. Each kernel has `x`, and a word of `out` for
//! each thread.
#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions, improper_gpu_kernel_arg, unknown_lints)]

use ptxforge::thread::{global_idx, sync_block};
use ptxforge::warp;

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

// Only the first `next` goes in front of the loop, and not a whole iteration.
// CHECK-LABEL: define {{.*}} @g_strides(
// CHECK-NOT:   {{\.peel|phi .*\[ 2, %}}
// CHECK:       {{^}}}
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn g_strides(x: &[u32; 64], out: &mut [u32; 32]) {
    let (t, mut sum) = (global_idx().x % 32, 0u32);
    let pairs = x[..x[0] as usize % 8 + 50].chunks_exact(2).enumerate();
    for (at, pair) in pairs.skip(x[1] as usize % 3).step_by(3) {
        sum = sum.wrapping_mul(pair[0]) ^ warp::shuffle(warp::ALL, pair[1] ^ t as u32, at as u32);
    }
    out[t] = sum;
}

// A stack is not filled first.
// CHECK-LABEL: define {{.*}} @h_stack(
// CHECK-NOT:   {{memset|store i32 -1}}
// CHECK:       {{^}}}
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn h_stack(x: &[u32; 64], out: &mut [u32; 32]) {
    let t = global_idx().x % 32;
    let (mut stack, mut height, mut sum) = ([u32::MAX; 40], 1, 0u32);
    stack[0] = 1;
    while height > 0 {
        height -= 1;
        let node = stack[height];
        sum = sum.wrapping_mul(3) ^ x[node as usize];
        for child in [2 * node, 2 * node + 1] {
            if child < 64 && x[child as usize] >> t & 3 != 0 {
                stack[height] = child;
                height += 1;
            }
        }
    }
    out[t] = sum;
}

// A thread's own row, whose width may or may not allow wide loads.
// CHECK-LABEL: define {{.*}} @i_rows(
// CHECK:       load i32, {{.*}}, align 16
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn i_rows(x: &[u32; 64], out: &mut [u32; 32]) {
    let t = global_idx().x % 32;
    let width = x[0] as usize % 2 * 3 + 12;
    let row = &x[t % 4 * width..][..x[1] as usize % width + 1];
    out[t] = row.iter().fold(1, |sum, word| sum.rotate_left(3) ^ word);
}

fn stir(sum: u32, word: u32) -> u32 {
    (1..30).fold(sum, |sum, k| {
        sum.wrapping_mul(word | 1).rotate_left(k) ^ word
    })
}

// A long body that only reads gets a second copy, and a third for what is left.
// CHECK-LABEL: define {{.*}} @j_long_body(
// CHECK-COUNT-3: load i32
// CHECK-NOT:   load i32
// CHECK:       {{^}}}
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn j_long_body(x: &[u32; 64], out: &mut [u32; 32]) {
    let t = global_idx().x % 32;
    out[t] = x[t..].iter().copied().fold(1, stir);
}

// One that stores does not.
// CHECK-LABEL: define {{.*}} @k_long_stores(
// CHECK:       store volatile
// CHECK-NOT:   store volatile
// CHECK:       {{^}}}
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn k_long_stores(x: &[u32; 64], out: &mut [u32; 32]) {
    let (t, mut sum) = (global_idx().x % 32, 1);
    for &word in &x[t..] {
        sum = stir(sum, word);
        // SAFETY: the place is a reference's.
        unsafe { core::ptr::write_volatile(&mut out[t], sum) };
    }
}

// A reversed zip of an array by value is laid out in a row.
// CHECK-LABEL: define {{.*}} @l_digits(
// CHECK-NOT:   alloca
// CHECK:       {{^}}}
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn l_digits(x: &[u32; 64], out: &mut [u32; 32]) {
    let t = global_idx().x % 32;
    let (mut rest, mut digits) = (x[t], [0; 3]);
    for (digit, base) in digits.iter_mut().zip([x[0] % 7 + 2, 10, 60]).rev() {
        (*digit, rest) = (rest % base, rest / base);
    }
    out[t] = digits[0] << 16 | digits[1] << 8 | digits[2];
}

// Objects whose types are known are called directly, and inlined.
// CHECK-LABEL: define {{.*}} @m_objects(
// CHECK-NOT:   {{alloca|call [^@]*%[^@]*$}}
// CHECK:       {{^}}}
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn m_objects(x: &[u32; 64], out: &mut [u32; 32]) {
    let t = global_idx().x % 32;
    let sum = |at: &dyn Fn(usize) -> u32| (0..4).map(at).fold(0, u32::wrapping_add);
    let steps: [&dyn Fn(u32) -> u32; 2] = [&|v| v ^ x[t], &|v| v.wrapping_add(x[63 - t])];
    out[t] = steps.iter().fold(sum(&|k| x[t + k]), |v, step| step(v));
}

// A loop over a tile of shared memory is laid out in a row, though it is not small.
// CHECK-LABEL: define {{.*}} @n_shared_rows(
// CHECK-NOT:   phi
// CHECK:       {{^}}}
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn n_shared_rows(x: &[u32; 64], out: &mut [u32; 32]) {
    ptxforge::shared! { unsafe static TILE: [u32; 64]; }
    let (t, mut sums) = (global_idx().x % 32, [[0u32; 4]; 4]);
    TILE[t].set(x[t]);
    TILE[t + 32].set(x[t + 32]);
    sync_block();
    for k in 0..16 {
        for (i, row) in sums.iter_mut().enumerate() {
            for (j, sum) in row.iter_mut().enumerate() {
                *sum = sum.wrapping_add(TILE[k * 4 + i].get().wrapping_mul(TILE[k + t + j].get()));
            }
        }
    }
    out[t] = sums
        .iter()
        .flatten()
        .fold(0u32, |all, sum| all.wrapping_mul(3) ^ sum);
}
