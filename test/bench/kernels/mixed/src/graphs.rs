//! Communities in a network.

use crate::extent;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use ptxforge::prelude::*;

const WARPS: usize = 8;
const SLOT_BITS: u32 = 7;
const SLOTS: usize = 1 << SLOT_BITS;
/// Later neighbours have no vote, so that a table is never full.
const MOST_VOTERS: usize = 96;
/// No vertex has this label.
const VACANT: u32 = 0;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Tie {
    neighbour: u32,
    weight: u32,
}

/// A hash table of the weight that each label has gathered.
struct Poll<'a> {
    labels: &'a [AtomicU32; SLOTS],
    weights: &'a [AtomicU32; SLOTS],
}

impl Poll<'_> {
    fn vote(&self, label: u32, weight: u32) {
        let mut slot = (label.wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS)) as usize;
        while self.labels[slot]
            .compare_exchange(VACANT, label, Relaxed, Relaxed)
            .is_err_and(|other| other != label)
        {
            slot = (slot + 1) % SLOTS;
        }
        self.weights[slot].fetch_add(weight, Relaxed);
    }

    /// Of equal weights, the greater label wins; all lanes must make the call.
    fn winner(&self) -> Option<u32> {
        let entry = |slot: usize| {
            (
                self.weights[slot].load(Relaxed),
                self.labels[slot].load(Relaxed),
            )
        };
        let own = (warp::lane()..SLOTS)
            .step_by(warp::SIZE)
            .map(entry)
            .fold((0, VACANT), Ord::max);
        let (_, label) = warp::reduce(own, Ord::max);
        (label != VACANT).then_some(label)
    }
}

/// Gives the vertex of each warp the label that weighs most among its neighbours.
#[kernel]
pub fn label_propagation(ties: &[Tie], offsets: &[u32], labels: &[u32], adopted: OutGrid<u32>) {
    shared! { static TABLES: [[[AtomicU32; SLOTS]; 2]; WARPS]; }
    TABLES.zeroed(|tables| {
        let vertex = global_idx().y;
        let Some(&current) = labels.get(vertex) else {
            return;
        };
        let [keys, weights] = &tables[thread_idx().y];
        let poll = Poll {
            labels: keys,
            weights,
        };
        let voters = ties[extent(offsets, vertex)].iter().take(MOST_VOTERS);
        for tie in voters.skip(warp::lane()).step_by(warp::SIZE) {
            poll.vote(labels[tie.neighbour as usize], tie.weight);
        }
        warp::sync(warp::ALL);
        let winner = poll.winner();
        if let Some((_, label)) = adopted.element() {
            *label = winner.unwrap_or(current);
        }
    });
}
