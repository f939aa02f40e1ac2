//! The forward pass of attention in bf16 for sm_90a, for heads of 64 and of 128.
//!
//!     ptxcc kernel.rs --target-cpu=sm_90a -o kernel.ptx
//!
//! A block takes 128 queries through all keys, 128 at a time, and keeps a running
//! softmax, so the scores never leave the registers. One thread fetches keys and
//! values. While a warpgroup exponentiates the scores of one step, the tensor cores
//! multiply the values by the weights of the last.

#![no_std]

use core::array::from_fn;
use core::f32::consts::LOG2_E;
use ptxforge::copy::{Barrier, Phase, Pipeline, TensorMap, bulk};
use ptxforge::matrix::{A, Sum, Tile, position, warpgroup};
use ptxforge::number::bf16;
use ptxforge::{Dynamic, fast, prelude::*};

/// The queries of a block, and the keys of a step.
pub const ROWS: usize = 128;
pub const THREADS: usize = 3 * warpgroup::SIZE;

pub struct Memory<const D: usize> {
    /// At the end, the results.
    queries: Tile<bf16, ROWS, D>,
    /// Keys and values take turns, with the keys one step ahead.
    ring: Pipeline<Tile<bf16, ROWS, D>, 4>,
    has_queries: Barrier,
}

/// The softmax so far of the two rows that a lane has a part in.
struct Softmax {
    /// Takes a score to a power of two.
    scale: f32,
    greatest: [f32; 2],
    /// Of this lane's weights only.
    total: [f32; 2],
}

/// Joins the numbers of the four lanes that share a row.
#[inline(always)]
fn across_row(value: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let value = join(value, warp::shuffle_xor(warp::ALL, value, 1));
    join(value, warp::shuffle_xor(warp::ALL, value, 2))
}

impl Softmax {
    /// Turns scores into weights. Gives the factors by which earlier weights shrink.
    #[inline(always)]
    fn weigh(&mut self, scores: &mut [[f32; 4]; ROWS / 8]) -> [f32; 2] {
        let mut greatest = self.greatest;
        for block in &*scores {
            greatest = from_fn(|row| greatest[row].max(block[2 * row].max(block[2 * row + 1])));
        }
        let greatest = greatest.map(|greatest| across_row(greatest, f32::max));
        let shrink = from_fn(|row| fast::exp2((self.greatest[row] - greatest[row]) * self.scale));
        self.greatest = greatest;
        self.total = from_fn(|row| self.total[row] * shrink[row]);
        let shift = greatest.map(|greatest| -greatest * self.scale);
        for block in scores {
            *block = from_fn(|i| fast::exp2(block[i].mul_add(self.scale, shift[i / 2])));
            self.total = from_fn(|row| self.total[row] + (block[2 * row] + block[2 * row + 1]));
        }
        shrink
    }
}

/// `o = softmax(q * kᵀ / √D) * v` for each head. If `causal`, a query sees no key after its own.
///
/// Launch a block of [`THREADS`] for each [`ROWS`] of `length` in `x`, and for each head in
/// `y`, with `Dynamic::<Memory<D>>::BYTES`.
///
/// # Safety
///
/// The maps must be of tensors of heads × `length` × `D`, with tiles of 128 × `D`, but of
/// 16 × `D` for `o`. Nothing else may use `o`.
#[kernel(max_threads = THREADS, min_blocks = 1, instances(attention_64 = <64, 8>, attention_128 = <128, 16>))]
pub unsafe fn attention<const D: usize, const BLOCKS: usize>(
    q: &TensorMap,
    k: &TensorMap,
    v: &TensorMap,
    o: &TensorMap,
    length: u32,
    causal: bool,
) {
    assert!(block_dim() == THREADS.into() && length > 0);
    // SAFETY: its barriers order all use of the tiles.
    let memory = unsafe { Dynamic::<Memory<D>>::get() };
    if thread_idx().x == 0 {
        // SAFETY: the others use them after the block's barrier.
        unsafe {
            memory.has_queries.init(1);
            memory.ring.init(1, ROWS / 16);
        }
    }
    sync_block();

    // The last queries see the most keys, so they start first.
    let (head, tile) = (
        block_idx().y as i32,
        (grid_dim().x - 1 - block_idx().x) as u32,
    );
    let steps = if causal {
        tile + 1
    } else {
        length.div_ceil(ROWS as u32)
    };
    let top = tile * ROWS as u32;
    let (group, warp) = (warpgroup::index(), warpgroup::warp());
    // SAFETY: a warpgroup takes one branch, and starts with 168 registers. A tile is
    // loaded only while it is free, and a warp stores its own rows.
    unsafe {
        if group == 0 {
            warpgroup::shrink_registers::<40>();
            if warp == 0 && bulk::elect() {
                let bytes = Tile::<bf16, ROWS, D>::BYTES;
                memory.has_queries.arrive_expecting(bytes);
                q.load(&memory.queries, [head, top as i32, 0], &memory.has_queries);
                let mut producer = memory.ring.producer();
                let mut fetch = |map: &TensorMap, step: u32| {
                    let (tile, full) = producer.acquire();
                    full.arrive_expecting(bytes);
                    map.load(tile, [head, step as i32 * ROWS as i32, 0], full);
                };
                fetch(k, 0);
                for step in 1..steps {
                    fetch(k, step);
                    fetch(v, step - 1);
                }
                fetch(v, steps - 1);
            }
        } else {
            warpgroup::grow_registers::<232>();
            let group = (group - 1) % 2;
            let first = 64 * group + 16 * warp;
            let last_key = |row| match causal {
                true => (length - 1).min(top + (first + row) as u32),
                false => length - 1,
            };
            let results = attend::<D, BLOCKS>(memory, group, steps, last_key);

            warpgroup::sync();
            let rows = memory.queries.view().rows::<16>(first);
            for (i, &pair) in results.as_chunks().0.iter().enumerate() {
                rows.store_a(0, 16 * i, A::<bf16>::from_blocks(pair));
            }
            bulk::fence();
            warp::sync(warp::ALL);
            if bulk::elect() {
                o.store([head, (top + first as u32) as i32, 0], rows);
                bulk::commit();
                bulk::wait_read::<0>();
            }
        }
    }
}

/// The results of a warp's 16 queries. `last_key` gives the last that each of them sees,
/// which is in the last step.
#[inline(always)]
fn attend<const D: usize, const BLOCKS: usize>(
    memory: &Memory<D>,
    group: usize,
    steps: u32,
    last_key: impl Fn(usize) -> u32,
) -> [[f32; 4]; BLOCKS] {
    let queries = memory.queries.view().rows::<64>(64 * group);
    let mut consumer = memory.ring.consumer();
    let mut results = [[0.0; 4]; BLOCKS];
    let mut softmax = Softmax {
        scale: LOG2_E / (D as f32).sqrt(),
        greatest: [f32::NEG_INFINITY; 2],
        total: [0.0; 2],
    };
    let mut weigh = |step: u32, mut scores: [[f32; 4]; ROWS / 8]| {
        if step == steps - 1 {
            for (number, block) in scores.iter_mut().enumerate() {
                *block = from_fn(|i| {
                    let (row, column) = position(warp::lane(), i);
                    let key = step * ROWS as u32 + (8 * number + column) as u32;
                    if key <= last_key(row) {
                        block[i]
                    } else {
                        f32::NEG_INFINITY
                    }
                });
            }
        }
        (softmax.weigh(&mut scores), scores)
    };
    let rounded = |weights: [[f32; 4]; ROWS / 8]| -> [_; ROWS / 16] {
        from_fn(|i| A::<bf16>::from_blocks([weights[2 * i], weights[2 * i + 1]]))
    };

    memory.has_queries.wait(Phase::FIRST);
    let scores = Sum::product(queries, consumer.wait().transposed()).finish();
    consumer.release();
    let mut weights = rounded(weigh(0, scores).1);
    // The next keys, or in the end the last values.
    let mut next = consumer.wait();
    for step in 1..steps {
        let scores = Sum::product(queries, next.transposed());
        let mut sum = Sum::new(results);
        sum.add_product(weights, consumer.wait().view());
        // SAFETY: the newest product is of the other sum.
        let scores = unsafe { scores.finish_before::<1>() };
        consumer.release();
        let (shrink, exact) = weigh(step, scores);
        // Across this wait, ptxas cannot move the next one ahead of the softmax.
        next = consumer.wait();
        results = scaled(sum.finish(), shrink);
        consumer.release();
        weights = rounded(exact);
    }
    let mut sum = Sum::new(results);
    sum.add_product(weights, next.view());
    scaled(
        sum.finish(),
        softmax
            .total
            .map(|total| fast::recip(across_row(total, |a, b| a + b))),
    )
}

#[inline(always)]
fn scaled<const BLOCKS: usize>(
    mut blocks: [[f32; 4]; BLOCKS],
    rows: [f32; 2],
) -> [[f32; 4]; BLOCKS] {
    for block in &mut blocks {
        *block = from_fn(|i| block[i] * rows[i / 2]);
    }
    blocks
}

#[cfg(test)]
mod tests {
    extern crate std;
    use super::*;
    use ptxforge::copy::Layout;
    use std::vec::Vec;

    fn check<const D: usize>(heads: usize, length: usize, causal: bool) {
        let number = |i: usize| bf16::from_f32((i * i % 1009) as f32 / 252.0 - 2.0);
        let count = heads * length * D;
        let [q, k, v] =
            [0, 300, 700].map(|seed| (seed..seed + count).map(number).collect::<Vec<_>>());
        let mut o = std::vec![bf16::from_f32(f32::NAN); count];
        let layout = Layout::new([heads, length, D]);
        let [x, y, z] =
            [&q, &k, &v].map(|it| TensorMap::on_cpu(&it[..], layout.tiles(ROWS, D)).unwrap());
        let out = TensorMap::on_cpu(&raw mut o[..], layout.tiles(16, D)).unwrap();
        let launch = Launch::new((length.div_ceil(ROWS), heads), THREADS);
        let launch = launch.shared_bytes(Dynamic::<Memory<D>>::BYTES);
        let kernel = if D == 64 {
            attention_64::on_cpu
        } else {
            attention_128::on_cpu
        };
        unsafe { kernel(launch, &x, &y, &z, &out, length as u32, causal) }.unwrap();

        let at = |tensor: &[bf16], row: usize, i: usize| f64::from(tensor[row * D + i].to_f32());
        for query in 0..heads * length {
            let first = query / length * length;
            let keys = first..if causal { query + 1 } else { first + length };
            let score = |key| {
                (0..D)
                    .map(|i| at(&q, query, i) * at(&k, key, i))
                    .sum::<f64>()
            };
            let weights: Vec<_> = keys
                .map(|key| (score(key) / (D as f64).sqrt()).exp())
                .collect();
            let total: f64 = weights.iter().sum();
            for i in 0..D {
                let terms = weights
                    .iter()
                    .zip(first..)
                    .map(|(weight, key)| weight * at(&v, key, i));
                let error = at(&o, query, i) - terms.sum::<f64>() / total;
                assert!(error.abs() < 0.02, "query {query} is off by {error} at {i}");
            }
        }
    }

    #[test]
    fn heads_of_64_go_round_the_ring() {
        check::<64>(1, 260, false);
    }

    #[test]
    fn causal_heads_of_128() {
        check::<128>(2, 150, true);
    }
}
