//! Kernels of the earth, machines, minds, pictures and networks. Each module has its
//! twins in the header of its name.

#![no_std]

pub mod earth;
pub mod mechanics;
pub mod minds;
pub mod pictures;
pub mod transport;

#[cfg(not(feature = "report"))]
ptxforge::panic_handler!(trap);
