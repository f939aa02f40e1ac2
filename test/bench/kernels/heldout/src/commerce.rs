//! Freight and insurance.

use crate::extent;
use core::mem;
use ptxforge::prelude::*;

// The most valuable load for each lorry, by dynamic programming. A block takes a lorry,
// and its threads share the weights.

/// Every capacity is less.
const WEIGHTS: usize = 1024;

#[repr(C)]
pub struct Freight {
    weight: u32,
    value: u32,
}

#[kernel]
pub fn knapsack(freight: &[Freight], offsets: &[u32], capacities: &[u32], values: OutGrid<u32>) {
    shared! {
        unsafe static EVEN: [u32; WEIGHTS];
        unsafe static ODD: [u32; WEIGHTS];
    }
    let lorry = block_idx().y;
    let capacity = capacities[lorry] as usize;
    let (mut best, mut next) = (&EVEN[..=capacity], &ODD[..=capacity]);
    for room in block::stride(best.len()) {
        best[room].set(0);
    }
    sync_block();
    for item in &freight[extent(offsets, lorry)] {
        for room in block::stride(best.len()) {
            let taken = room
                .checked_sub(item.weight as usize)
                .map_or(0, |rest| best[rest].get() + item.value);
            next[room].set(best[room].get().max(taken));
        }
        mem::swap(&mut best, &mut next);
        sync_block();
    }
    if let Some((_, value)) = values.element() {
        *value = best[capacity].get();
    }
}

// What an insurer keeps of each simulated year's catastrophes, after its treaties.

#[repr(C, u32)]
pub enum Cover {
    QuotaShare { share: f64 },
    ExcessOfLoss { retention: f64, limit: f64 },
    Franchise { threshold: f64, payout: f64 },
}

impl Cover {
    fn recovery(&self, loss: f64) -> f64 {
        match *self {
            Self::QuotaShare { share } => share * loss,
            Self::ExcessOfLoss { retention, limit } => (loss - retention).max(0.0).min(limit),
            Self::Franchise { threshold, payout } if loss >= threshold => payout.min(loss),
            Self::Franchise { .. } => 0.0,
        }
    }
}

#[repr(C)]
pub struct Treaty {
    cover: Cover,
    /// A bit for each that it covers.
    perils: u32,
    regions: u32,
}

#[repr(C)]
pub struct Catastrophe {
    exposure: f64,
    peril: u32,
    region: u32,
}

impl Treaty {
    fn applies(&self, to: &Catastrophe) -> bool {
        self.perils & (1 << to.peril) != 0 && self.regions & (1 << to.region) != 0
    }
}

#[repr(C)]
pub struct Occurrence {
    catastrophe: u32,
    damage: f32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Year {
    gross: f64,
    net: f64,
    worst: f64,
}

#[kernel]
pub fn reinsurance(
    catalogue: &[Catastrophe],
    treaties: &[Treaty],
    occurrences: &[Occurrence],
    offsets: &[u32],
    years: Out<Year>,
) {
    let Some((i, year)) = years.element() else {
        return;
    };
    let mut totals = Year::default();
    for occurrence in &occurrences[extent(offsets, i)] {
        let catastrophe = &catalogue[occurrence.catastrophe as usize];
        let gross = catastrophe.exposure * f64::from(occurrence.damage);
        let net = treaties
            .iter()
            .filter(|treaty| treaty.applies(catastrophe))
            .fold(gross, |loss, treaty| loss - treaty.cover.recovery(loss));
        totals.gross += gross;
        totals.net += net;
        totals.worst = totals.worst.max(net);
    }
    *year = totals;
}
