//! Rounds of algorithms on graphs.

use core::sync::atomic::Ordering::Relaxed;
use ptxforge::atomic::AtomicF32;
use ptxforge::prelude::*;

/// Compressed sparse rows.
pub(crate) struct Graph<'a> {
    offsets: &'a [u32],
    edges: &'a [u32],
}

impl<'a> Graph<'a> {
    pub(crate) fn new(offsets: &'a [u32], edges: &'a [u32]) -> Self {
        Self { offsets, edges }
    }

    pub(crate) fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> + use<'a> {
        let (start, end) = (self.offsets[node], self.offsets[node + 1]);
        self.edges[start as usize..end as usize]
            .iter()
            .map(|&other| other as usize)
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Page {
    rank: f32,
    links: u32,
}

/// A round of PageRank over incoming links, which also sums how far the ranks moved.
#[kernel]
pub fn page_rank(
    offsets: &[u32],
    edges: &[u32],
    pages: &[Page],
    damping: f32,
    ranks: Out<f32>,
    residual: &[AtomicF32],
) {
    let graph = Graph::new(offsets, edges);
    let teleport = (1.0 - damping) / pages.len() as f32;
    let mut moved = 0.0;
    for (page, rank) in ranks {
        let inflow: f32 = graph
            .neighbours(page)
            .map(|source| pages[source])
            .map(|source| source.rank / source.links as f32)
            .sum();
        *rank = teleport + damping * inflow;
        moved += (*rank - pages[page].rank).abs();
    }
    let moved = block::sum(moved);
    if thread_idx().x == 0 {
        residual[0].fetch_add(moved, Relaxed);
    }
}

const UNCOLOURED: u8 = u8::MAX;

/// A permutation of the nodes, so that no two tie.
fn priority(node: usize, seed: u32) -> u32 {
    let mixed = (node as u32 ^ seed).wrapping_mul(0x9e37_79b1);
    (mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b)
}

/// A round of Jones-Plassmann colouring, for degrees below 64.
#[kernel]
pub fn colour_graph(offsets: &[u32], edges: &[u32], colours: &[u8], seed: u32, next: Out<u8>) {
    let Some((node, out)) = next.element() else {
        return;
    };
    *out = match colours[node] {
        UNCOLOURED => {
            let own = priority(node, seed);
            Graph::new(offsets, edges)
                .neighbours(node)
                .try_fold(0_u64, |taken, other| match colours[other] {
                    UNCOLOURED if priority(other, seed) > own => None,
                    UNCOLOURED => Some(taken),
                    colour => Some(taken | (1 << colour)),
                })
                .map_or(UNCOLOURED, |taken| taken.trailing_ones() as u8)
        }
        colour => colour,
    };
}
