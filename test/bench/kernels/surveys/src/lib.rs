//! Kernels on graphs, records, science and signals. Each module has its twins in the header
//! of its name.

#![no_std]

pub mod graphs;
pub mod records;
pub mod science;
pub mod signals;

#[cfg(not(feature = "report"))]
ptxforge::panic_handler!(trap);
