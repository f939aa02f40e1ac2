//! Kernels of learning, physics, media and data. Each module has its twins in the
//! header of its name.

#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions, improper_gpu_kernel_arg, unknown_lints)]

pub mod data;
pub mod learning;
pub mod media;
pub mod physics;

#[cfg(not(feature = "report"))]
ptxforge::panic_handler!(trap);
