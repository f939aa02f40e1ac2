//! A kernel for each part of the device crate, and for each section.

#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions, improper_gpu_kernel_arg, unknown_lints)]

extern crate alloc;
use alloc::{boxed::Box, vec::Vec};
use core::sync::atomic::{AtomicI64, AtomicU32, Ordering::*};
use ptxforge::atomic::{Block, Device, WithScope, fence};
use ptxforge::thread::{global_idx, sync_block, thread_idx};
use ptxforge::{Float, println, shared, warp};

ptxforge::panic_handler!(print);

#[global_allocator]
static HEAP: ptxforge::Heap = ptxforge::Heap;

#[unsafe(no_mangle)]
#[unsafe(link_section = ".const")]
pub static mut WEIGHTS: [u32; 4] = [0; 4];

#[unsafe(no_mangle)]
#[unsafe(link_section = ".kernel,max_threads=128,min_blocks=2,max_registers=64")]
pub extern "ptx-kernel" fn memories(out: &mut [u32]) {
    shared! { unsafe static FIXED: [u32; 128]; }
    let sized = unsafe { shared::dynamic::<u32>() };
    let i = thread_idx().x;
    FIXED[i].set(unsafe { WEIGHTS[i % 4] });
    sized[i].set(i as u32);
    sync_block();
    out[i] = FIXED[i ^ 1].get() + sized[sized.len() - 1 - i].get();
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn warps(out: &mut [[u64; 5]]) {
    let own = (warp::lane() as u64) << 33 | 1;
    warp::sync(warp::ALL);
    out[thread_idx().x] = [
        warp::shuffle(warp::ALL, own, 7),
        warp::shuffle_up(warp::ALL, own, 2),
        warp::shuffle_down(warp::ALL, own, 3),
        warp::shuffle_xor(warp::ALL, own as f64, 5) as u64,
        warp::ballot(warp::ALL, warp::lane() % 2 == 1).into(),
    ];
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn atomics(lock: &AtomicU32, total: *mut u32, least: &AtomicI64) {
    let on_stack = AtomicU32::new(0);
    let own = core::hint::black_box(&on_stack).scoped(Block);
    own.fetch_add(3, AcqRel);
    own.fetch_sub(1, SeqCst);
    least
        .scoped(Device)
        .fetch_min(-(global_idx().x as i64), Relaxed);
    while lock.scoped(Device).compare_exchange(0, 1, Acquire).is_err() {}
    unsafe { *total += own.load(Acquire) };
    fence(Device, Release);
    lock.scoped(Device).store(0, Relaxed);
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn floats(x: f64, out: &mut [f64]) {
    out.copy_from_slice(&[
        x.sin(),
        x.exp(),
        x.ln(),
        x.atan2(2.0),
        x.powi(3),
        x.powf(1.5),
        x.mul_add(2.0, 1.0).sqrt(),
        (x as f32).cos().into(),
        (x as f32).floor().into(),
    ]);
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn talk(items: &[u32], index: usize) {
    #[repr(align(256))]
    struct Aligned(u8);
    let aligned = core::hint::black_box(Box::new(Aligned(1)));
    let misalignment = (&raw const aligned.0).addr() % 256;
    let doubled: Vec<u32> = items.iter().map(|item| item * 2).collect();
    println!("{doubled:?} 100% {misalignment} {:>300}", "end");
    println!("{}", items[index]);
}
