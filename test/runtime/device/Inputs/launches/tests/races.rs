//! Planted races, for ThreadSanitizer to find.

use ptxforge::prelude::*;
use std::cell::Cell;

#[kernel]
fn no_barrier(out: Out<u32>) {
    shared! { unsafe static TILE: [u32; 64]; }
    let thread = thread_idx().x;
    TILE[thread].set(warp::shuffle_xor(warp::ALL, 1, 1));
    *out.element().unwrap().1 = TILE[63 - thread].get();
}

#[test]
#[ignore = "it races"]
fn in_a_block() {
    no_barrier::on_cpu(Launch::new(1, 64), &mut [0; 64]).unwrap();
}

#[kernel]
unsafe fn same_totals(totals: &[Cell<u32>]) {
    let total = &totals[thread_idx().x];
    total.set(total.get() + 1);
}

#[test]
#[ignore = "it races"]
fn between_blocks() {
    let totals = [const { Cell::new(0) }; 32];
    unsafe { same_totals::on_cpu(Launch::new(2, 32), &totals) }.unwrap();
}
