//! Held-out kernels that nobody tuned for, written without a look at the optimizer or at
//! what it makes of them. Each module has its twins in the header of its name.

#![no_std]

pub mod graphs;
pub mod records;
pub mod science;
pub mod signals;

#[cfg(not(feature = "report"))]
ptxforge::panic_handler!(trap);
