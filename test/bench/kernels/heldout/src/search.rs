//! Neighbours, tours and routes.

use crate::extent;
use core::cell::Cell;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use ptxforge::memory::Vector;
use ptxforge::prelude::*;

// The nearest vector to a query in one list of a product-quantized index. A block takes a
// probe: it tabulates the distances to all codewords, and then scans the list.

const PARTS: usize = 16;
const CODEWORDS: usize = 256;

pub type Part = Vector<f32, 4>;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Code([u8; PARTS]);

#[repr(C)]
pub struct Probe {
    /// The query, less the centre of the list.
    residual: [Part; PARTS],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Neighbour {
    distance: f32,
    index: u32,
}

#[kernel]
pub fn product_codes(
    codebooks: &[[Part; CODEWORDS]; PARTS],
    codes: &[Code],
    offsets: &[u32],
    probes: &[Probe],
    lists: &[u32],
    neighbours: OutGrid<Neighbour>,
) {
    shared! { unsafe static ref TABLES: [[Cell<f32>; CODEWORDS]; PARTS]; }
    let probe = block_idx().y;
    for ((table, codebook), part) in TABLES.iter().zip(codebooks).zip(&probes[probe].residual) {
        for word in block::stride(CODEWORDS) {
            let squares = part
                .iter()
                .zip(codebook[word])
                .map(|(a, b)| (a - b) * (a - b));
            table[word].set(squares.sum());
        }
    }
    sync_block();
    let list = extent(offsets, lists[probe] as usize);
    let mut best = (f32::INFINITY, u32::MAX);
    for index in block::stride(list.len()).map(|k| list.start + k) {
        let distance: f32 = TABLES
            .iter()
            .zip(codes[index].0)
            .map(|(table, word)| table[usize::from(word)].get())
            .sum();
        if distance < best.0 {
            best = (distance, index as u32);
        }
    }
    let (distance, index) = block::reduce(best, |a, b| if b < a { b } else { a });
    if let Some((_, neighbour)) = neighbours.element() {
        *neighbour = Neighbour { distance, index };
    }
}

// The reversal of a stretch that shortens each travelling salesman's tour the most. A block
// takes a tour, a warp the stretch's start, and a lane its end.

const MOST_STOPS: usize = 512;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Town {
    x: f32,
    y: f32,
}

impl Town {
    /// To the nearest whole number.
    fn distance(self, other: Self) -> i32 {
        let (dx, dy) = (self.x - other.x, self.y - other.y);
        ((dx * dx + dy * dy).sqrt() + 0.5) as i32
    }
}

/// Replaces the legs that leave two stops. All is zero if no reversal helps.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Reversal {
    change: i32,
    first: u16,
    second: u16,
}

#[kernel]
pub fn two_opt(towns: &[Town], tours: &[u16], stops: usize, reversals: OutGrid<Reversal>) {
    shared! { unsafe static ROUTE: [Town; MOST_STOPS + 1]; }
    let tour = &tours[block_idx().y * stops..][..stops];
    let route = &ROUTE[..=stops];
    for k in block::stride(route.len()) {
        let town = tour.get(k).unwrap_or(&tour[0]);
        route[k].set(towns[usize::from(*town)]);
    }
    sync_block();
    let mut best = (0, 0);
    for first in (thread_idx().x / 32..stops).step_by(block_dim().x / 32) {
        let (a, b) = (route[first].get(), route[first + 1].get());
        let leg = a.distance(b);
        for second in (first + 2 + warp::lane()..stops).step_by(32) {
            let (c, d) = (route[second].get(), route[second + 1].get());
            let change = a.distance(c) + b.distance(d) - leg - c.distance(d);
            if change < best.0 {
                best = (change, (first << 16 | second) as u32);
            }
        }
    }
    let (change, both) = block::reduce(best, Ord::min);
    if let Some((_, reversal)) = reversals.element() {
        *reversal = Reversal {
            change,
            first: (both >> 16) as u16,
            second: both as u16,
        };
    }
}

// A round of Bellman and Ford's search for shortest paths. The edges that leave the
// frontier are relaxed, and the vertices that come nearer are marked for the next.

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Edge {
    target: u32,
    length: u32,
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn shortest_paths(
    edges: &[Edge],
    offsets: &[u32],
    frontier: &[u32],
    distances: &[u32],
    improved: &[AtomicU32],
    marks: &[AtomicU32],
) {
    let Some(&vertex) = frontier.get(global_idx().x) else {
        return;
    };
    let so_far = distances[vertex as usize];
    for edge in &edges[extent(offsets, vertex as usize)] {
        let (target, distance) = (edge.target as usize, so_far + edge.length);
        if distance < distances[target] {
            improved[target].fetch_min(distance, Relaxed);
            marks[target / 32].fetch_or(1 << (target % 32), Relaxed);
        }
    }
}
