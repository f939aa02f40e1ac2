//! Held-out kernels, written without a look at the optimizer or at what it makes of them.
//! Each module has its twins in the header of its name.

#![no_std]

pub mod algebra;
pub mod finance;
pub mod graphics;
pub mod graphs;
pub mod imaging;
pub mod learning;
pub mod records;
pub mod simulation;

#[cfg(not(feature = "report"))]
ptxforge::panic_handler!(trap);
