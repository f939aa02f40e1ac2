//! Ciphers, text and sequences of symbols.

use crate::extent;
use core::array;
use ptxforge::prelude::*;

// The ChaCha20 stream cipher. A thread takes a block of 64 bytes.

type Words = [u32; 16];

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Stream {
    key: [u32; 8],
    counter: u32,
    nonce: [u32; 3],
}

fn quarter_round(state: &mut Words, [a, b, c, d]: [usize; 4]) {
    state[a] = state[a].wrapping_add(state[b]);
    state[d] = (state[d] ^ state[a]).rotate_left(16);
    state[c] = state[c].wrapping_add(state[d]);
    state[b] = (state[b] ^ state[c]).rotate_left(12);
    state[a] = state[a].wrapping_add(state[b]);
    state[d] = (state[d] ^ state[a]).rotate_left(8);
    state[c] = state[c].wrapping_add(state[d]);
    state[b] = (state[b] ^ state[c]).rotate_left(7);
}

impl Stream {
    fn block(&self, index: u32) -> Words {
        let mut start = [0; 16];
        start[..4].copy_from_slice(&[0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574]);
        start[4..12].copy_from_slice(&self.key);
        start[12] = self.counter.wrapping_add(index);
        start[13..].copy_from_slice(&self.nonce);
        let mut state = start;
        for _ in 0..10 {
            for k in 0..4 {
                quarter_round(&mut state, [k, 4 + k, 8 + k, 12 + k]);
            }
            for k in 0..4 {
                quarter_round(
                    &mut state,
                    [k, 4 + (k + 1) % 4, 8 + (k + 2) % 4, 12 + (k + 3) % 4],
                );
            }
        }
        array::from_fn(|k| state[k].wrapping_add(start[k]))
    }
}

#[kernel]
pub fn chacha20(stream: Stream, plain: &[Words], sealed: Out<Words>) {
    if let Some((i, sealed)) = sealed.element() {
        for ((sealed, plain), key) in sealed.iter_mut().zip(&plain[i]).zip(stream.block(i as u32)) {
            *sealed = plain ^ key;
        }
    }
}

// How many cells of a terminal each string of UTF-16 takes, or -1 if it is malformed.

/// Characters that do not take one cell. The spans are in order.
#[repr(C)]
pub struct Span {
    first: u32,
    last: u32,
    cells: u32,
}

fn cells(spans: &[Span], character: char) -> u32 {
    if character.is_ascii() {
        return u32::from(!character.is_ascii_control());
    }
    let code = u32::from(character);
    spans
        .get(spans.partition_point(|span| span.last < code))
        .filter(|span| span.first <= code)
        .map_or(1, |span| span.cells)
}

#[kernel]
pub fn text_width(spans: &[Span], text: &[u16], offsets: &[u32], widths: Out<i32>) {
    if let Some((i, width)) = widths.element() {
        let total: Result<u32, _> = char::decode_utf16(text[extent(offsets, i)].iter().copied())
            .map(|decoded| decoded.map(|character| cells(spans, character)))
            .sum();
        *width = total.map_or(-1, |total| total as i32);
    }
}

// The score of each sequence's likeliest path through a hidden Markov model. A warp takes
// a sequence, and a lane a state.

const STATES: usize = 32;
const SYMBOLS: usize = 64;

/// Logarithms of probabilities.
#[repr(C)]
pub struct Model {
    initial: [f32; STATES],
    /// From the first index to the second.
    transitions: [[f32; STATES]; STATES],
    emissions: [[f32; STATES]; SYMBOLS],
}

#[kernel]
pub fn viterbi(model: &Model, symbols: &[u8], offsets: &[u32], scores: OutGrid<f32>) {
    let (state, sequence) = (warp::lane(), global_idx().y);
    if sequence >= scores.rows() {
        return;
    }
    let arrivals: [f32; STATES] = array::from_fn(|from| model.transitions[from][state]);
    let mut score = model.initial[state];
    for &symbol in &symbols[extent(offsets, sequence)] {
        let best = (0..)
            .zip(&arrivals)
            .map(|(from, arrival)| warp::shuffle(warp::ALL, score, from) + arrival)
            .fold(f32::NEG_INFINITY, f32::max);
        score = best + model.emissions[usize::from(symbol)][state];
    }
    let best = warp::max(score);
    if let Some((_, score)) = scores.element() {
        *score = best;
    }
}
