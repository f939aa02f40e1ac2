//! The GPU's instructions, under the names that `cpu/machine.rs` has too.

use crate::thread::Dim3;
use core::arch::asm;
use core::arch::nvptx::{self, *};
use core::sync::atomic::AtomicU32;

macro_rules! registers {
    ($($name:ident = $x:ident, $y:ident, $z:ident;)*) => {$(
        #[inline(always)]
        pub fn $name() -> Dim3 {
            unsafe { Dim3 { x: $x() as usize, y: $y() as usize, z: $z() as usize } }
        }
    )*};
}

registers! {
    thread_idx = _thread_idx_x, _thread_idx_y, _thread_idx_z;
    block_idx = _block_idx_x, _block_idx_y, _block_idx_z;
    block_dim = _block_dim_x, _block_dim_y, _block_dim_z;
    grid_dim = _grid_dim_x, _grid_dim_y, _grid_dim_z;
}

#[inline(always)]
pub fn sync_block() {
    unsafe { _syncthreads() }
}

unsafe extern "unadjusted" {
    #[link_name = "llvm.nvvm.read.ptx.sreg.laneid"]
    pub safe fn lane() -> u32;
    #[link_name = "llvm.nvvm.bar.warp.sync"]
    pub safe fn sync_warp(mask: u32);
    #[link_name = "llvm.nvvm.vote.ballot.sync"]
    pub safe fn ballot(mask: u32, predicate: bool) -> u32;
    #[link_name = "llvm.nvvm.vote.any.sync"]
    pub safe fn any_lane(mask: u32, predicate: bool) -> bool;
    #[link_name = "llvm.nvvm.match.any.sync.i32"]
    safe fn match_word(mask: u32, word: u32) -> u32;
    #[link_name = "llvm.nvvm.barrier.cta.red.popc.aligned.all"]
    safe fn count_at_barrier(barrier: u32, predicate: bool) -> u32;
    #[link_name = "llvm.nvvm.barrier.cta.red.or.aligned.all"]
    safe fn any_at_barrier(barrier: u32, predicate: bool) -> bool;
}

#[inline(always)]
pub fn equal_lanes(mask: u32) -> impl Fn(u32) -> u32 {
    move |word| match_word(mask, word)
}

#[inline(always)]
pub fn count_threads(predicate: bool) -> usize {
    count_at_barrier(0, predicate) as usize
}

#[inline(always)]
pub fn any_thread(predicate: bool) -> bool {
    any_at_barrier(0, predicate)
}

/// A GPU cannot tell.
#[inline(always)]
pub fn require_whole_warp() {}

/// For a cooperative launch the driver sets aside a record, whose second word
/// is for this barrier.
#[inline(always)]
pub fn grid_word() -> Option<&'static AtomicU32> {
    let record: *const [AtomicU32; 2];
    unsafe {
        lone_asm!("{{ .reg .b32 high, low; mov.b32 high, %envreg1; mov.b32 low, %envreg2; mov.b64 {}, {{low, high}}; }}",
            out(reg64) record, options(pure, nomem));
        record.as_ref().map(|record| &record[1])
    }
}

/// A GPU cannot tell.
#[inline(always)]
pub fn a_block_has_ended() -> bool {
    false
}

macro_rules! shuffles {
    ($($name:ident = $mode:literal up to $bound:literal;)*) => {$(
        #[inline(always)]
        pub fn $name(mask: u32, operand: u32) -> impl Fn(u32) -> u32 {
            unsafe extern "unadjusted" {
                #[link_name = concat!("llvm.nvvm.shfl.sync.", $mode, ".i32")]
                safe fn shuffle(mask: u32, value: u32, operand: u32, bound: u32) -> u32;
            }
            move |value| shuffle(mask, value, operand, $bound)
        }
    )*};
}

shuffles! {
    from_lane = "idx" up to 31;
    from_below = "up" up to 0;
    from_above = "down" up to 31;
    from_partner = "bfly" up to 31;
}

#[inline(always)]
pub fn dynamic_shared() -> (*mut u8, usize) {
    unsafe extern "C" {
        static mut __ptxforge_dynamic_shared: [u128; 0];
    }
    let bytes: u32;
    unsafe { asm!("mov.u32 {}, %dynamic_smem_size;", out(reg32) bytes, options(pure, nomem)) };
    ((&raw mut __ptxforge_dynamic_shared).cast(), bytes as usize)
}

#[inline(always)]
pub fn shared_offset(pointer: *const u8) -> u32 {
    let offset: u64;
    unsafe {
        asm!("cvta.to.shared.u64 {}, {};", out(reg64) offset, in(reg64) pointer,
            options(pure, readonly));
    }
    offset as u32
}

#[inline(always)]
pub fn trap() -> ! {
    unsafe { nvptx::trap() }
}
