//! Kernels of the set `loops` again, with output types in place of `&mut`
//! slices. The twins and the inputs are the same, so the figures should be.

#![no_std]

use ptxforge::prelude::*;

#[cfg(not(feature = "report"))]
ptxforge::panic_handler!(trap);

#[kernel]
fn saxpy(a: f32, x: &[f32], y: Out<f32>) {
    if let Some((i, y)) = y.element() {
        *y += a * x[i];
    }
}

#[kernel]
fn triad(a: f32, x: &[f32], y: &[f32], z: Out<f32>) {
    for (i, z) in z {
        *z = x[i] + a * y[i];
    }
}

#[kernel]
fn stencil(from: &[f32], to: OutGrid<f32>) {
    let (width, height) = (to.width(), to.rows());
    if let Some(((x, y), to)) = to.element()
        && x >= 1
        && y >= 1
        && x + 1 < width
        && y + 1 < height
    {
        let i = y * width + x;
        let around = from[i - 1] + from[i + 1] + from[i - width] + from[i + width];
        *to = 0.5 * from[i] + 0.125 * around;
    }
}

#[kernel]
fn matmul(a: &[f32], b: &[f32], c: OutGrid<f32>, n: usize) {
    if let Some(((column, row), c)) = c.element() {
        let mut sum = 0.0;
        for k in 0..n {
            sum += a[row * n + k] * b[k * n + column];
        }
        *c = sum;
    }
}

#[kernel]
fn accumulate(x: &[f32], y: Out<f32>, rows: usize) {
    let n = y.len();
    if let Some((i, y)) = y.element() {
        for row in 0..rows {
            *y += x[row * n + i];
        }
    }
}

#[kernel]
fn softmax(x: &[f32], out: OutRows<f32>, width: usize) {
    let Some((y, out)) = out.row() else { return };
    let row = &x[y * width..][..width];
    let most = row.iter().copied().fold(f32::MIN, f32::max);
    let total = row.iter().fold(0.0, |sum, v| sum + (v - most).exp());
    for (to, from) in out.iter_mut().zip(row) {
        *to = (from - most).exp() / total;
    }
}
