//! Neuroscience, recommendation and chess.

use ptxforge::prelude::*;

// Hodgkin and Huxley's neurons, each under a steady current, by Euler's method.

/// How fast a gate opens and closes, for each millisecond.
struct Rates {
    opening: f32,
    closing: f32,
}

impl Rates {
    fn advance(&self, gate: &mut f32, step: f32) {
        *gate += step * (self.opening * (1.0 - *gate) - self.closing * *gate);
    }
}

/// `x / (exp(x) - 1)`, also at zero.
fn bernoulli(x: f32) -> f32 {
    if x.abs() < 1e-4 {
        1.0 - 0.5 * x
    } else {
        x / x.exp_m1()
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Channel {
    conductance: f32,
    reversal: f32,
}

impl Channel {
    fn current(&self, open: f32, voltage: f32) -> f32 {
        self.conductance * open * (voltage - self.reversal)
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Membrane {
    sodium: Channel,
    potassium: Channel,
    leak: Channel,
    capacitance: f32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Neuron {
    voltage: f32,
    m: f32,
    h: f32,
    n: f32,
}

impl Neuron {
    fn advance(&mut self, membrane: &Membrane, stimulus: f32, step: f32) {
        let v = self.voltage;
        let outward = membrane.sodium.current(self.m.powi(3) * self.h, v)
            + membrane.potassium.current(self.n.powi(4), v)
            + membrane.leak.current(1.0, v);
        let m = Rates {
            opening: bernoulli(-0.1 * (v + 40.0)),
            closing: 4.0 * (-(v + 65.0) / 18.0).exp(),
        };
        let h = Rates {
            opening: 0.07 * (-0.05 * (v + 65.0)).exp(),
            closing: 1.0 / (1.0 + (-0.1 * (v + 35.0)).exp()),
        };
        let n = Rates {
            opening: 0.1 * bernoulli(-0.1 * (v + 55.0)),
            closing: 0.125 * (-0.0125 * (v + 65.0)).exp(),
        };
        m.advance(&mut self.m, step);
        h.advance(&mut self.h, step);
        n.advance(&mut self.n, step);
        self.voltage += step * (stimulus - outward) / membrane.capacitance;
    }
}

#[kernel]
pub fn neurons(membrane: Membrane, step: f32, steps: u32, stimuli: &[f32], cells: Out<Neuron>) {
    if let Some((i, cell)) = cells.element() {
        let (mut neuron, stimulus) = (*cell, stimuli[i]);
        for _ in 0..steps {
            neuron.advance(&membrane, stimulus, step);
        }
        *cell = neuron;
    }
}

// The embeddings of each bag of items, pooled into one. A thread takes one feature.

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Pooling {
    Sum,
    Mean,
    Max,
}

#[kernel]
pub fn embedding_bags(
    table: &[f32],
    features: usize,
    items: &[u32],
    offsets: &[u32],
    pooling: Pooling,
    pooled: OutGrid<f32>,
) {
    let Some(((feature, bag), pooled)) = pooled.element() else {
        return;
    };
    let items = &items[offsets[bag] as usize..offsets[bag + 1] as usize];
    let values = items
        .iter()
        .map(|&item| table[item as usize * features + feature]);
    *pooled = match pooling {
        _ if items.is_empty() => 0.0,
        Pooling::Sum => values.sum(),
        Pooling::Mean => values.sum::<f32>() / items.len() as f32,
        Pooling::Max => values.fold(f32::NEG_INFINITY, f32::max),
    };
}

// The mobility term of a chess evaluation. Bit 0 of a board is a1, and bit 7 is h1.

const FILE_A: u64 = 0x0101_0101_0101_0101;
const FILE_H: u64 = FILE_A << 7;

#[derive(Clone, Copy)]
enum Direction {
    North,
    South,
    East,
    West,
    NorthEast,
    NorthWest,
    SouthEast,
    SouthWest,
}

use Direction::*;

impl Direction {
    fn shift(self, board: u64) -> u64 {
        match self {
            North => board << 8,
            South => board >> 8,
            East => (board & !FILE_H) << 1,
            West => (board & !FILE_A) >> 1,
            NorthEast => (board & !FILE_H) << 9,
            NorthWest => (board & !FILE_A) << 7,
            SouthEast => (board & !FILE_H) >> 7,
            SouthWest => (board & !FILE_A) >> 9,
        }
    }
}

fn slide(from: u64, empty: u64, directions: [Direction; 4]) -> u64 {
    let mut reached = 0;
    for direction in directions {
        let mut square = direction.shift(from);
        while square != 0 {
            reached |= square;
            square = direction.shift(square & empty);
        }
    }
    reached
}

#[derive(Clone, Copy)]
enum Piece {
    Knight,
    Bishop,
    Rook,
    Queen,
}

impl Piece {
    const ALL: [Self; 4] = [Self::Knight, Self::Bishop, Self::Rook, Self::Queen];

    fn attacks(self, from: u64, empty: u64) -> u64 {
        let straight = || slide(from, empty, [North, South, East, West]);
        let diagonal = || slide(from, empty, [NorthEast, NorthWest, SouthEast, SouthWest]);
        match self {
            Self::Knight => {
                let (east, west) = (East.shift(from), West.shift(from));
                let (near, far) = (east | west, East.shift(east) | West.shift(west));
                (near << 16) | (near >> 16) | (far << 8) | (far >> 8)
            }
            Self::Bishop => diagonal(),
            Self::Rook => straight(),
            Self::Queen => straight() | diagonal(),
        }
    }
}

/// Each square of a board, as a board.
fn squares(mut board: u64) -> impl Iterator<Item = u64> {
    core::iter::from_fn(move || {
        let lowest = board & board.wrapping_neg();
        board ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

#[repr(C)]
pub struct Army {
    pawns: u64,
    king: u64,
    pieces: [u64; 4],
}

impl Army {
    fn occupied(&self) -> u64 {
        self.pieces
            .iter()
            .fold(self.pawns | self.king, |all, board| all | board)
    }

    fn mobility(&self, empty: u64, guarded: u64, weights: &[i32; 4]) -> i32 {
        let open = !(self.occupied() | guarded);
        let mut score = 0;
        for piece in Piece::ALL {
            for from in squares(self.pieces[piece as usize]) {
                let moves = piece.attacks(from, empty) & open;
                score += weights[piece as usize] * moves.count_ones() as i32;
            }
        }
        score
    }
}

#[repr(C)]
pub struct Position {
    white: Army,
    black: Army,
}

#[kernel]
pub fn chess_mobility(positions: &[Position], weights: &[i32; 4], scores: Out<i32>) {
    let Some((i, score)) = scores.element() else {
        return;
    };
    let Position { white, black } = &positions[i];
    let empty = !(white.occupied() | black.occupied());
    let by_white = NorthEast.shift(white.pawns) | NorthWest.shift(white.pawns);
    let by_black = SouthEast.shift(black.pawns) | SouthWest.shift(black.pawns);
    *score = white.mobility(empty, by_black, weights) - black.mobility(empty, by_white, weights);
}
