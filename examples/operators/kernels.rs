//! Everyday operators of machine learning: softmax and layer norm in f16, a sum
//! and a histogram. `./x bench peers` checks and times them beside PyTorch and CUB.

#![no_std]

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use ptxforge::atomic::{AtomicF32, Block, Device, WithScope};
use ptxforge::fast;
use ptxforge::memory::{Vector, load_streaming};
use ptxforge::number::f16;
use ptxforge::prelude::*;

/// As many as one access moves.
pub type Eight = Vector<f16, 8>;

/// This thread's part of its block's row, which stays in registers: `N` vectors,
/// a block's width apart. Those past the end of the row are `None`.
struct Part<const N: usize>([Option<[f32; 8]>; N]);

impl<const N: usize> Part<N> {
    #[inline(always)]
    fn load(x: &[Eight], out: &OutGrid<Eight>) -> Self {
        let width = out.width();
        assert!(
            grid_dim() == (1, out.rows()).into() && block_dim().y == 1,
            "launch a block for each row"
        );
        assert!(
            width <= N * block_dim().x,
            "a row is too long for its block"
        );
        let row = &x[block_idx().y * width..][..width];
        Self(core::array::from_fn(|k| {
            let vector = *row.get(thread_idx().x + k * block_dim().x)?;
            Some((*vector).map(f16::to_f32))
        }))
    }

    #[inline(always)]
    fn fold(&self, start: f32, step: impl Fn(f32, f32) -> f32) -> f32 {
        self.0.iter().flatten().flatten().copied().fold(start, step)
    }

    /// Writes what `finish` makes of each vector, given its column.
    #[inline(always)]
    fn store(&self, out: OutGrid<Eight>, finish: impl Fn(usize, [f32; 8]) -> [f32; 8]) {
        for (values, ((column, _), out)) in self.0.iter().zip(out) {
            if let Some(values) = values {
                *out = Vector::new(finish(column, *values).map(f16::from_f32));
            }
        }
    }
}

/// Launch with a grid of `(1, rows)`, and whole warps with a thread for each
/// `8 * N` numbers of a row.
#[kernel(instances(softmax = <4>))]
pub fn softmax_of<const N: usize>(x: &[Eight], out: OutGrid<Eight>) {
    let mut part = Part::<N>::load(x, &out);
    let greatest = block::max(part.fold(f32::NEG_INFINITY, f32::max));
    for value in part.0.iter_mut().flatten().flatten() {
        *value = fast::exp(*value - greatest);
    }
    let scale = fast::recip(block::sum(part.fold(0.0, |sum, value| sum + value)));
    part.store(out, |_, values| values.map(|value| value * scale));
}

/// Launch it as `softmax`.
#[kernel(instances(layer_norm = <4>))]
pub fn layer_norm_of<const N: usize>(
    x: &[Eight],
    weights: &[Eight],
    biases: &[Eight],
    epsilon: f32,
    out: OutGrid<Eight>,
) {
    let part = Part::<N>::load(x, &out);
    let share = fast::recip((8 * out.width()) as f32);
    let mean = share * block::sum(part.fold(0.0, |sum, value| sum + value));
    let squares = part.fold(0.0, |sum, value| sum + (value - mean) * (value - mean));
    let scale = fast::rsqrt(share * block::sum(squares) + epsilon);
    part.store(out, |column, values| {
        let (weights, biases) = (weights[column], biases[column]);
        core::array::from_fn(|i| {
            (values[i] - mean) * scale * weights[i].to_f32() + biases[i].to_f32()
        })
    });
}

/// Adds all of `x` to `total`. Launch with some dozens of blocks for each multiprocessor.
#[kernel(max_threads = 512)]
pub fn sum(x: &[f32], total: &AtomicF32) {
    let (head, vectors, _) = Vector::<f32, 4>::split(x);
    // A thread reads from each quarter, so that four loads are under way at once.
    let quarter = vectors.len() / 4;
    let quarters: [_; 4] = core::array::from_fn(|k| &vectors[k * quarter..][..quarter]);
    let mut sum = 0.0;
    for i in grid::stride(quarter) {
        for vector in quarters.map(|vectors| load_streaming(&vectors[i])) {
            sum += (vector[0] + vector[1]) + (vector[2] + vector[3]);
        }
    }
    for ends in [head, &x[head.len() + 16 * quarter..]] {
        sum += grid::stride(ends.len()).map(|i| ends[i]).sum::<f32>();
    }
    let sum = block::sum(sum);
    if thread_idx().x == 0 {
        total.fetch_add(sum, Relaxed);
    }
}

/// Adds the count of each value in `bytes` to `counts`. Launch with a few blocks for
/// each multiprocessor.
#[kernel(max_threads = 512)]
pub fn histogram(bytes: &[u8], counts: &[AtomicU32; 256]) {
    // Each lane counts in a bank of its own.
    shared! { static OWN: [[AtomicU32; warp::SIZE]; 256]; }
    let (head, vectors, tail) = Vector::<u8, 16>::split(bytes);
    OWN.zeroed(|own| {
        let count = |byte: u8| {
            own[usize::from(byte)][warp::lane()]
                .scoped(Block)
                .fetch_add(1, Relaxed);
        };
        for i in grid::stride(vectors.len()) {
            vectors[i].into_iter().for_each(count);
        }
        for ends in [head, tail] {
            grid::stride(ends.len()).for_each(|i| count(ends[i]));
        }
        sync_block();
        for bin in block::stride(256) {
            let lanes = (bin..bin + warp::SIZE).map(|lane| &own[bin][lane % warp::SIZE]);
            let count = lanes.map(|count| count.scoped(Block).load(Relaxed)).sum();
            counts[bin].scoped(Device).fetch_add(count, Relaxed);
        }
    })
}

#[cfg(test)]
mod tests {
    extern crate std;
    use super::*;
    use std::vec::Vec;

    const ROWS: usize = 3;
    const WIDTH: usize = 150;

    fn numbers(count: usize) -> Vec<f32> {
        (0..8 * count)
            .map(|i| (i * 37 % 101) as f32 / 16.0 - 3.0)
            .collect()
    }

    fn packed(numbers: &[f32]) -> Vec<Eight> {
        let pack = |eight: &[f32; 8]| Vector::new(eight.map(f16::from_f32));
        numbers.as_chunks().0.iter().map(pack).collect()
    }

    fn check_rows(
        run: impl Fn(Launch, &[Eight], &mut [Eight]),
        of_row: impl Fn(&[f32]) -> Vec<f32>,
    ) {
        let x = numbers(ROWS * WIDTH);
        let mut out = [Eight::default(); ROWS * WIDTH];
        run(Launch::new((1, ROWS), 64), &packed(&x), &mut out);
        let wanted = x.chunks(8 * WIDTH).flat_map(of_row);
        for (got, wanted) in out.iter().flat_map(|eight| **eight).zip(wanted) {
            assert!(
                (got.to_f32() - wanted).abs() <= 1e-3 * wanted.abs() + 1e-6,
                "{got} {wanted}"
            );
        }
    }

    #[test]
    fn softmax() {
        check_rows(
            |launch, x, out| softmax::on_cpu(launch, x, (out, WIDTH)).unwrap(),
            |row| {
                let total: f32 = row.iter().map(|x| x.exp()).sum();
                row.iter().map(|x| x.exp() / total).collect()
            },
        );
    }

    #[test]
    fn layer_norm() {
        let (weights, biases) = (numbers(WIDTH), [8.0; 8 * WIDTH]);
        let (w, b) = (packed(&weights), packed(&biases));
        check_rows(
            |launch, x, out| layer_norm::on_cpu(launch, x, &w, &b, 0.5, (out, WIDTH)).unwrap(),
            |row| {
                let mean = row.iter().sum::<f32>() / row.len() as f32;
                let squares: f32 = row.iter().map(|x| (x - mean).powi(2)).sum();
                let spread = (squares / row.len() as f32 + 0.5).sqrt();
                row.iter()
                    .zip(&weights)
                    .map(|(x, w)| (x - mean) / spread * w + 8.0)
                    .collect()
            },
        );
    }

    #[test]
    fn sums_and_counts_from_any_address() {
        let x = numbers(200);
        let bytes: Vec<u8> = x.iter().map(|x| (x * 40.0) as i8 as u8).collect();
        for start in 0..4 {
            let total = AtomicF32::new(0.0);
            sum::on_cpu(Launch::new(3, 32), &x[start..1599], &total).unwrap();
            assert_eq!(total.into_inner(), x[start..1599].iter().sum::<f32>());

            let (bytes, counts) = (&bytes[start..1599], [const { AtomicU32::new(0) }; 256]);
            histogram::on_cpu(Launch::new(3, 4), bytes, &counts).unwrap();
            for (value, count) in (0..=255).zip(counts) {
                let wanted = bytes.iter().filter(|&&byte| byte == value).count();
                assert_eq!(count.into_inner() as usize, wanted);
            }
        }
    }
}
