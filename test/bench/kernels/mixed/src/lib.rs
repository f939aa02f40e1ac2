//! Kernels of eight fields. Each module has its twins in the header of its name.

#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions, improper_gpu_kernel_arg, unknown_lints)]

pub mod finance;
pub mod genomics;
pub mod graphics;
pub mod graphs;
pub mod learning;
pub mod physics;
pub mod signals;
pub mod tables;

use core::ops::Range;

/// Where list `i` lies among lists that are stored one after another.
fn extent(offsets: &[u32], i: usize) -> Range<usize> {
    offsets[i] as usize..offsets[i + 1] as usize
}

#[cfg(not(feature = "report"))]
ptxforge::panic_handler!(trap);
