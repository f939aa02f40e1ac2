//! One kernel as a typed launcher takes it, and as a bare launch does.

#![no_std]

use ptxforge::prelude::*;

#[kernel]
pub fn saxpy(a: f32, x: &[f32], y: Out<f32>) {
    if let Some((i, y)) = y.element() {
        *y += a * x[i];
    }
}

#[kernel]
pub unsafe fn bare(a: f32, x: *const f32, y: *mut f32, n: usize) {
    let i = global_idx().x;
    if i < n {
        unsafe { *y.add(i) += a * *x.add(i) };
    }
}
