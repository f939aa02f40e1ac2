//! Kernels as Rust programmers write them: with iterators, structs, enums and
//! other people's crates. Each module has its twins in the header of its name.

#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions, improper_gpu_kernel_arg, unknown_lints)]

pub mod crates;
pub mod geometry;
pub mod grids;
pub mod learning;
pub mod searching;
pub mod simulation;
pub mod tracer;

use core::ops::Add;
use ptxforge::warp;

#[cfg(not(feature = "report"))]
ptxforge::panic_handler!(trap);

fn across_warp<T: warp::Shuffle>(value: T, join: impl Fn(T, T) -> T) -> T {
    [16, 8, 4, 2, 1].into_iter().fold(value, |all, bits| {
        join(all, warp::shuffle_xor(warp::ALL, all, bits))
    })
}

fn warp_sum<T: warp::Shuffle + Add<Output = T>>(value: T) -> T {
    across_warp(value, Add::add)
}
