// Slices that come out of a local array only late are still known to be global.

// REQUIRES: rust, cuda
// RUN: %ptxcc %s -arch=sm_90 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
// RUN: FileCheck %s --implicit-check-not=ld.b32 < %t.ptx

// CHECK: ld.global.b32

#![no_std]

use ptxforge::prelude::*;

ptxforge::panic_handler!(trap);

#[kernel]
fn first_common(starts: &[u32], all: &[u32], found: Out<u32>) {
    let Some((i, found)) = found.element() else {
        return;
    };
    let [mut a, mut b] = [starts[i], all[i]].map(|start| &all[start as usize..]);
    while let (Some(x), Some(y)) = (a.first(), b.first()) {
        if x == y {
            *found = *x;
            return;
        }
        (a, b) = if x < y { (&a[1..], b) } else { (a, &b[1..]) };
    }
}
