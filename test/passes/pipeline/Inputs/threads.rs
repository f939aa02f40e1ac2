//! Kernels that an optimizer for one thread gets wrong.

#![no_std]
#![feature(abi_ptx, asm_experimental_arch)]
#![allow(improper_ctypes_definitions, clippy::missing_safety_doc)]

use core::arch::asm;
use core::sync::atomic::{AtomicU32, Ordering::SeqCst};
use ptxforge::thread::{sync_block, thread_idx};
use ptxforge::{shared, warp};

ptxforge::panic_handler!(trap);

/// Every thread resets a flag that one of them then sets.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn any_match(data: *const u32, out: *mut u32) {
    shared! { unsafe static FOUND: [u32; 1]; }
    let t = thread_idx().x;
    FOUND[0].set(0);
    sync_block();
    if unsafe { *data.add(t) } == 7 {
        FOUND[0].set(t as u32);
    }
    sync_block();
    unsafe { *out.add(t) = FOUND[0].get() };
}

/// One lane reads what another wrote over its own store.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn handoff(data: *const u32, out: *mut u32) {
    shared! { unsafe static SLOT: [u32; 1]; }
    let t = thread_idx().x;
    if t == 0 {
        SLOT[0].set(1);
        warp::sync(3);
        warp::sync(3);
        unsafe { *out = SLOT[0].get() };
    } else if t == 1 {
        warp::sync(3);
        SLOT[0].set(unsafe { *data.add(5) });
        warp::sync(3);
    }
}

/// As `any_match`, with an ordinary static.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn any_seven(data: *const u32, out: *mut u32) {
    static SEEN: AtomicU32 = AtomicU32::new(0);
    let t = thread_idx().x;
    SEEN.store(0, SeqCst);
    sync_block();
    if unsafe { *data.add(t) } == 7 {
        SEEN.store(1, SeqCst);
    }
    sync_block();
    unsafe { *out.add(t) = SEEN.load(SeqCst) };
}

/// The whole warp must run one `mma`, between two tests of one condition.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn mma(data: *const u32, out: *mut u32) {
    let t = thread_idx().x;
    let live = t < unsafe { *data.add(20) } as usize;
    let v = if live { unsafe { *data.add(t) } } else { 0 };
    let (r, s): (u32, u32);
    unsafe {
        asm!("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {{{}, {}}}, {{{}}}, {{{}}}, {{0, 0}};",
            out(reg32) r, out(reg32) s, in(reg32) v, in(reg32) 0x01010101u32)
    };
    if live {
        unsafe { *out.add(t) = r + s }
    }
}

#[inline(always)]
fn overwrite(x: &mut [u32], i: usize) {
    x[0] = 111;
    x[0] = 222 + [5, 6, 7][i];
}

/// The first store is seen if the check between the two fails.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn store_before_panic(x: &mut [u32], i: usize) {
    overwrite(x, i)
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Recursion that a loop can replace takes no stack.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn divisor(x: &mut [u64; 2]) {
    x[0] = gcd(x[0], x[1]);
}
