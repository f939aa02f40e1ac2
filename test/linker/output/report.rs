// --report names what is left in loops and on the stack, and only that.

// REQUIRES: rust, cuda
// RUN: %ptxcc %s -arch=sm_90 --report --manifest=%t.json -o %t.ptx | FileCheck %s
// RUN: FileCheck --check-prefix=JSON %s < %t.json

// CHECK:     kernel (sm_90) registers spills stack shared occupancy loop checks local arrays
// CHECK-DAG: clean {{[1-9][0-9]*}} 0 8 40960 16% at 64 0 0
// CHECK-DAG: tally {{[1-9][0-9]*}} 0 272 0 100% at 256 1 1

// JSON:      "stack_bytes": 272,
// JSON:      "bounds_checks_in_loops": [
// JSON-NEXT:   {
// JSON-NEXT:     "function": "tally",
// JSON-NEXT:     "file": "{{.*}}report.rs",
// JSON:      "local_arrays": [
// JSON-NEXT:   {
// JSON-NEXT:     "bytes": 256,

#![no_std]
#![feature(abi_ptx)]
#![allow(warnings)]

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn tally(keys: &[u32], out: &mut [u32]) {
    // CHECK-DAG: tally: 256 bytes in local memory at {{.*}}report.rs:[[#@LINE+1]] in tally
    let mut counts = [0u32; 64];
    for &key in keys {
        // CHECK-DAG: tally: bounds check in a loop at {{.*}}report.rs:[[#@LINE+1]] in tally
        counts[key as usize] += 1;
    }
    out[0] = counts[keys.len() % 64];
}

#[unsafe(no_mangle)]
#[unsafe(link_section = ".kernel,max_threads=64")]
pub extern "ptx-kernel" fn clean(x: &mut [u32], n: usize) {
    ptxforge::shared! { unsafe static TILE: [u32; 10240]; }
    for i in 0..n {
        TILE[i].set(x[2 * i]);
    }
    ptxforge::thread::sync_block();
    x[0] = TILE[n / 2].get();
}
