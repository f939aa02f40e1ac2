// What Rust code counts on rustc's optimizer for, it gets from the linker's.
//
// REQUIRES: rust
// RUN: %ptxcc %s -arch=sm_90 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
// RUN: FileCheck %s --implicit-check-not=func --implicit-check-not=math: < %t.ptx
// CHECK-DAG: mul.rn.f32 {{.*}}, [[X:%r[0-9]+]], [[X]];
// CHECK-DAG: st.global.b32 {{.*}}, 1090519040;
//
// A call that stays is an error, at the place where it was written. Without the
// optimizer every call stays.
// RUN: %fails %ptxcc %s -arch=sm_90 -Xrustc --cfg=large -o %t.ptx 2>&1 | FileCheck %s --check-prefix=LEFT
// RUN: %fails %ptxcc %s -arch=sm_90 -O0 -o %t.ptx 2>&1 | FileCheck %s --check-prefix=LEFT
// LEFT:      error: undefined symbol: the sum is too large
// LEFT-NEXT: >>> referenced by unoptimized_rust::triangle
// LEFT-NEXT: >>> reached from kernel k

#![no_std]
#![feature(abi_ptx, core_intrinsics)]
#![allow(internal_features, unexpected_cfgs, unused_unsafe)]

use core::intrinsics::powf32;

unsafe extern "C" {
    #[link_name = "the sum is too large"]
    safe fn too_large() -> !;
}

fn triangle(n: u32) -> u32 {
    let sum = (0..n).sum();
    if sum > 100 {
        too_large()
    }
    sum
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn k(count: &mut u32, x: &mut f32, y: &mut f32) {
    *count = triangle(if cfg!(large) { 40 } else { 4 });
    *x = unsafe { powf32(*x, 2.0) };
    *y = unsafe { powf32(2.0, 3.0) };
}
