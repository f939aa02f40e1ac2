// Indices that lie a variable apart, and those whose coordinates are bounded, share
// one test. Generated loops compare such code with its unoptimized form.
// REQUIRES: rust, cuda
// RUN: %ptxcc %s -arch=sm_90 --emit=llvm-ir -o %t.ll && FileCheck %s < %t.ll
// RUN: %ptxld %t.ll -O0 -o %t.ptx && %ptxas -arch=sm_90 -v %t.ptx 2> %t.txt
// RUN: FileCheck %s --check-prefix=SPILLS < %t.txt

#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions, improper_gpu_kernel_arg, unknown_lints)]

use core::array::from_fn;
use ptxforge::thread::global_idx;

ptxforge::panic_handler!(trap);

// The two ends are tested. Each address, and each index of the checks that run if that
// fails, is made of the one before it.
// CHECK-LABEL: define {{.*}} @a_row(
// CHECK-NOT:   br
// CHECK:       mul i64 %{{.*}}, 7
// CHECK-NOT:   br
// CHECK:       br i1 %{{.*}}, label %{{.*}}, label %checked
// CHECK:       [[THIRD:%.*]] = getelementptr i8, ptr addrspace(1) %{{.*}}, i64 [[BYTES:%.*]]
// CHECK:       getelementptr i8, ptr addrspace(1) [[THIRD]], i64 [[BYTES]]
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn a_row(x: &[u32], n: usize, out: &mut u32) {
    let row: [u32; 8] = from_fn(|k| x[k * n + global_idx().x]);
    *out = row.iter().sum();
}

// CHECK-LABEL: define {{.*}} @b_uneven(
// CHECK-NOT:   mul i64 %{{.*}}, 7
// CHECK-NOT:   getelementptr i8
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn b_uneven(x: &[u32], n: usize, out: &mut u32) {
    let row: [u32; 8] = from_fn(|k| x[k * k * n + global_idx().x]);
    *out = row.iter().sum();
}

fn around(at: impl Fn(u32, u32) -> u32) -> u32 {
    let (x, y) = (global_idx().x as u32, global_idx().y as u32);
    at(x, y) + at(x + 7, y) + at(x, y + 7) + at(x + 7, y + 7) + at(x + 3, y + 3)
}

// The last pixel is tested, for all five.
// CHECK-LABEL: define {{.*}} @c_tested(
// CHECK:       [[LAST:%.*]] = add i64
// CHECK:       icmp ult i64 [[LAST]],
// CHECK:       br i1 %{{.*}}, label %{{.*}}, label %checked
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn c_tested(image: &[u32], width: u32, height: u32, out: &mut u32) {
    *out = around(|x, y| {
        let inside = x < width && y < height;
        if inside {
            image[(y * width + x) as usize]
        } else {
            0
        }
    });
}

// CHECK-LABEL: define {{.*}} @d_clamped(
// CHECK:       [[LAST:%.*]] = add i64
// CHECK:       icmp ult i64 [[LAST]],
// CHECK:       br i1 %{{.*}}, label %{{.*}}, label %checked
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn d_clamped(image: &[u32], width: u32, height: u32, out: &mut u32) {
    *out = around(|x, y| image[(y.min(height - 1) * width + x.min(width - 1)) as usize]);
}

// Nothing bounds the rows.
// CHECK-LABEL: define {{.*}} @e_unbounded(
// CHECK-NOT:   mul i64
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn e_unbounded(image: &[u32], width: u32, out: &mut u32) {
    *out = around(|x, y| image[(y * width + x.min(width - 1)) as usize]);
}

// The indices of a tile do not wait in registers: each row has one address.
// CHECK-LABEL:   define {{.*}} @f_tile(
// CHECK:         {{^}}unchecked:
// CHECK-COUNT-8: getelementptr i8, ptr addrspace(1) %{{.*}}, i64 28
// SPILLS-NOT:    {{[1-9][0-9]*}} bytes spill
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn f_tile(x: &[f32], width: usize, out: &mut [f32]) {
    let (left, top) = (global_idx().x * 8, global_idx().y * 8);
    let weights: [[f32; 8]; 8] = from_fn(|i| from_fn(|j| (i * 8 + j) as f32));
    for (i, row) in weights.iter().enumerate() {
        for (j, weight) in row.iter().enumerate() {
            let at = (top + i) * width + left + j;
            out[at] = x[at] + weight;
        }
    }
}
