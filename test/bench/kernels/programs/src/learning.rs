//! Linear algebra and machine learning.

use crate::warp_sum;
use ptxforge::thread::{block_dim, block_idx, global_idx, sync_block, thread_idx};
use ptxforge::{Float, shared, warp};

// Sparse matrix times vector, one warp for each row.

#[repr(C)]
pub struct Csr<'a> {
    offsets: &'a [u32],
    columns: &'a [u32],
    values: &'a [f32],
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn spmv(matrix: Csr, x: &[f32], y: &mut [f32]) {
    let (row, lane) = (global_idx().x / warp::SIZE, warp::lane());
    if row >= y.len() {
        return;
    }
    let (start, end) = (
        matrix.offsets[row] as usize,
        matrix.offsets[row + 1] as usize,
    );
    let part: f32 = (start + lane..end)
        .step_by(warp::SIZE)
        .map(|k| matrix.values[k] * x[matrix.columns[k] as usize])
        .sum();
    let total = warp_sum(part);
    if lane == 0 {
        y[row] = total;
    }
}

// Attention with a running softmax: a thread for each query, keys and values in shared tiles.

const HEAD: usize = 32;

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn attention(
    q: &[[f32; HEAD]],
    k: &[f32],
    v: &[f32],
    length: usize,
    out: &mut [[f32; HEAD]],
) {
    const TILE: usize = 32;
    shared! {
        unsafe static KEYS: [f32; TILE * HEAD];
        unsafe static VALUES: [f32; TILE * HEAD];
    }
    let head = block_idx().y;
    let row = head * length + global_idx().x;
    let query = q[row].map(|x| x * 0.17677669);
    let (mut top, mut total, mut sum) = (f32::NEG_INFINITY, 0.0, [0.0f32; HEAD]);
    for tile in (0..length).step_by(TILE) {
        let base = (head * length + tile) * HEAD;
        sync_block();
        for i in (thread_idx().x..TILE * HEAD).step_by(block_dim().x) {
            KEYS[i].set(k[base + i]);
            VALUES[i].set(v[base + i]);
        }
        sync_block();
        for (key, value) in KEYS.chunks_exact(HEAD).zip(VALUES.chunks_exact(HEAD)) {
            let score: f32 = query.iter().zip(key).map(|(a, b)| a * b.get()).sum();
            let new_top = top.max(score);
            let (fade, weight) = ((top - new_top).exp(), (score - new_top).exp());
            total = total * fade + weight;
            for (s, x) in sum.iter_mut().zip(value) {
                *s = *s * fade + weight * x.get();
            }
            top = new_top;
        }
    }
    out[row] = sum.map(|s| s / total);
}

// C = alpha A B + beta C, with plain indexing and sizes of 32 bits.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn naive_gemm(
    m: u32,
    n: u32,
    k: u32,
    alpha: f32,
    a: &[f32],
    b: &[f32],
    beta: f32,
    c: &mut [f32],
) {
    let (row, column) = (global_idx().y, global_idx().x);
    let (n, k) = (n as usize, k as usize);
    if row < m as usize && column < n {
        let (mut sum, mut i) = (0.0, 0);
        while i < k {
            sum += a[row * k + i] * b[i * n + column];
            i += 1;
        }
        c[row * n + column] = alpha * sum + beta * c[row * n + column];
    }
}

// A square product, with the row and the column worked out from one index.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn flat_product(a: &[f32], b: &[f32], out: &mut [f32], side: u32) {
    let (at, side) = (global_idx().x, side as usize);
    let (row, column) = (at / side, at % side);
    out[at] = (0..side)
        .map(|j| a[row * side + j] * b[j * side + column])
        .sum();
}

// The nearest centre to each point.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn kmeans(points: &[[f32; 8]], centres: &[[f32; 8]], labels: &mut [u32]) {
    let i = global_idx().x;
    let Some(point) = points.get(i) else { return };
    let distance = |centre: &[f32; 8]| {
        point
            .iter()
            .zip(centre)
            .map(|(p, c)| (p - c) * (p - c))
            .sum::<f32>()
    };
    let nearest = centres
        .iter()
        .map(distance)
        .enumerate()
        .reduce(|best, next| if next.1 < best.1 { next } else { best });
    labels[i] = nearest.map_or(0, |(label, _)| label as u32);
}

// Layer normalization, one warp for each row.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn layer_norm(x: &[f32], gain: &[f32], bias: &[f32], out: &mut [f32]) {
    let (width, row, lane) = (gain.len(), global_idx().x / warp::SIZE, warp::lane());
    let input = &x[row * width..][..width];
    let mine = || input.iter().skip(lane).step_by(warp::SIZE);
    let mean = warp_sum(mine().sum::<f32>()) / width as f32;
    let variance = warp_sum(mine().map(|v| (v - mean) * (v - mean)).sum::<f32>()) / width as f32;
    let scale = 1.0 / (variance + 1e-5).sqrt();
    let output = &mut out[row * width..][..width];
    for k in (lane..width).step_by(warp::SIZE) {
        output[k] = (input[k] - mean) * scale * gain[k] + bias[k];
    }
}

// The mean output of a forest of decision trees.

#[repr(C, u32)]
pub enum Decision {
    Leaf(f32),
    Split {
        feature: u32,
        threshold: f32,
        below: u32,
    },
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn forest(
    nodes: &[Decision],
    roots: &[u32],
    samples: &[[f32; 16]],
    out: &mut [f32],
) {
    let i = global_idx().x;
    let Some(sample) = samples.get(i) else { return };
    let walk = |&root: &u32| {
        let mut at = root;
        loop {
            match nodes[at as usize] {
                Decision::Leaf(value) => break value,
                Decision::Split {
                    feature,
                    threshold,
                    below,
                } => at = below + u32::from(sample[feature as usize] > threshold),
            }
        }
    };
    out[i] = roots.iter().map(walk).sum::<f32>() / roots.len() as f32;
}

// The eight largest of each column, in order.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn top_eight(scores: &[f32], out: &mut [[f32; 8]]) {
    let (i, columns) = (global_idx().x, out.len());
    let mut best = [f32::MIN; 8];
    for &score in scores[i..].iter().step_by(columns) {
        let mut moving = score;
        for kept in &mut best {
            if moving > *kept {
                core::mem::swap(kept, &mut moving);
            }
        }
    }
    out[i] = best;
}
