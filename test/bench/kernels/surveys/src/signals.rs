//! Radar, sequences, sound and edges.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use ptxforge::prelude::*;

// Cell-averaging detection in a range-Doppler map. Range is clamped, and Doppler wraps.

const TILE_WIDTH: usize = 32;
const TILE_HEIGHT: usize = 8;
const REACH: usize = 4;
const GUARD: usize = 1;
const SPAN: usize = TILE_WIDTH + 2 * REACH;
const CELLS: usize = SPAN * (TILE_HEIGHT + 2 * REACH);
const TRAINING: usize = (2 * REACH + 1).pow(2) - (2 * GUARD + 1).pow(2);

#[kernel]
pub fn radar_cfar(power: &[f32], factor: f32, detections: OutGrid<u8>) {
    shared! { unsafe static TILE: [f32; CELLS]; }
    let (ranges, dopplers) = (detections.width() as i32, detections.rows() as i32);
    let left = (block_idx().x * TILE_WIDTH) as i32 - REACH as i32;
    let top = (block_idx().y * TILE_HEIGHT) as i32 - REACH as i32;
    let (tx, ty) = (thread_idx().x, thread_idx().y);
    for k in (ty * TILE_WIDTH + tx..CELLS).step_by(TILE_WIDTH * TILE_HEIGHT) {
        let range = (left + (k % SPAN) as i32).clamp(0, ranges - 1);
        let doppler = (top + (k / SPAN) as i32).rem_euclid(dopplers);
        TILE[k].set(power[(doppler * ranges + range) as usize]);
    }
    sync_block();
    let Some((_, detection)) = detections.element() else {
        return;
    };
    let cell = |dx: usize, dy: usize| TILE[(ty + dy) * SPAN + tx + dx].get();
    let mut noise = 0.0;
    for dy in 0..=2 * REACH {
        for dx in 0..=2 * REACH {
            if dx.abs_diff(REACH) > GUARD || dy.abs_diff(REACH) > GUARD {
                noise += cell(dx, dy);
            }
        }
    }
    *detection = u8::from(cell(REACH, REACH) * TRAINING as f32 > factor * noise);
}

// The best score of each final state of a hidden Markov model. A warp takes a sequence,
// and a lane a state.

const STATES: usize = 32;

#[repr(C)]
pub struct Model {
    initial: [i32; STATES],
    transitions: [[i32; STATES]; STATES],
    emissions: [[i32; STATES]; 20],
}

#[kernel]
pub fn viterbi(model: &Model, residues: &[u8], offsets: &[u32], scores: OutGrid<i32>) {
    let Some(((state, sequence), out)) = scores.element() else {
        return;
    };
    let incoming: [i32; STATES] = core::array::from_fn(|from| model.transitions[from][state]);
    let mut score = model.initial[state];
    for &residue in &residues[offsets[sequence] as usize..offsets[sequence + 1] as usize] {
        let best = incoming
            .iter()
            .enumerate()
            .map(|(from, step)| warp::shuffle(warp::ALL, score, from as u32) + step)
            .fold(i32::MIN, i32::max);
        score = best + model.emissions[usize::from(residue)][state];
    }
    *out = score;
}

// IMA ADPCM. A thread decodes a packet: a header of four bytes, then two samples a byte.

static STEPS: [i32; 89] = [
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66,
    73, 80, 88, 97, 107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449,
    494, 544, 598, 658, 724, 796, 876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272,
    2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493,
    10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
];
static INDEX_CHANGES: [i32; 8] = [-1, -1, -1, -1, 2, 4, 6, 8];

struct Decoder {
    sample: i32,
    index: i32,
}

impl Decoder {
    fn next(&mut self, nibble: u8) -> i16 {
        let magnitude = nibble & 7;
        let change = (2 * i32::from(magnitude) + 1) * STEPS[self.index as usize] >> 3;
        self.sample += if nibble & 8 == 0 { change } else { -change };
        self.sample = self.sample.clamp(i16::MIN.into(), i16::MAX.into());
        self.index = (self.index + INDEX_CHANGES[usize::from(magnitude)]).clamp(0, 88);
        self.sample as i16
    }
}

#[kernel]
pub fn adpcm_decode(stream: &[u8], packet_size: usize, sound: OutRows<i16>) {
    let Some((packet, samples)) = sound.row() else {
        return;
    };
    let (header, body) = stream[packet * packet_size..][..packet_size].split_at(4);
    let mut decoder = Decoder {
        sample: i16::from_le_bytes([header[0], header[1]]).into(),
        index: header[2].min(88).into(),
    };
    for (pair, byte) in samples.chunks_exact_mut(2).zip(body) {
        pair[0] = decoder.next(byte & 15);
        pair[1] = decoder.next(byte >> 4);
    }
}

// Hough's transform for lines, in fixed point. A block counts the votes of one angle.

const DISTANCES: usize = 1536;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Edge {
    x: i16,
    y: i16,
}

#[kernel]
pub fn hough_lines(edges: &[Edge], normals: &[[i32; 2]], votes: OutGrid<u32>) {
    shared! { static BINS: [AtomicU32; DISTANCES]; }
    let [cos, sin] = normals[block_idx().y];
    BINS.zeroed(|bins| {
        for edge in edges.iter().skip(thread_idx().x).step_by(block_dim().x) {
            let distance = (i32::from(edge.x) * cos + i32::from(edge.y) * sin + (1 << 13)) >> 14;
            if let Some(bin) = bins.get((distance + DISTANCES as i32 / 2) as usize) {
                bin.fetch_add(1, Relaxed);
            }
        }
        sync_block();
        for ((distance, _), count) in votes {
            *count = bins[distance].load(Relaxed);
        }
    });
}
