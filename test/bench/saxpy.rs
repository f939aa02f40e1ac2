#![no_std]
#![feature(abi_ptx, stdarch_nvptx)]
#![allow(warnings)]

use core::arch::nvptx::*;
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { trap() }
}
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    let i = unsafe { _block_idx_x() * _block_dim_x() + _thread_idx_x() } as usize;
    if i < y.len() {
        y[i] += a * x[i];
    }
}
