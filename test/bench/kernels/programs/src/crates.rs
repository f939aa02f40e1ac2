//! Kernels on crates that were written for a CPU.

use crate::{across_warp, warp_sum};
use glam::{Mat4, Vec3, Vec4};
use half::f16;
use num_complex::Complex32;
use ptxforge::thread::{block_idx, global_idx, sync_block, thread_idx};
use ptxforge::{Float, shared, warp};
use rand::{Rng, SeedableRng, rngs::SmallRng};
use sha2::{Digest, Sha256};

// Softmax over rows of halves, one warp for each.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn softmax_half(x: &[f16], width: usize, out: &mut [f16]) {
    let row = global_idx().x / warp::SIZE;
    let columns = || (row * width + warp::lane()..(row + 1) * width).step_by(warp::SIZE);
    let top = across_warp(
        columns().map(|k| x[k].to_f32()).fold(f32::MIN, f32::max),
        f32::max,
    );
    let total = warp_sum(columns().map(|k| (x[k].to_f32() - top).exp()).sum::<f32>());
    for k in columns() {
        out[k] = f16::from_f32((x[k].to_f32() - top).exp() / total);
    }
}

// A chain of SHA-256 digests from each seed.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn sha256(seeds: &[[u32; 8]], rounds: u32, out: &mut [[u32; 8]]) {
    let i = global_idx().x;
    let Some(seed) = seeds.get(i) else { return };
    let mut bytes = [0; 32];
    for (four, word) in bytes.chunks_exact_mut(4).zip(seed) {
        four.copy_from_slice(&word.to_be_bytes());
    }
    for _ in 0..rounds {
        bytes = Sha256::digest(bytes).into();
    }
    for (word, four) in out[i].iter_mut().zip(bytes.chunks_exact(4)) {
        *word = u32::from_be_bytes(four.try_into().unwrap());
    }
}

// How many steps a random walk takes to leave a disc.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn random_walk(radius: f32, steps: &mut [u32]) {
    let i = global_idx().x;
    let mut random = SmallRng::seed_from_u64(i as u64);
    let (mut x, mut y) = (0.0, 0.0);
    steps[i] = (0..1000)
        .position(|_| {
            x += random.random::<f32>() - 0.5;
            y += random.random::<f32>() - 0.5;
            x * x + y * y > radius * radius
        })
        .unwrap_or(1000) as u32;
}

// How fast Newton's method finds a cube root of one.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn newton(side: u32, out: &mut [f32]) {
    let (x, y) = (global_idx().x, global_idx().y);
    let mut z = Complex32::new(x as f32 + 0.5, y as f32 + 0.5) * (4.0 / side as f32)
        - Complex32::new(2.0, 2.0);
    let mut rounds = 0;
    while rounds < 40 {
        let error = z * z * z - 1.0;
        if error.norm_sqr() < 1e-6 {
            break;
        }
        z -= error / (z * z * 3.0);
        rounds += 1;
    }
    out[y * side as usize + x] = rounds as f32 + z.re;
}

// A Fourier transform of 512 points in each block of 256 threads.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn fourier(
    input: &[Complex32],
    twiddles: &[Complex32],
    out: &mut [Complex32],
) {
    const SIZE: usize = 512;
    shared! { unsafe static POINTS: [Complex32; SIZE]; }
    let (t, base) = (thread_idx().x, block_idx().x * SIZE);
    for k in [t, t + SIZE / 2] {
        POINTS[(k as u32).reverse_bits() as usize >> 23].set(input[base + k]);
    }
    for half in (0..SIZE.ilog2()).map(|stage| 1 << stage) {
        sync_block();
        let (at, turn) = (t / half * 2 * half + t % half, t % half * (SIZE / 2 / half));
        let (even, odd) = (POINTS[at].get(), POINTS[at + half].get() * twiddles[turn]);
        POINTS[at].set(even + odd);
        POINTS[at + half].set(even - odd);
    }
    sync_block();
    for k in [t, t + SIZE / 2] {
        out[base + k] = POINTS[k].get();
    }
}

// Vertices moved by a blend of four bones.

#[repr(C)]
pub struct Vertex {
    position: Vec3,
    normal: Vec3,
    bones: [u16; 4],
    weights: [f32; 4],
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn skinning(vertices: &[Vertex], bones: &[Mat4], out: &mut [[Vec4; 2]]) {
    let i = global_idx().x;
    let Some(vertex) = vertices.get(i) else {
        return;
    };
    let blend: Mat4 = vertex
        .bones
        .iter()
        .zip(vertex.weights)
        .map(|(&bone, weight)| bones[usize::from(bone)] * weight)
        .sum();
    out[i] = [
        blend * vertex.position.extend(1.0),
        blend
            .transform_vector3(vertex.normal)
            .normalize()
            .extend(0.0),
    ];
}
