//! Neural networks and vector search.

use crate::graphs::Graph;
use half::f16;
use ptxforge::prelude::*;

fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

fn softplus(x: f32) -> f32 {
    if x > 20.0 { x } else { x.exp().ln_1p() }
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Modes([f32; 16]);

#[repr(C)]
pub struct Selection {
    write: Modes,
    read: Modes,
}

#[repr(C)]
pub struct Activation {
    value: f32,
    step: f32,
    gate: f32,
}

/// One token of a selective state-space layer, for each channel of each sequence.
#[kernel]
pub fn state_space_step(
    rates: &[Modes],
    skips: &[f32],
    selections: &[Selection],
    inputs: &[Activation],
    states: Out<Modes>,
    outputs: Out<f32>,
) {
    let (Some((i, state)), Some((_, output))) = (states.element(), outputs.element()) else {
        return;
    };
    let (sequence, channel) = (i / rates.len(), i % rates.len());
    let input = &inputs[i];
    let Selection { write, read } = &selections[sequence];
    let step = softplus(input.step);
    for ((mode, rate), weight) in state.0.iter_mut().zip(&rates[channel].0).zip(&write.0) {
        *mode = *mode * (step * rate).exp() + step * input.value * weight;
    }
    let response: f32 = state
        .0
        .iter()
        .zip(&read.0)
        .map(|(mode, weight)| mode * weight)
        .sum();
    *output = (response + skips[channel] * input.value) * input.gate * sigmoid(input.gate);
}

/// What follows the matrix products of an LSTM layer, with activations in half precision.
#[kernel]
pub fn lstm_cell(gates: &[f16], biases: &[f32], cells: OutGrid<f32>, hidden: OutGrid<f16>) {
    let units = cells.width();
    let (Some(((unit, sample), cell)), Some((_, out))) = (cells.element(), hidden.element()) else {
        return;
    };
    let row = &gates[sample * 4 * units..(sample + 1) * 4 * units];
    let [input, forget, candidate, output] = core::array::from_fn(|gate| {
        let column = gate * units + unit;
        row[column].to_f32() + biases[column]
    });
    *cell = sigmoid(forget) * *cell + sigmoid(input) * candidate.tanh();
    *out = f16::from_f32(sigmoid(output) * cell.tanh());
}

const CENTROIDS: usize = 256;

/// Distances from queries to product-quantized vectors, by a table for each query.
#[kernel]
pub fn quantized_distances(codes: &[u8], tables: &[f32], subspaces: u32, distances: OutGrid<f32>) {
    let Some(((vector, query), distance)) = distances.element() else {
        return;
    };
    let subspaces = subspaces as usize;
    let code = &codes[vector * subspaces..(vector + 1) * subspaces];
    *distance = tables[query * subspaces * CENTROIDS..]
        .chunks_exact(CENTROIDS)
        .zip(code)
        .map(|(table, &centroid)| table[usize::from(centroid)])
        .sum();
}

/// A mean weighted by the softmax of scores that arrive one at a time.
struct SoftMean {
    peak: f32,
    weight: f32,
    total: f32,
}

impl SoftMean {
    fn new(score: f32, value: f32) -> Self {
        Self {
            peak: score,
            weight: 1.0,
            total: value,
        }
    }

    fn push(&mut self, score: f32, value: f32) {
        let peak = self.peak.max(score);
        let (old, new) = ((self.peak - peak).exp(), (score - peak).exp());
        self.weight = self.weight * old + new;
        self.total = self.total * old + value * new;
        self.peak = peak;
    }
}

#[repr(C)]
pub struct Logits {
    source: f32,
    target: f32,
}

/// A graph attention layer, in which each node attends to itself and its neighbours.
#[kernel]
pub fn graph_attention(
    offsets: &[u32],
    edges: &[u32],
    logits: &[Logits],
    features: &[f32],
    slope: f32,
    mixed: OutGrid<f32>,
) {
    let width = mixed.width();
    let Some(((feature, node), out)) = mixed.element() else {
        return;
    };
    let score = |other: usize| {
        let logit = logits[other].source + logits[node].target;
        if logit > 0.0 { logit } else { slope * logit }
    };
    let mut mean = SoftMean::new(score(node), features[node * width + feature]);
    for other in Graph::new(offsets, edges).neighbours(node) {
        mean.push(score(other), features[other * width + feature]);
    }
    *out = mean.total / mean.weight;
}
