//! How species and people are related.

use core::array;
use core::cell::Cell;
use ptxforge::prelude::*;

/// The speeds at which a site may evolve, each of which takes a thread.
const RATES: usize = 4;

/// A number for each of A, C, G and T.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Bases([f32; 4]);

/// A row of the alignment, or of the likelihoods from the level below.
#[derive(Clone, Copy)]
#[repr(C, u32)]
pub enum Child {
    Leaf(u32),
    Inner(u32),
}

#[repr(C)]
pub struct Branch {
    /// For each rate, the chances to go from each base to each.
    transitions: [[Bases; 4]; RATES],
    child: Child,
}

/// Prunes one level of a phylogenetic tree, and rescales each site's likelihoods.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn tree_likelihood(
    nodes: &[[Branch; 2]],
    alignment: &[u8],
    below: &[Bases],
    sites: usize,
    likelihoods: &mut [Bases],
    log_scales: &mut [f32],
) {
    let (node, site, rate) = (
        block_idx().y,
        global_idx().x / RATES,
        global_idx().x % RATES,
    );
    let active = warp::ballot(warp::ALL, site < sites);
    if site >= sites {
        return;
    }
    let along = |branch: &Branch| {
        let child: [f32; 4] = match branch.child {
            Child::Leaf(row) => {
                let possible = alignment[row as usize * sites + site];
                array::from_fn(|base| f32::from(possible >> base & 1))
            }
            Child::Inner(row) => below[(row as usize * sites + site) * RATES + rate].0,
        };
        branch.transitions[rate].map(|to| to.0.iter().zip(child).map(|(p, q)| p * q).sum::<f32>())
    };
    let [left, right] = nodes[node].each_ref().map(along);
    let joint: [f32; 4] = array::from_fn(|base| left[base] * right[base]);
    let mut largest = joint.into_iter().fold(f32::MIN_POSITIVE, f32::max);
    for bits in [1, 2] {
        largest = largest.max(warp::shuffle_xor(active, largest, bits));
    }
    let (at, scale) = (node * sites + site, 1.0 / largest);
    likelihoods[at * RATES + rate] = Bases(joint.map(|value| value * scale));
    if rate == 0 {
        log_scales[at] = largest.ln();
    }
}

/// The side of a block, of which the people and their words are both multiples.
const TILE: usize = 16;

/// Which alleles a person has at 64 markers: neither, where the call is missing.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Genotypes {
    reference: u64,
    alternate: u64,
}

impl Genotypes {
    fn called(self) -> u64 {
        self.reference | self.alternate
    }

    fn mixed(self) -> u64 {
        self.reference & self.alternate
    }
}

#[derive(Default)]
struct Tally {
    first_mixed: u32,
    second_mixed: u32,
    both_mixed: u32,
    opposite: u32,
}

impl Tally {
    fn include(&mut self, a: Genotypes, b: Genotypes) {
        let common = (a.reference & b.reference) | (a.alternate & b.alternate);
        self.first_mixed += (a.mixed() & b.called()).count_ones();
        self.second_mixed += (b.mixed() & a.called()).count_ones();
        self.both_mixed += (a.mixed() & b.mixed()).count_ones();
        self.opposite += (a.called() & b.called() & !common).count_ones();
    }

    fn coefficient(&self) -> Option<f32> {
        let fewer = self.first_mixed.min(self.second_mixed);
        let one_mixed = self.first_mixed + self.second_mixed - 2 * self.both_mixed;
        (fewer > 0).then(|| 0.5 - (one_mixed + 4 * self.opposite) as f32 / (4 * fewer) as f32)
    }
}

/// Estimates the kinship of each pair of people from their packed genotypes.
#[kernel]
pub fn kinship(genotypes: &[Genotypes], words: usize, coefficients: OutGrid<f32>) {
    shared! {
        unsafe static ref FIRSTS: [[Cell<Genotypes>; TILE]; TILE];
        unsafe static ref SECONDS: [[Cell<Genotypes>; TILE + 1]; TILE];
    }
    let (x, y) = (thread_idx().x, thread_idx().y);
    let person = |tile: usize| &genotypes[(tile * TILE + y) * words..][..words];
    let (first, second) = (person(block_idx().y), person(block_idx().x));
    let mut tally = Tally::default();
    for start in (0..words).step_by(TILE) {
        FIRSTS[y][x].set(first[start + x]);
        SECONDS[y][x].set(second[start + x]);
        sync_block();
        for (a, b) in FIRSTS[y].iter().zip(&SECONDS[x]) {
            tally.include(a.get(), b.get());
        }
        sync_block();
    }
    if let Some((_, coefficient)) = coefficients.element() {
        *coefficient = tally.coefficient().unwrap_or(0.0);
    }
}
