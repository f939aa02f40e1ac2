//! A Rust kernel that calls a CUB reduction, which is inlined into it.
//!
//!     ptxcc sum.rs block_sum.cu --target-cpu=sm_90 -o sum.ptx

#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions)]

use core::cell::Cell;
use ptxforge::thread::{block_idx, global_idx, thread_idx};

unsafe extern "C" {
    /// All 256 threads of the block must call it. Thread 0 gets the sum.
    fn block_sum(value: f32) -> f32;
}

/// Writes the sum of squares of each block's 256 values to `sums`.
///
/// # Safety
/// Blocks must have 256 threads.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn sum_of_squares(values: &[f32], sums: &[Cell<f32>]) {
    let value = values.get(global_idx().x).copied().unwrap_or(0.0);
    let sum = unsafe { block_sum(value * value) };
    if thread_idx().x == 0 {
        sums[block_idx().x].set(sum);
    }
}
