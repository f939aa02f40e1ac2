//! The system under `std`, on a GPU.
//!
//! `std` has no layer for GPUs, and ptxcc does not edit it. Its layer for Motor
//! OS leaves all work to a crate named `moto_rt`, down to the type of a lock's
//! word, so `std` is built as if for that system, with this crate under that
//! name. The public names here are those that `std` asks for.

#![no_std]
#![feature(abi_ptx, link_llvm_intrinsics, linkage, stdarch_nvptx)]
#![feature(repr_simd, rustc_attrs, thread_local, used_with_arg)]
#![allow(internal_features, clippy::missing_safety_doc)]

extern crate alloc as collections;

pub mod alloc;
mod error;
mod frames;
pub mod fs;
pub mod futex;
mod gpu;
mod heap;
mod hooks;
mod host;
pub mod net;
pub mod netc;
mod panic;
pub mod process;
mod protocol;
pub mod thread;
pub mod time;
pub mod tls;

pub use error::{E_NOT_IMPLEMENTED, Error, ErrorCode, Result};
pub use thread::num_cpus;

pub type RtFd = i32;
pub const FD_STDIN: RtFd = 0;
pub const FD_STDOUT: RtFd = 1;
pub const FD_STDERR: RtFd = 2;
pub const RT_VERSION: u64 = protocol::VERSION as u64;

/// What `std::os::fd` expects of a C library.
pub mod libc {
    pub use crate::{
        FD_STDERR as STDERR_FILENO, FD_STDIN as STDIN_FILENO, FD_STDOUT as STDOUT_FILENO,
    };

    pub unsafe fn close(file: crate::RtFd) -> i32 {
        crate::fs::close(file).map_or(-1, |()| 0)
    }
}

/// For an entry point of `std` that no GPU program uses.
pub fn start() {}

pub fn fill_random_bytes(bytes: &mut [u8]) {
    for piece in bytes.chunks_mut(protocol::PORT_BYTES) {
        if host::ask(protocol::Call::Random, [piece.len() as u64, 0], &[], piece).is_err() {
            process::abort();
        }
    }
}

/// The crate `getrandom`, and with it `rand`, calls this on a system that it does
/// not know. A program may define its own.
#[unsafe(no_mangle)]
#[linkage = "weak"]
unsafe fn __getrandom_v03_custom(
    bytes: *mut u8,
    length: usize,
) -> core::result::Result<(), core::num::NonZeroI32> {
    fill_random_bytes(unsafe {
        bytes.write_bytes(0, length);
        core::slice::from_raw_parts_mut(bytes, length)
    });
    Ok(())
}
