//! A matrix product that stages tiles of both factors in shared memory.
//!
//!     ptxcc kernel.rs --target-cpu=sm_90 -o kernel.ptx

#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions, improper_gpu_kernel_arg, unknown_lints)]

use ptxforge::shared;
use ptxforge::thread::{block_idx, sync_block, thread_idx};

ptxforge::panic_handler!(trap);

const TILE: usize = 16;

/// `c = a * b` for `n` by `n` matrices. Launch with blocks of 16 by 16 threads.
#[unsafe(no_mangle)]
#[unsafe(link_section = ".kernel,max_threads=256")]
pub extern "ptx-kernel" fn matmul(a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    // SAFETY: a barrier parts the writes of each tile from its reads.
    shared! {
        unsafe static A: [f32; TILE * TILE];
        unsafe static B: [f32; TILE * TILE];
    }
    let (x, y) = (thread_idx().x, thread_idx().y);
    let (column, row) = (block_idx().x * TILE + x, block_idx().y * TILE + y);
    let at = |matrix: &[f32], row: usize, column: usize| {
        if row < n && column < n {
            matrix[row * n + column]
        } else {
            0.0
        }
    };

    // Threads outside the matrix stay, since every thread must reach a barrier.
    let mut sum = 0.0;
    for start in (0..n).step_by(TILE) {
        A[y * TILE + x].set(at(a, row, start + x));
        B[y * TILE + x].set(at(b, start + y, column));
        sync_block();
        for k in 0..TILE {
            sum += A[y * TILE + k].get() * B[k * TILE + x].get();
        }
        sync_block();
    }
    if row < n && column < n {
        c[row * n + column] = sum;
    }
}
