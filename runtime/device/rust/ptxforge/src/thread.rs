//! Where a thread is in the grid, and the barrier of its block.

use core::arch::nvptx::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim3 {
    pub x: usize,
    pub y: usize,
    pub z: usize,
}

macro_rules! register {
    ($(#[$doc:meta])* $name:ident = $x:ident, $y:ident, $z:ident) => {
        $(#[$doc])*
        #[inline(always)]
        pub fn $name() -> Dim3 {
            unsafe { Dim3 { x: $x() as usize, y: $y() as usize, z: $z() as usize } }
        }
    };
}

register! {
    /// The index of this thread in its block.
    thread_idx = _thread_idx_x, _thread_idx_y, _thread_idx_z
}
register! {
    /// The index of this block in the grid.
    block_idx = _block_idx_x, _block_idx_y, _block_idx_z
}
register! {
    /// The threads in a block.
    block_dim = _block_dim_x, _block_dim_y, _block_dim_z
}
register! {
    /// The blocks in the grid.
    grid_dim = _grid_dim_x, _grid_dim_y, _grid_dim_z
}

/// The index of this thread in the grid.
#[inline(always)]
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
#[inline(always)]
pub fn sync_block() {
    unsafe { _syncthreads() }
}
