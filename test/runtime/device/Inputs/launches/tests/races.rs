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
unsafe fn one_total(total: &Cell<u32>) {
    sync_block();
    if thread_idx().x == 31 {
        total.set(total.get() + 1);
    }
}

#[test]
#[ignore = "it races"]
fn between_blocks() {
    unsafe { one_total::on_cpu(Launch::new(2, 32), &Cell::new(0)) }.unwrap();
}
