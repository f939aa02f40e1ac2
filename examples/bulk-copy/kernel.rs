//! One thread has the copy engine of sm_90 bring a whole tile to shared memory.
//!
//!     ptxcc kernel.rs --target-cpu=sm_90 -o kernel.ptx

#![no_std]

use ptxforge::copy::{Barrier, Phase, bulk};
use ptxforge::prelude::*;

const THREADS: usize = 256;

/// A bulk copy moves whole, aligned pieces of 16 bytes.
#[repr(C, align(16))]
#[derive(Clone, Copy)]
pub struct Quad([u32; 4]);

/// Sums each quad, in reverse order within each run of 256.
#[kernel(max_threads = THREADS)]
pub fn reverse_sums(from: &[Quad], to: Out<u32>) {
    // SAFETY: TILE is read only once LANDED says that all its bytes have come.
    shared! {
        unsafe static TILE: [Quad; THREADS];
        unsafe static ref LANDED: Barrier;
    }
    assert!(block_dim() == THREADS.into(), "a block is one run");
    let thread = thread_idx().x;
    let run = &from[block_idx().x * THREADS..][..THREADS];
    if thread == 0 {
        // SAFETY: the others use LANDED after the block's barrier, and `from`
        // does not change.
        unsafe {
            LANDED.init(1);
            LANDED.arrive_expecting(size_of_val(run));
            bulk::load(&TILE[..], run, &LANDED);
        }
    }
    sync_block();

    LANDED.wait(Phase::FIRST);
    if let Some((_, to)) = to.element() {
        *to = TILE[THREADS - 1 - thread].get().0.iter().sum();
    }
}

#[test]
fn three_runs() {
    let from: [_; 3 * THREADS] = core::array::from_fn(|i| Quad([i as u32, 1, 2, 3]));
    let mut to = [0; 3 * THREADS];
    reverse_sums::on_cpu(to.len(), &from, &mut to).unwrap();
    assert_eq!(to, core::array::from_fn(|i| (i as u32 ^ 255) + 6));
}
