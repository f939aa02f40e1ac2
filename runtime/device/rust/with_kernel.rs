//! The `ptxforge` crate with `#[kernel]`, as ptxcc offers it to a `.rs` file.
//! The crate itself is built without, which needs no linker for the host.
#![no_std]

pub use ptxforge::*;
pub use ptxforge_macros::kernel;

pub mod prelude {
    pub use ptxforge::prelude::*;
    pub use ptxforge_macros::kernel;
}
