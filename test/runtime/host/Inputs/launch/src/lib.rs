//! A kernel for each kind of parameter. The hosts in Rust and in Python both launch them.

#![cfg_attr(target_arch = "nvptx64", no_std)]

use core::cell::Cell;
use core::sync::atomic::{AtomicU32, Ordering};
use ptxforge::atomic::AtomicF32;
use ptxforge::memory::Vector;
use ptxforge::number::{f16, f16x2};
use ptxforge::prelude::*;

#[kernel(max_threads = 8)]
pub fn saxpy(a: f32, x: &[f32], y: Out<f32>) {
    if let Some((i, y)) = y.element() {
        *y += a * x[i];
    }
}

#[kernel]
pub fn number_rows(rows: OutRows<u32>) {
    for (y, row) in rows {
        for (x, cell) in row.iter_mut().enumerate() {
            *cell = helper::cell(x, y);
        }
    }
}

#[kernel(max_threads = 4)]
pub fn number_grid(grid: OutGrid<u32>) {
    for ((x, y), cell) in grid {
        *cell = helper::cell(x, y) + if cfg!(feature = "offset") { 100 } else { 0 };
    }
}

#[derive(Clone, Copy)]
#[repr(i8)]
pub enum Sign {
    Minus = -1,
    Plus = 1,
}

/// rustc moves these fields.
#[derive(Clone, Copy)]
pub struct Term {
    pub sign: Sign,
    pub scale: f64,
    pub pair: [u16; 2],
}

#[kernel(max_threads = 2)]
pub fn mix(
    term: Term,
    terms: &[Term],
    r#in: bool,
    letter: char,
    stream: u128,
    pair: (u8, u32),
    out: Out<[f64; 2]>,
) {
    let value = |t: &Term| f64::from(t.sign as i8) * t.scale + f64::from(t.pair[1]);
    let rest =
        u32::from(r#in) + u32::from(letter) + (stream >> 64) as u32 + u32::from(pair.0) * pair.1;
    for (i, out) in out {
        *out = [value(&term) + value(&terms[i]), f64::from(rest)];
    }
}

#[kernel(max_threads = 4, instances(count_bytes = <u8>, count_floats = <f32>))]
pub fn count<T: PartialOrd + Copy>(values: &[T], least: &T, total: &AtomicU32) {
    if values
        .get(global_idx().x)
        .is_some_and(|value| value >= least)
    {
        total.fetch_add(1, Ordering::Relaxed);
    }
}

/// # Safety
///
/// There must be one thread, and `from` null or readable.
#[kernel]
pub unsafe fn copy_one(from: *const i32, to: *mut i32, cells: &[Cell<i32>]) {
    unsafe { *to = from.as_ref().copied().unwrap_or(-1) };
    cells[0].set(7);
}

#[kernel(max_threads = 1, cluster = 2)]
pub fn count_blocks(total: &AtomicU32) {
    total.fetch_add(1, Ordering::Relaxed);
}

/// Adds the exponents of the halves, since the CPU driver has no instructions for them.
#[kernel(max_threads = 2)]
pub fn sum_halves(scale: f16, pairs: &[f16x2], fours: &[Vector<f32, 4>], total: &AtomicF32) {
    let i = global_idx().x;
    let bits = f32::from(scale.to_bits() >> 10) + (pairs[i].to_bits() >> 26) as f32;
    total.fetch_add(bits + fours[i][3], Ordering::Relaxed);
}
