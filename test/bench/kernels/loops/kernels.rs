//! Kernels in safe Rust. kernels.cu holds the twin of each.

#![no_std]
#![feature(abi_ptx, stdarch_nvptx)]
#![allow(improper_ctypes_definitions, improper_gpu_kernel_arg, unknown_lints)]

mod idioms;

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use ptxforge::thread::{block_idx, global_dim, global_idx, sync_block, thread_idx};
use ptxforge::{Float, shared, warp};

#[cfg(not(feature = "report"))]
ptxforge::panic_handler!(trap);

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    let i = global_idx().x;
    if i < y.len() {
        y[i] += a * x[i];
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn triad(a: f32, x: &[f32], y: &[f32], z: &mut [f32]) {
    for i in (global_idx().x..z.len()).step_by(global_dim().x) {
        z[i] = x[i] + a * y[i];
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn stencil(from: &[f32], to: &mut [f32], width: usize, height: usize) {
    let (x, y) = (global_idx().x, global_idx().y);
    if x >= 1 && y >= 1 && x + 1 < width && y + 1 < height {
        let i = y * width + x;
        let around = from[i - 1] + from[i + 1] + from[i - width] + from[i + width];
        to[i] = 0.5 * from[i] + 0.125 * around;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn convolve(signal: &[f32], taps: &[f32], out: &mut [f32]) {
    let i = global_idx().x;
    if i < out.len() {
        let mut sum = 0.0;
        for (k, tap) in taps.iter().enumerate() {
            sum += signal[i + k] * tap;
        }
        out[i] = sum;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn matmul(a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let (column, row) = (global_idx().x, global_idx().y);
    if row < n && column < n {
        let mut sum = 0.0;
        for k in 0..n {
            sum += a[row * n + k] * b[k * n + column];
        }
        c[row * n + column] = sum;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn matmul_tiled(a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    const TILE: usize = 16;
    shared! {
        unsafe static A: [f32; TILE * TILE];
        unsafe static B: [f32; TILE * TILE];
    }
    let (x, y) = (thread_idx().x, thread_idx().y);
    let (column, row) = (block_idx().x * TILE + x, block_idx().y * TILE + y);
    let mut sum = 0.0;
    for tile in 0..n / TILE {
        A[y * TILE + x].set(a[row * n + tile * TILE + x]);
        B[y * TILE + x].set(b[(tile * TILE + y) * n + column]);
        sync_block();
        for k in 0..TILE {
            sum += A[y * TILE + k].get() * B[k * TILE + x].get();
        }
        sync_block();
    }
    c[row * n + column] = sum;
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn accumulate(x: &[f32], y: &mut [f32], rows: usize) {
    let (i, n) = (global_idx().x, y.len());
    if i < n {
        for row in 0..rows {
            y[i] += x[row * n + i];
        }
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn reduce(x: &[f32], sums: &mut [f32]) {
    shared! { unsafe static PARTS: [f32; 8]; }
    let mut sum = 0.0;
    let mut i = global_idx().x;
    while i < x.len() {
        sum += x[i];
        i += global_dim().x;
    }
    for delta in [16, 8, 4, 2, 1] {
        sum += warp::shuffle_down(warp::ALL, sum, delta);
    }
    let thread = thread_idx().x;
    if thread % warp::SIZE == 0 {
        PARTS[thread / warp::SIZE].set(sum);
    }
    sync_block();
    if thread == 0 {
        sums[block_idx().x] = PARTS.iter().fold(0.0, |total, part| total + part.get());
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn scan(x: &[u32], out: &mut [u32]) {
    shared! { unsafe static SUMS: [u32; 256]; }
    let (thread, i) = (thread_idx().x, global_idx().x);
    SUMS[thread].set(x[i]);
    sync_block();
    let mut distance = 1;
    while distance < SUMS.len() {
        let left = if thread >= distance {
            SUMS[thread - distance].get()
        } else {
            0
        };
        sync_block();
        SUMS[thread].set(SUMS[thread].get().wrapping_add(left));
        sync_block();
        distance *= 2;
    }
    out[i] = SUMS[thread].get();
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn histogram(keys: &[u32], bins: &[AtomicU32]) {
    for i in (global_idx().x..keys.len()).step_by(global_dim().x) {
        bins[keys[i] as usize % 4096].fetch_add(1, Relaxed);
    }
}

#[repr(C, align(16))]
#[derive(Clone, Copy)]
pub struct Body {
    x: f32,
    y: f32,
    z: f32,
    mass: f32,
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn nbody(bodies: &[Body], forces: &mut [Body], n: usize) {
    let i = global_idx().x;
    if i < n {
        let own = bodies[i];
        let mut force = Body {
            x: 0.0,
            y: 0.0,
            z: 0.0,
            mass: 0.0,
        };
        for j in 0..n {
            let other = bodies[j];
            let (dx, dy, dz) = (other.x - own.x, other.y - own.y, other.z - own.z);
            let inverse = 1.0 / (dx * dx + dy * dy + dz * dz + 0.01).sqrt();
            let pull = other.mass * inverse * inverse * inverse;
            force.x += dx * pull;
            force.y += dy * pull;
            force.z += dz * pull;
        }
        forces[i] = force;
    }
}

fn normal_cdf(d: f32) -> f32 {
    let k = 1.0 / (1.0 + 0.2316419 * d.abs());
    let series =
        k * (0.31938153 + k * (-0.35656378 + k * (1.7814779 + k * (-1.821256 + k * 1.3302744))));
    let tail = 0.3989423 * (-0.5 * d * d).exp() * series;
    if d > 0.0 { 1.0 - tail } else { tail }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn black_scholes(
    prices: &[f32],
    strikes: &[f32],
    years: &[f32],
    calls: &mut [f32],
) {
    const RATE: f32 = 0.02;
    const VOLATILITY: f32 = 0.3;
    let i = global_idx().x;
    if i < calls.len() {
        let (price, strike, time) = (prices[i], strikes[i], years[i]);
        let spread = VOLATILITY * time.sqrt();
        let d = ((price / strike).ln() + (RATE + 0.5 * VOLATILITY * VOLATILITY) * time) / spread;
        calls[i] = price * normal_cdf(d) - strike * (-RATE * time).exp() * normal_cdf(d - spread);
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn hash(words: &[u32], hashes: &mut [u32], length: usize) {
    let i = global_idx().x;
    if i < hashes.len() {
        let mut state: u32 = 0x9747b28c;
        for k in 0..length {
            let word = words[i * length + k]
                .wrapping_mul(0xcc9e2d51)
                .rotate_left(15);
            state = (state ^ word)
                .rotate_left(13)
                .wrapping_mul(5)
                .wrapping_add(0xe6546b64);
        }
        hashes[i] = state ^ state >> 16;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn sparse(
    starts: &[u32],
    columns: &[u32],
    values: &[f32],
    x: &[f32],
    y: &mut [f32],
) {
    let row = global_idx().x;
    if row < y.len() {
        let mut sum = 0.0;
        for k in starts[row] as usize..starts[row + 1] as usize {
            sum += values[k] * x[columns[k] as usize];
        }
        y[row] = sum;
    }
}

#[repr(C)]
pub struct Polynomial {
    coefficients: [f32; 32],
    terms: u32,
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn by_value(p: Polynomial, x: &[f32], y: &mut [f32]) {
    let i = global_idx().x;
    if i < y.len() {
        let mut sum = 0.0;
        for k in 0..p.terms as usize {
            sum = sum * x[i] + p.coefficients[k];
        }
        y[i] = sum;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn blur(
    from: &[f32],
    to: &mut [f32],
    width: u32,
    height: u32,
    radius: u32,
) {
    let (x, y) = (global_idx().x as u32, global_idx().y as u32);
    if x + 2 * radius < width && y + 2 * radius < height {
        let mut sum = 0.0;
        for dy in 0..=2 * radius {
            for dx in 0..=2 * radius {
                sum += from[((y + dy) * width + x + dx) as usize];
            }
        }
        to[(y * width + x) as usize] = sum;
    }
}
