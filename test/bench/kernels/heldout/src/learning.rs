//! Language models, vision and recommendation.

use crate::extent;
use core::array;
use half::f16;
use nalgebra::{SMatrix, SVector};
use ptxforge::prelude::*;

// Rotary position embedding of a transformer's queries and keys. The keys and values go
// into a paged cache. A block takes a token, and each of its rows some of the heads.

const PAIRS: usize = 64;

#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Pair([f16; 2]);

impl Pair {
    fn turned(self, sin: f32, cos: f32) -> Self {
        let [x, y] = self.0.map(f16::to_f32);
        Self([x * cos - y * sin, x * sin + y * cos].map(f16::from_f32))
    }
}

pub type Head = [Pair; PAIRS];

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Token {
    position: u32,
    slot: u32,
}

/// A token has the heads of its queries, then those of its keys, then as many of values.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn rotary(
    projected: &[Head],
    tokens: &[Token],
    frequencies: &[f32],
    query_heads: usize,
    key_heads: usize,
    queries: &mut [Head],
    cache: &mut [Head],
) {
    let (i, pair) = (block_idx().x, thread_idx().x);
    let token = tokens[i];
    let (sin, cos) = (token.position as f32 * frequencies[pair]).sin_cos();
    let heads = query_heads + 2 * key_heads;
    let page = token.slot as usize * 2 * key_heads;
    for head in (thread_idx().y..heads).step_by(block_dim().y) {
        let value = projected[i * heads + head][pair];
        match head.checked_sub(query_heads) {
            None => queries[i * query_heads + head][pair] = value.turned(sin, cos),
            Some(k) if k < key_heads => cache[page + k][pair] = value.turned(sin, cos),
            Some(k) => cache[page + k][pair] = value,
        }
    }
}

// The selective scan of a state-space model. A thread takes one channel of one sequence.

const STATES: usize = 16;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Channel {
    rates: [f32; STATES],
    bias: f32,
    skip: f32,
}

/// How one token writes and reads the states of all channels.
#[repr(C, align(16))]
pub struct Selection {
    write: [f32; STATES],
    read: [f32; STATES],
}

fn softplus(x: f32) -> f32 {
    if x > 20.0 { x } else { x.exp().ln_1p() }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn selective_scan(
    channels: &[Channel],
    selections: &[Selection],
    inputs: &[f32],
    intervals: &[f32],
    length: usize,
    outputs: &mut [f32],
) {
    let (c, first) = (global_idx().x, block_idx().y * length);
    let Some(&channel) = channels.get(c) else {
        return;
    };
    let mut states = [0.0; STATES];
    for (t, selection) in selections[first..first + length].iter().enumerate() {
        let at = (first + t) * channels.len() + c;
        let (input, interval) = (inputs[at], softplus(intervals[at] + channel.bias));
        for ((state, rate), write) in states.iter_mut().zip(channel.rates).zip(selection.write) {
            *state = *state * (interval * rate).exp() + interval * input * write;
        }
        let read: f32 = states.iter().zip(&selection.read).map(|(a, b)| a * b).sum();
        outputs[at] = read + channel.skip * input;
    }
}

// A depthwise convolution of 3 by 3 in 8 bits, with a scale for each channel and a
// rectifier. A thread takes four channels of a pixel.

#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Quad([i8; 4]);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Layer {
    height: u32,
    width: u32,
    quads: u32,
    input_zero: i32,
    output_zero: i32,
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Scale {
    bias: i32,
    multiplier: i32,
    shift: u32,
    ceiling: i32,
}

impl Scale {
    fn requantize(self, sum: i32, zero: i32) -> i8 {
        let product = i64::from(sum + self.bias) * i64::from(self.multiplier);
        let rounded = (product + (1 << (self.shift - 1))) >> self.shift;
        (rounded as i32 + zero).max(zero).min(self.ceiling) as i8
    }
}

#[kernel]
pub fn depthwise(
    layer: Layer,
    input: &[Quad],
    weights: &[Quad],
    scales: &[[Scale; 4]],
    output: Out<Quad>,
) {
    let Some((i, output)) = output.element() else {
        return;
    };
    let Layer {
        height,
        width,
        quads,
        ..
    } = layer;
    let (pixel, quad) = (i as u32 / quads, i as u32 % quads);
    let (x, y, image) = (
        pixel % width,
        pixel / width % height,
        pixel / width / height,
    );
    let mut sums = [0; 4];
    for ky in 0..3 {
        for kx in 0..3 {
            let (row, column) = ((y + ky).wrapping_sub(1), (x + kx).wrapping_sub(1));
            if row >= height || column >= width {
                continue;
            }
            let values = input[(((image * height + row) * width + column) * quads + quad) as usize];
            let taps = weights[((ky * 3 + kx) * quads + quad) as usize];
            for ((sum, value), tap) in sums.iter_mut().zip(values.0).zip(taps.0) {
                *sum += (i32::from(value) - layer.input_zero) * i32::from(tap);
            }
        }
    }
    let scales = &scales[quad as usize];
    *output = Quad(array::from_fn(|c| {
        scales[c].requantize(sums[c], layer.output_zero)
    }));
}

// Half a round of alternating least squares: each user's tastes, from the items rated.

const RANK: usize = 8;

pub type Factors = SVector<f32, RANK>;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Rating {
    item: u32,
    stars: f32,
}

#[kernel]
pub fn user_factors(
    items: &[Factors],
    ratings: &[Rating],
    offsets: &[u32],
    penalty: f32,
    users: Out<Factors>,
) {
    let Some((i, user)) = users.element() else {
        return;
    };
    let rated = &ratings[extent(offsets, i)];
    let mut gram = SMatrix::<f32, RANK, RANK>::from_diagonal_element(penalty * rated.len() as f32);
    let mut target = Factors::zeros();
    for rating in rated {
        let item = items[rating.item as usize];
        gram += item * item.transpose();
        target += item * rating.stars;
    }
    *user = gram
        .cholesky()
        .map_or_else(Factors::zeros, |factored| factored.solve(&target));
}
