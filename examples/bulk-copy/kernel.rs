//! One thread has the copy engine of sm_90 bring a whole tile to shared memory.
//! The instructions came with PTX 8.0.
//!
//!     ptxcc kernel.rs --target-cpu=sm_90 --target-feature=+ptx80 -o kernel.ptx

#![no_std]
#![feature(asm_experimental_arch)]

use core::arch::asm;
use ptxforge::prelude::*;

const THREADS: usize = 256;

/// A bulk copy moves whole, aligned pieces of 16 bytes.
#[repr(C, align(16))]
#[derive(Clone, Copy)]
pub struct Quad([u32; 4]);

/// Sums each quad, in reverse order within each run of 256.
#[kernel(max_threads = THREADS)]
pub fn reverse_sums(from: &[Quad], to: Out<u32>) {
    // SAFETY: TILE is read only once BARRIER says that all its bytes have come.
    shared! {
        unsafe static TILE: [Quad; THREADS];
        unsafe static BARRIER: [u64; 1];
    }
    assert!(block_dim() == THREADS.into(), "a block is one run");
    let thread = thread_idx().x;
    let source = &from[block_idx().x * THREADS..][..THREADS];
    let barrier = shared::offset(BARRIER.as_ptr());
    if thread == 0 {
        unsafe {
            asm!(
                "mbarrier.init.shared.b64 [{barrier}], 1;",
                // The copy engine must see the barrier as initialized.
                "fence.proxy.async.shared::cta;",
                "mbarrier.arrive.expect_tx.shared.b64 _, [{barrier}], {bytes};",
                "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes",
                "    [{tile}], [{source}], {bytes}, [{barrier}];",
                barrier = in(reg32) barrier,
                tile = in(reg32) shared::offset(TILE.as_ptr()),
                source = in(reg64) source.as_ptr(),
                bytes = const THREADS * size_of::<Quad>(),
            );
        }
    }
    sync_block();

    while !first_phase_has_ended(barrier) {}
    if let Some((_, to)) = to.element() {
        *to = TILE[THREADS - 1 - thread].get().0.iter().sum();
    }
}

fn first_phase_has_ended(barrier: u32) -> bool {
    let ended: u32;
    unsafe {
        asm!(
            "{{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [{}], 0; selp.u32 {}, 1, 0, p; }}",
            in(reg32) barrier, out(reg32) ended,
        );
    }
    ended != 0
}
