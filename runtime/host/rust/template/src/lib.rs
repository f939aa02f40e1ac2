//! The kernels. build.rs compiles them for the GPU, and `cargo test` for the CPU.

#![cfg_attr(target_arch = "nvptx64", no_std)]

use ptxforge::prelude::*;

/// Adds `a * x` to `y`.
#[kernel(max_threads = 256)]
pub fn saxpy(a: f32, x: &[f32], y: Out<f32>) {
    if let Some((i, y)) = y.element() {
        *y += a * x[i];
    }
}

#[test]
fn saxpy_adds() {
    let mut y = [10.0, 20.0, 30.0];
    saxpy::on_cpu(3, 2.0, &[1.0, 2.0, 3.0], &mut y).unwrap();
    assert_eq!(y, [12.0, 24.0, 36.0]);
}
