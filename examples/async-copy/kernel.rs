//! Copies to shared memory without passing through registers, and waits on an
//! asynchronous barrier. Needs sm_80.
//!
//!     ptxcc kernel.rs --target-cpu=sm_80 -o kernel.ptx

#![no_std]
#![feature(asm_experimental_arch)]

use core::arch::asm;
use ptxforge::prelude::*;

const THREADS: usize = 256;

/// Reverses each run of 256 numbers.
#[kernel(max_threads = THREADS)]
pub fn reverse(from: &[u32], to: Out<u32>) {
    // SAFETY: RUN is read only once BARRIER says that all copies have landed.
    shared! {
        unsafe static RUN: [u32; THREADS];
        unsafe static BARRIER: [u64; 1];
    }
    assert!(block_dim() == THREADS.into(), "a block is one run");
    let (thread, i) = (thread_idx().x, global_idx().x);
    let (source, slot) = (&raw const from[i], shared::offset(RUN[thread].as_ptr()));
    let barrier = shared::offset(BARRIER.as_ptr());
    if thread == 0 {
        unsafe { asm!("mbarrier.init.shared.b64 [{}], {};", in(reg32) barrier, const THREADS) };
    }
    sync_block();

    let phase: u64;
    unsafe {
        asm!(
            "cp.async.ca.shared.global [{slot}], [{source}], 4;",
            // The barrier now also waits for this thread's copy.
            "cp.async.mbarrier.arrive.shared.b64 [{barrier}];",
            "mbarrier.arrive.shared.b64 {phase}, [{barrier}];",
            slot = in(reg32) slot,
            source = in(reg64) source,
            barrier = in(reg32) barrier,
            phase = out(reg64) phase,
        );
    }
    // Other work could run here, while the copies are under way.
    while !has_ended(barrier, phase) {}
    if let Some((_, to)) = to.element() {
        *to = RUN[THREADS - 1 - thread].get();
    }
}

fn has_ended(barrier: u32, phase: u64) -> bool {
    let ended: u32;
    unsafe {
        asm!(
            "{{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [{}], {}; selp.u32 {}, 1, 0, p; }}",
            in(reg32) barrier, in(reg64) phase, out(reg32) ended,
        );
    }
    ended != 0
}
