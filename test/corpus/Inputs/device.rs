//! Wraps one case (its absolute path is in the CASE environment variable) in the kernel `run`.
#![no_std]
#![feature(
    abi_ptx,
    stdarch_nvptx,
    core_intrinsics,
    f16,
    f128,
    portable_simd,
    linkage
)]
#![allow(internal_features, unused, stable_features)]

include!(env!("CASE"));

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { core::arch::nvptx::trap() }
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn run(a: *const u64, b: *const u64, out: *mut u64, n: u32) {
    use core::arch::nvptx::{_block_dim_x, _block_idx_x, _thread_idx_x};
    unsafe {
        let i = (_block_idx_x() * _block_dim_x() + _thread_idx_x()) as usize;
        if i < n as usize {
            *out.add(i) = case(*a.add(i), *b.add(i));
        }
    }
}
