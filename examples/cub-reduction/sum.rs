//! A Rust kernel that calls a CUB reduction, which is inlined into it.
//!
//!     ptxcc sum.rs block_sum.cu --target-cpu=sm_90 -o sum.ptx

#![no_std]

use ptxforge::prelude::*;

unsafe extern "C" {
    /// All 256 threads of the block must call it. Thread 0 gets the sum.
    fn block_sum(value: f32) -> f32;
}

/// Writes the sum of squares of each 256 values to a row of `sums`, whose width
/// is one. Launch with a grid of `(1, rows)` blocks, of 256 threads.
#[kernel(max_threads = 256)]
pub fn sum_of_squares(values: &[f32], sums: OutGrid<f32>) {
    assert!(
        block_dim() == 256.into(),
        "CUB's reduction is for 256 threads"
    );
    let i = block_idx().y * 256 + thread_idx().x;
    let value = values.get(i).copied().unwrap_or(0.0);
    // SAFETY: all 256 threads come here.
    let sum = unsafe { block_sum(value * value) };
    if let Some((_, out)) = sums.element() {
        *out = sum;
    }
}
