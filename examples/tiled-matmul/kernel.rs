//! A matrix product that stages tiles of both factors in shared memory.
//!
//!     ptxcc kernel.rs --target-cpu=sm_90 -o kernel.ptx

#![no_std]

use ptxforge::prelude::*;

const TILE: usize = 16;

/// `c = a * b` for square matrices. Launch with a thread for each element of `c`.
#[kernel(max_threads = TILE * TILE)]
pub fn matmul(a: &[f32], b: &[f32], c: OutGrid<f32>) {
    // SAFETY: each thread writes its own element of a tile, and a barrier parts
    // the writes from the reads.
    shared! {
        unsafe static A: [f32; TILE * TILE];
        unsafe static B: [f32; TILE * TILE];
    }
    assert!(block_dim() == (TILE, TILE).into(), "a block is one tile");
    let n = c.width();
    let (x, y) = (thread_idx().x, thread_idx().y);
    let (column, row) = (global_idx().x, global_idx().y);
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
    if let Some((_, c)) = c.element() {
        *c = sum;
    }
}

#[test]
fn a_size_that_is_no_multiple_of_the_tile() {
    const N: usize = 20;
    let a: [f32; N * N] = core::array::from_fn(|i| (i % 7) as f32);
    let b: [f32; N * N] = core::array::from_fn(|i| (i % 5) as f32);
    let mut c = [0.0; N * N];
    matmul::on_cpu((N, N), &a, &b, (&mut c, N)).unwrap();
    for (i, &c) in c.iter().enumerate() {
        assert_eq!(
            c,
            (0..N)
                .map(|k| a[i / N * N + k] * b[k * N + i % N])
                .sum::<f32>()
        );
    }
}
