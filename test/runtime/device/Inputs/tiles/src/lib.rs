//! A kernel for each item of `copy`, `cluster` and `matrix`. A block has 128 threads. Each
//! kernel reads `x` and writes `y`, as tests/results.rs and twins.cu say.

#![no_std]
#![allow(clippy::missing_safety_doc)]

pub mod clusters;
pub mod copies;
pub mod products;

ptxforge::panic_handler!(trap);

pub const THREADS: usize = 128;
