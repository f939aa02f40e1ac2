//! Training and inference.

use half::f16;
use ptxforge::thread::{block_idx, global_idx, sync_block, thread_idx};
use ptxforge::{Float, shared, warp};

// A step of the AdamW optimizer.

#[repr(C)]
pub struct Adam {
    rate: f32,
    beta1: f32,
    beta2: f32,
    epsilon: f32,
    decay: f32,
    /// One less each beta to the power of the step.
    correction1: f32,
    correction2: f32,
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn adamw(
    adam: Adam,
    gradients: &[f32],
    means: &mut [f32],
    variances: &mut [f32],
    weights: &mut [f32],
) {
    let i = global_idx().x;
    let Some(&gradient) = gradients.get(i) else {
        return;
    };
    let mean = adam.beta1 * means[i] + (1.0 - adam.beta1) * gradient;
    let variance = adam.beta2 * variances[i] + (1.0 - adam.beta2) * gradient * gradient;
    means[i] = mean;
    variances[i] = variance;
    let step = mean / adam.correction1 / ((variance / adam.correction2).sqrt() + adam.epsilon);
    weights[i] -= adam.rate * (step + adam.decay * weights[i]);
}

// A matrix of 4-bit weights times a vector: a warp for each row, half of it for each group.

#[repr(C)]
pub struct Group {
    scale: f16,
    /// Weight `k` in the low half of byte `k`, and weight `k + 16` in the high half.
    packed: [u8; 16],
}

impl Group {
    fn weights(&self, byte: usize) -> (f32, f32) {
        let (scale, both) = (self.scale.to_f32(), self.packed[byte]);
        let weight = |nibble: u8| (i32::from(nibble) - 8) as f32 * scale;
        (weight(both & 15), weight(both >> 4))
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn four_bit_matvec(matrix: &[Group], x: &[[f32; 32]], y: &mut [f32]) {
    let (row, lane) = (global_idx().x / warp::SIZE, warp::lane());
    if row >= y.len() {
        return;
    }
    let (groups, byte) = (&matrix[row * x.len()..][..x.len()], lane % 16);
    let mut sum: f32 = groups
        .iter()
        .zip(x)
        .skip(lane / 16)
        .step_by(2)
        .map(|(group, inputs)| {
            let (low, high) = group.weights(byte);
            low * inputs[byte] + high * inputs[byte + 16]
        })
        .sum();
    for delta in [16, 8, 4, 2, 1] {
        sum += warp::shuffle_down(warp::ALL, sum, delta);
    }
    if lane == 0 {
        y[row] = sum;
    }
}

// For non-maximum suppression, a mask of the later boxes that each box overlaps.

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Rectangle {
    left: f32,
    top: f32,
    right: f32,
    bottom: f32,
}

impl Rectangle {
    fn area(&self) -> f32 {
        (self.right - self.left) * (self.bottom - self.top)
    }

    fn intersection_over_union(&self, other: &Self) -> f32 {
        let width = self.right.min(other.right) - self.left.max(other.left);
        let height = self.bottom.min(other.bottom) - self.top.max(other.top);
        let common = width.max(0.0) * height.max(0.0);
        common / (self.area() + other.area() - common)
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn suppression(boxes: &[Rectangle], threshold: f32, masks: &mut [u64]) {
    const TILE: usize = 64;
    shared! { unsafe static OTHERS: [Rectangle; TILE]; }
    let (row, column, t) = (block_idx().y, block_idx().x, thread_idx().x);
    if row > column {
        return;
    }
    let count = (boxes.len() - column * TILE).min(TILE);
    if t < count {
        OTHERS[t].set(boxes[column * TILE + t]);
    }
    sync_block();
    let i = row * TILE + t;
    let Some(mine) = boxes.get(i) else { return };
    let first = if row == column { t + 1 } else { 0 };
    masks[i * boxes.len().div_ceil(TILE) + column] = (first..count)
        .filter(|&k| mine.intersection_over_union(&OTHERS[k].get()) > threshold)
        .fold(0, |mask, k| mask | (1 << k));
}
