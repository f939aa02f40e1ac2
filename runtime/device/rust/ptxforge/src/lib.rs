//! Kernels for NVIDIA GPUs, which `ptxcc` compiles. The same code builds for
//! the host on stable Rust, and [runs there](cpu) for tests.
//!
//! ```
//! use ptxforge::prelude::*;
//!
//! #[kernel(max_threads = 256)]
//! pub fn saxpy(a: f32, x: &[f32], y: Out<f32>) {
//!     if let Some((i, y)) = y.element() {
//!         *y += a * x[i];
//!     }
//! }
//!
//! let mut y = [1.0, 1.0, 1.0];
//! saxpy::on_cpu(3, 2.0, &[1.0, 2.0, 3.0], &mut y)?;
//! assert_eq!(y, [3.0, 5.0, 7.0]);
//! # Ok::<(), ptxforge::cpu::Error>(())
//! ```
//!
//! Nothing here hands out `&mut` to memory that threads share: rustc would
//! forward stores through it across a barrier.

#![no_std]
#![cfg_attr(
    target_arch = "nvptx64",
    feature(
        abi_unadjusted,
        asm_experimental_arch,
        link_llvm_intrinsics,
        stdarch_nvptx
    ),
    feature(allow_internal_unstable, auto_traits, negative_impls),
    allow(internal_features)
)]
#![warn(missing_docs)]

#[doc(hidden)]
#[path = "kernel/mod.rs"]
pub mod __private;
#[macro_use]
mod macros;

pub mod atomic;
pub mod block;
pub mod cluster;
pub mod copy;
mod dynamic;
pub mod fast;
mod float;
pub mod gpu;
pub mod grid;
mod heap;
pub mod matrix;
pub mod memory;
pub mod number;
pub mod out;
pub mod shared;
mod stride;
pub mod thread;
pub mod warp;

#[cfg(target_arch = "nvptx64")]
mod decimal;
#[cfg(target_arch = "nvptx64")]
pub mod io;
#[cfg(target_arch = "nvptx64")]
mod machine;
#[cfg(target_arch = "nvptx64")]
#[doc(hidden)]
pub mod panic;

#[cfg(not(target_arch = "nvptx64"))]
extern crate std;
#[cfg(not(target_arch = "nvptx64"))]
pub mod cpu;
#[cfg(not(target_arch = "nvptx64"))]
mod launch;
#[cfg(not(target_arch = "nvptx64"))]
use cpu::machine;
#[cfg(not(target_arch = "nvptx64"))]
pub use {
    launch::{Launch, Limits, Shape, ShapeError},
    std::{print, println},
};

pub use dynamic::Dynamic;
pub use float::Float;
pub use heap::Heap;
pub use out::{Out, OutGrid, OutRows};
pub use stride::Stride;

/// Makes a function a kernel.
///
/// On a GPU it is an entry of the same name. On the host, `name::on_cpu` launches
/// it [on CPU threads](crate::cpu). It stays an ordinary function too, which other
/// kernels may call.
///
/// | setting | |
/// | --- | --- |
/// | `max_threads = N` | the most threads in a block, and the block of a launch that names none |
/// | `min_blocks = N` | how many blocks should fit a multiprocessor |
/// | `max_registers = N` | the most registers for a thread |
/// | `cluster = N`, `cluster = (X, Y, Z)` | the blocks of a cluster; needs sm_90 |
/// | `instances(name = <A, B>, …)` | the entries of a generic kernel, each with its types and constants |
///
/// Each `N` is a constant expression of type `usize`.
///
/// | parameter | in a safe kernel | in an `unsafe fn` |
/// | --- | --- | --- |
/// | data that is `Copy` | if it is `Sync` | also raw pointers |
/// | `&T`, `&[T]` | if `T` is `Sync`, as atomics are | also `Cell`s |
/// | [`Out`], [`OutRows`], [`OutGrid`] | of such data | the same |
/// | [`&TensorMap`](copy::TensorMap) | yes | yes |
///
/// Nothing may own memory, as a `Vec` does, or hold a reference. Spell these types
/// out: behind an alias, a reference or an `Out` is refused.
///
/// ```
/// use core::ops::Add;
/// use ptxforge::prelude::*;
///
/// const THREADS: usize = 64;
///
/// #[kernel(max_threads = THREADS, instances(sum_pairs = <u32, 2>, sum_fours = <f32, 4>))]
/// fn sum<T: Copy + Add<Output = T>, const N: usize>(x: &[[T; N]], sums: Out<T>) {
///     for (i, sum) in sums {
///         *sum = x[i].into_iter().reduce(T::add).unwrap();
///     }
/// }
///
/// let mut sums = [0; 2];
/// sum_pairs::on_cpu(2, &[[1, 2], [3, 4]], &mut sums)?;
/// assert_eq!(sums, [3, 7]);
/// # Ok::<(), ptxforge::cpu::Error>(())
/// ```
#[cfg(feature = "kernel")]
pub use ptxforge_macros::kernel;

/// What most kernels need.
pub mod prelude {
    #[cfg(not(target_arch = "nvptx64"))]
    pub use crate::Launch;
    #[cfg(feature = "kernel")]
    pub use crate::kernel;
    pub use crate::thread::{
        block_dim, block_idx, global_dim, global_idx, grid_dim, sync_block, thread_idx,
    };
    pub use crate::{Float, Out, OutGrid, OutRows, block, grid, shared, warp};
}

/// Stops the kernel; the host sees a launch failure.
#[inline]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn trap() -> ! {
    machine::trap()
}

/// Defines the panic handler of a `no_std` crate. `ptxcc` supplies `report` to
/// one that has none.
///
/// | | the first thread to panic |
/// | --- | --- |
/// | `report` | prints the place, and the message with its integers and strings |
/// | `print` | prints the place and the whole message, which costs registers |
/// | `trap` | only traps |
#[macro_export]
macro_rules! panic_handler {
    (print) => {
        #[cfg(target_arch = "nvptx64")]
        #[panic_handler]
        fn panic(info: &::core::panic::PanicInfo) -> ! {
            $crate::panic::print(info)
        }
    };
    (report) => {
        #[cfg(target_arch = "nvptx64")]
        #[panic_handler]
        fn panic(info: &::core::panic::PanicInfo) -> ! {
            $crate::panic::report(info)
        }
    };
    (trap) => {
        #[cfg(target_arch = "nvptx64")]
        #[panic_handler]
        fn panic(_: &::core::panic::PanicInfo) -> ! {
            $crate::trap()
        }
    };
}
