//! The GPU's features, for Rust kernels that `ptxld` links.
//!
//! Nothing here hands out `&mut` to memory that threads share: rustc would
//! forward stores through it across a barrier.

#![no_std]
#![feature(abi_unadjusted, asm_experimental_arch, link_llvm_intrinsics)]
#![feature(stdarch_nvptx)]
#![allow(internal_features)]

pub mod atomic;
mod float;
mod heap;
pub mod io;
pub mod shared;
pub mod thread;
pub mod warp;

pub use float::Float;
pub use heap::Heap;

/// Stops the kernel; the host sees a launch failure.
#[inline]
pub fn trap() -> ! {
    unsafe { core::arch::nvptx::trap() }
}

/// Defines the panic handler. With `print` it prints the message, the file and
/// the line before it traps. With `trap` it only traps, which keeps formatting
/// code, and its stack and registers, out of the kernels.
#[macro_export]
macro_rules! panic_handler {
    (print) => {
        #[panic_handler]
        fn panic(info: &::core::panic::PanicInfo) -> ! {
            $crate::io::print_panic(info);
            $crate::trap()
        }
    };
    (trap) => {
        #[panic_handler]
        fn panic(_: &::core::panic::PanicInfo) -> ! {
            $crate::trap()
        }
    };
}
