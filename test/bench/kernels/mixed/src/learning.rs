//! Language, speech and object detection.

use crate::extent;
use core::cell::Cell;
use half::bf16;
use ptxforge::prelude::*;

const PACKED: usize = 8;

#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub struct Pack([bf16; PACKED]);

/// Takes the gradient of a SwiGLU activation back to its gates and its values.
#[kernel]
pub fn swiglu_backward(
    gates: &[Pack],
    values: &[Pack],
    gradients: &[Pack],
    gate_gradients: Out<Pack>,
    value_gradients: Out<Pack>,
) {
    let (Some((i, gate_gradient)), Some((_, value_gradient))) =
        (gate_gradients.element(), value_gradients.element())
    else {
        return;
    };
    let inputs = [gates[i], values[i], gradients[i]];
    let (mut to_gate, mut to_value) = (Pack::default(), Pack::default());
    for k in 0..PACKED {
        let [gate, value, gradient] = inputs.map(|pack| pack.0[k].to_f32());
        let sigmoid = 1.0 / (1.0 + (-gate).exp());
        let slope = sigmoid * (1.0 + gate * (1.0 - sigmoid));
        to_gate.0[k] = bf16::from_f32(gradient * value * slope);
        to_value.0[k] = bf16::from_f32(gradient * gate * sigmoid);
    }
    *gate_gradient = to_gate;
    *value_gradient = to_value;
}

/// A block has a thread for each label, and for each blank around the labels.
const MOST_STATES: usize = 256;
const BLANK: usize = 0;
const IMPOSSIBLE: f32 = f32::NEG_INFINITY;

fn log_sum<const N: usize>(terms: [f32; N]) -> f32 {
    let top = terms.into_iter().fold(IMPOSSIBLE, f32::max);
    if top == IMPOSSIBLE {
        return IMPOSSIBLE;
    }
    let total: f32 = terms.iter().map(|term| (term - top).exp()).sum();
    top + total.ln()
}

/// Finds the connectionist temporal classification loss of an utterance in each block.
#[kernel]
pub fn ctc_loss(
    log_chances: &[f32],
    frame_offsets: &[u32],
    alphabet: usize,
    labels: &[u16],
    label_offsets: &[u32],
    losses: OutGrid<f32>,
) {
    shared! { unsafe static ref PATHS: [[Cell<f32>; MOST_STATES]; 2]; }
    let (utterance, state) = (block_idx().y, thread_idx().x);
    let transcript = &labels[extent(label_offsets, utterance)];
    let states = 2 * transcript.len() + 1;
    let (symbol, may_skip) = match transcript.get(state / 2) {
        Some(&label) if state % 2 == 1 => {
            let differs = state > 1 && transcript[state / 2 - 1] != label;
            (usize::from(label), differs)
        }
        _ => (BLANK, false),
    };

    let [mut before, mut after] = PATHS.each_ref();
    before[state].set(if state == 0 { 0.0 } else { IMPOSSIBLE });
    sync_block();
    for frame in extent(frame_offsets, utterance) {
        if state < states {
            let back = |steps: usize| before[state - steps].get();
            let advance = if state > 0 { back(1) } else { IMPOSSIBLE };
            let skip = if may_skip { back(2) } else { IMPOSSIBLE };
            let emission = log_chances[frame * alphabet + symbol];
            after[state].set(log_sum([back(0), advance, skip]) + emission);
        }
        sync_block();
        (before, after) = (after, before);
    }

    if let Some((_, loss)) = losses.element() {
        let on_label = states
            .checked_sub(2)
            .map_or(IMPOSSIBLE, |last| before[last].get());
        *loss = -log_sum([before[states - 1].get(), on_label]);
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pooling {
    channels: u32,
    height: u32,
    width: u32,
    /// Along each side of a region.
    bins: u32,
    cells_per_pixel: f32,
}

#[repr(C)]
pub struct Region {
    image: u32,
    left: f32,
    top: f32,
    right: f32,
    bottom: f32,
}

/// One bin of a region, along one axis.
struct Bin {
    start: f32,
    size: f32,
    samples: u32,
}

impl Bin {
    fn new(pooling: &Pooling, from: f32, to: f32, index: u32) -> Self {
        let size = (to - from) * pooling.cells_per_pixel / pooling.bins as f32;
        Self {
            start: from * pooling.cells_per_pixel - 0.5 + index as f32 * size,
            size,
            samples: (size.ceil() as u32).max(1),
        }
    }

    /// The two cells around sample `k` and the second's share, if it is on the map.
    fn cells(&self, k: u32, side: u32) -> Option<(u32, u32, f32)> {
        let place = self.start + (k as f32 + 0.5) * self.size / self.samples as f32;
        if place < -1.0 || place > side as f32 {
            return None;
        }
        let place = place.max(0.0).min((side - 1) as f32);
        let low = place as u32;
        Some((low, (low + 1).min(side - 1), place - low as f32))
    }
}

/// Pools each region of a feature map into a square of bins, from bilinear samples.
#[kernel]
pub fn roi_align(pooling: Pooling, features: &[f32], regions: &[Region], pooled: Out<f32>) {
    let Some((i, mean)) = pooled.element() else {
        return;
    };
    let Pooling {
        channels,
        height,
        width,
        bins,
        ..
    } = pooling;
    let (i, area) = (i as u32, (height * width) as usize);
    let square = i / bins / bins;
    let region = &regions[(square / channels) as usize];
    let map = &features[(region.image * channels + square % channels) as usize * area..][..area];
    let at = |x: u32, y: u32| map[(y * width + x) as usize];
    let across = Bin::new(&pooling, region.left, region.right, i % bins);
    let down = Bin::new(&pooling, region.top, region.bottom, i / bins % bins);
    let mut total = 0.0;
    for (y0, y1, v) in (0..down.samples).filter_map(|k| down.cells(k, height)) {
        for (x0, x1, u) in (0..across.samples).filter_map(|k| across.cells(k, width)) {
            let upper = (1.0 - u) * at(x0, y0) + u * at(x1, y0);
            let lower = (1.0 - u) * at(x0, y1) + u * at(x1, y1);
            total += (1.0 - v) * upper + v * lower;
        }
    }
    *mean = total / (across.samples * down.samples) as f32;
}
