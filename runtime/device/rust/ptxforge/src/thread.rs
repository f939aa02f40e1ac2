//! Where a thread is in the grid, and the barrier of its block.

use crate::machine;
use core::fmt;

/// An index or a size in three dimensions. One number or two convert to a
/// size, with 1 for the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim3 {
    /// Threads that are next to each other in `x` are so in their warp.
    pub x: usize,
    /// The second dimension.
    pub y: usize,
    /// The third.
    pub z: usize,
}

impl From<usize> for Dim3 {
    #[inline]
    fn from(x: usize) -> Self {
        Self { x, y: 1, z: 1 }
    }
}

impl From<(usize, usize)> for Dim3 {
    #[inline]
    fn from((x, y): (usize, usize)) -> Self {
        Self { x, y, z: 1 }
    }
}

impl From<(usize, usize, usize)> for Dim3 {
    #[inline]
    fn from((x, y, z): (usize, usize, usize)) -> Self {
        Self { x, y, z }
    }
}

impl fmt::Display for Dim3 {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, {})", self.x, self.y, self.z)
    }
}

macro_rules! registers {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
        pub fn $name() -> Dim3 {
            machine::$name()
        }
    )*};
}

registers! {
    /// The index of this thread in its block.
    thread_idx;
    /// The index of this block in the grid.
    block_idx;
    /// The threads in a block.
    block_dim;
    /// The blocks in the grid.
    grid_dim;
}

/// The index of this thread in the grid.
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn global_idx() -> Dim3 {
    let (block, size, thread) = (block_idx(), block_dim(), thread_idx());
    Dim3 {
        x: block.x * size.x + thread.x,
        y: block.y * size.y + thread.y,
        z: block.z * size.z + thread.z,
    }
}

/// The threads in the grid.
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn global_dim() -> Dim3 {
    let (blocks, size) = (grid_dim(), block_dim());
    Dim3 {
        x: blocks.x * size.x,
        y: blocks.y * size.y,
        z: blocks.z * size.z,
    }
}

/// Waits until every thread of the block has reached this same call, and makes
/// their earlier writes visible.
///
/// If some go elsewhere, a GPU may hang or let the others through, and a launch
/// on the CPU fails with the places. Only `unsafe` code can depend on a barrier
/// for its soundness.
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn sync_block() {
    machine::sync_block()
}
