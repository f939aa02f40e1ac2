//! The tensor cores.
//!
//! | who multiplies | what | from | needs |
//! | --- | --- | --- | --- |
//! | a warp, by [`mma`] | 16 × K by K × 8 | registers: an [`A`] and a [`B`] | sm_80; sm_89 for fp8 |
//! | four warps, into a [`Sum`] | 64 × K by K × N | [`Tile`]s in shared memory; the left also from registers | sm_90a |
//!
//! | [`Factor`] | K of an instruction | adds up in |
//! | --- | --- | --- |
//! | `f16`, `bf16` | 16 | `f32` |
//! | [`tf32`] | 8 | `f32` |
//! | `e4m3`, `e5m2` | 32 | `f32` |
//! | `i8`, `u8` | 32 | `i32`, which wraps |
//!
//! Both ways give results as blocks of 16 × 8, of which each lane holds a `[_; 4]`;
//! [`position`] says which. All lanes of the warp must make each call together. If
//! they do not, a GPU may hang or give arbitrary numbers, and a launch on the CPU
//! fails.
//!
//! ```
//! use ptxforge::matrix::{Tile, mma, position};
//! use ptxforge::prelude::*;
//!
//! /// The first eight columns of `x` times its transpose, as the lanes hold them.
//! #[kernel(max_threads = 32)]
//! fn gram(x: &[[i8; 32]; 16], blocks: Out<[i32; 4]>) {
//!     shared! { unsafe static ref X: Tile<i8, 16, 32>; }
//!     for (row, numbers) in x.iter().enumerate() {
//!         X.set(row, warp::lane(), numbers[warp::lane()]);
//!     }
//!     warp::sync(warp::ALL);
//!     let (a, [b, _]) = (X.view().load_a(0, 0), X.transposed().load_b(0, 0));
//!     *blocks.element().unwrap().1 = mma(a, b, [0; 4]);
//! }
//!
//! let x = core::array::from_fn(|row| [row as i8; 32]);
//! let mut blocks = [[0; 4]; 32];
//! gram::on_cpu(32, &x, &mut blocks)?;
//! let (row, column) = position(13, 2);
//! assert_eq!(blocks[13][2], (32 * row * column) as i32);
//! # Ok::<(), ptxforge::cpu::Error>(())
//! ```

mod factor;
mod fragment;
mod sum;
mod tile;
pub mod warpgroup;

#[cfg(target_arch = "nvptx64")]
#[path = "gpu.rs"]
mod machine;
#[cfg(not(target_arch = "nvptx64"))]
use crate::cpu::matrix as machine;

pub use factor::{Factor, tf32};
pub use fragment::{A, B, mma, position};
pub use sum::{Left, Sum};
pub use tile::{Tile, View};
#[cfg(not(target_arch = "nvptx64"))]
pub(crate) use {
    sum::{Descriptor, Source},
    tile::PANEL_BYTES,
};
