//! Threads that index past `x` end alone; every other thread stores its sum.
#![no_std]
#![feature(abi_ptx, asm_experimental_arch)]
#![allow(clippy::missing_safety_doc)]
use ptxforge::thread::{block_dim, grid_dim, thread_idx};

#[unsafe(no_mangle)]
static mut FAILED_AT: [u32; 64] = [0; 64];

/// Tells the host the line, and ends this thread alone. Its own index is checked, so it is recursive.
#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    unsafe {
        FAILED_AT[thread_idx().x] = info.location().map_or(1, |at| at.line());
        core::arch::asm!("exit;", options(noreturn))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn walk(out: *mut u32, x: &[u32; 64]) {
    let t = thread_idx().x;
    let (step, last) = (grid_dim().x as u32 | 2, block_dim().x as u32 - 4);
    let (mut z, mut i) = (0u32, t as u32 % 3);
    while i < last {
        let j = x[(x[i as usize % 64] + t as u32) as usize];
        z = z.wrapping_mul(3).wrapping_add(x[2 * j as usize + t / 2]);
        i += step;
    }
    unsafe { *out.add(t) = z };
}
