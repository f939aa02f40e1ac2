//! Copies to shared memory without passing through registers, and waits on an
//! asynchronous barrier. Needs sm_80.
//!
//!     ptxcc kernel.rs --target-cpu=sm_80 -o kernel.ptx

#![no_std]

use ptxforge::copy::{self, Barrier, Phase};
use ptxforge::prelude::*;

const THREADS: usize = 256;

/// Reverses each run of 256 numbers.
#[kernel(max_threads = THREADS)]
pub fn reverse(from: &[u32], to: Out<u32>) {
    // SAFETY: RUN is read only once LANDED says that all copies have.
    shared! {
        unsafe static RUN: [u32; THREADS];
        unsafe static ref LANDED: Barrier;
    }
    assert!(block_dim() == THREADS.into(), "a block is one run");
    let thread = thread_idx().x;
    if thread == 0 {
        // SAFETY: the others use it after the block's barrier.
        unsafe { LANDED.init(THREADS) };
    }
    sync_block();

    // SAFETY: each thread has its own element, and `from` does not change.
    unsafe { copy::start(&RUN[thread], &from[global_idx().x]) };
    LANDED.arrive_after_copies();
    // Other work could run here, while the copies are under way.
    LANDED.wait(Phase::FIRST);
    if let Some((_, to)) = to.element() {
        *to = RUN[THREADS - 1 - thread].get();
    }
}

#[test]
fn three_runs() {
    let from: [u32; 3 * THREADS] = core::array::from_fn(|i| i as u32);
    let mut to = [0; 3 * THREADS];
    reverse::on_cpu(to.len(), &from, &mut to).unwrap();
    assert_eq!(to, from.map(|number| number ^ 255));
}
