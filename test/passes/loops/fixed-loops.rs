// Loops whose indices follow from constants leave no array in local memory, and no
// table to be read.
// REQUIRES: rust, cuda
// RUN: %ptxcc %s -arch=sm_90 -o %t.ptx && FileCheck %s < %t.ptx && %ptxas -arch=sm_90 %t.ptx

#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions, improper_gpu_kernel_arg, unknown_lints)]

ptxforge::panic_handler!(trap);

// The inner loops are of a fixed length only once the outer one is unrolled.
// CHECK-LABEL: .entry a_butterfly(
// CHECK-NOT:   .local
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn a_butterfly(x: &mut [f32; 16]) {
    let mut a = *x;
    for stage in 0..4 {
        let half = 1 << stage;
        for start in (0..16).step_by(2 * half) {
            for k in start..start + half {
                (a[k], a[k + half]) = (a[k] + a[k + half], a[k] - a[k + half]);
            }
        }
    }
    *x = a;
}

// An index need not step evenly.
// CHECK-LABEL: .entry b_network(
// CHECK-NOT:   {{\.local|selp}}
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn b_network(x: &mut [u32; 12]) {
    let mut a = *x;
    for round in 0..12 {
        for [low, high] in a[round % 2..].as_chunks_mut().0 {
            (*low, *high) = ((*low).min(*high), (*low).max(*high));
        }
    }
    *x = a;
}

// The iterator holds both a pointer to `a` and an array of its own.
// CHECK-LABEL: .entry c_chained(
// CHECK-NOT:   .local
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn c_chained(x: &mut [u32; 6], last: u32) {
    let mut a = [0; 8];
    for (to, from) in a.iter_mut().zip(x.iter().copied().chain([last, 1])) {
        *to = from;
    }
    x[0] = a.iter().product();
}

// CHECK-LABEL: .entry d_table(
// CHECK-NOT:   bra
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn d_table(x: &mut u32) {
    const TURNS: [u32; 24] = [
        1, 3, 6, 10, 15, 21, 28, 4, 13, 23, 2, 14, 27, 9, 24, 8, 25, 11, 30, 18, 7, 29, 20, 12,
    ];
    for turn in TURNS.iter() {
        for _ in 0..6 {
            *x = x.rotate_left(*turn) ^ x.wrapping_mul(*turn);
        }
    }
}

// A loop around another is unrolled too, if it goes over the array.
// CHECK-LABEL: .entry d_within(
// CHECK-NOT:   .local
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn d_within(x: &mut [u32; 12], rounds: u32) {
    let mut a = *x;
    for round in 0..rounds {
        let mut last = round;
        for item in &mut a {
            while last > 1 {
                (*item, last) = (item.rotate_left(last) ^ last, last / 3);
            }
            last = *item;
        }
    }
    *x = a;
}

// A length that is not known keeps its loops.
// CHECK-LABEL: .entry e_variable(
// CHECK:       .local
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn e_variable(x: &mut [f32; 16], n: usize) {
    let mut a = *x;
    for stage in 0..4 {
        for k in 0..n >> stage {
            a[k * n % 16] *= a[k % 16];
        }
    }
    *x = a;
}
