//! The GPU's instructions, under the names that `cpu/cluster.rs` has too.

use crate::thread::Dim3;
use core::arch::asm;

macro_rules! register {
    ($($name:literal),*) => {{
        unsafe extern "unadjusted" {
            #[link_name = concat!("llvm.nvvm.read.ptx.sreg.", $($name),*)]
            safe fn read() -> u32;
        }
        read() as usize
    }};
}

macro_rules! triples {
    ($($name:ident = $register:literal;)*) => {$(
        #[inline(always)]
        pub fn $name() -> Dim3 {
            Dim3 {
                x: register!($register, ".x"),
                y: register!($register, ".y"),
                z: register!($register, ".z"),
            }
        }
    )*};
}

triples! {
    block_idx = "cluster.ctaid";
    dim = "cluster.nctaid";
    idx = "clusterid";
    grid_dim = "nclusterid";
}

#[inline(always)]
pub fn rank() -> usize {
    register!("cluster.ctarank")
}

#[inline(always)]
pub fn blocks() -> usize {
    register!("cluster.nctarank")
}

unsafe extern "unadjusted" {
    #[link_name = "llvm.nvvm.barrier.cluster.arrive"]
    pub safe fn arrive();
    #[link_name = "llvm.nvvm.barrier.cluster.wait"]
    pub safe fn wait();
}

#[inline(always)]
pub fn twin(shared: *const u8, rank: usize) -> *const u8 {
    let twin;
    unsafe {
        asm!("mapa.u64 {}, {}, {};", out(reg64) twin, in(reg64) shared, in(reg32) rank as u32,
            options(pure, readonly));
    }
    twin
}
