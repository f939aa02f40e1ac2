//! More kernels as Rust programmers write them, from other fields. Each module has
//! its twins in the header of its name.

#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions, improper_gpu_kernel_arg, unknown_lints)]

pub mod crates;
pub mod discrete;
pub mod imaging;
pub mod models;

#[cfg(not(feature = "report"))]
ptxforge::panic_handler!(trap);
