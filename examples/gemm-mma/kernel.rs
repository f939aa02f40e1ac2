//! A matrix product in bf16 for sm_80, by asynchronous copies and the warps' `mma`.
//! `twin.cu` is the same in CUDA C++.
//!
//!     ptxcc kernel.rs --target-cpu=sm_80 -o kernel.ptx

#![no_std]

use core::array::from_fn;
use core::cell::Cell;
use ptxforge::matrix::{Tile, mma, position};
use ptxforge::number::{bf16, bf16x2};
use ptxforge::{Dynamic, copy, prelude::*};

// As in the twin, nothing is set aside to print a panic.
ptxforge::panic_handler!(trap);

/// A block's tile of `c` is this square, and each of its four warps has a quarter.
pub const SIDE: usize = 128;
pub const THREADS: usize = 128;
/// How much of the factors a stage holds.
const K: usize = 64;
const STAGES: usize = 3;

type Factor = Tile<bf16, SIDE, K>;
pub type Memory = [[Factor; 2]; STAGES];

/// Starts to copy the tile at `top` and `left` of a matrix of `rows` × `k`.
#[inline(always)]
unsafe fn fetch(tile: &Factor, matrix: &[bf16], (rows, k): (u32, u32), top: u32, left: u32) {
    let thread = thread_idx().x as u32;
    let column = thread % 8 * 8;
    for row in (0..SIDE as u32).step_by(THREADS / 8) {
        let row = row + thread / 8;
        let offset = (top + row) as usize * k as usize + (left + column) as usize;
        let present = top + row < rows && left + column < k;
        let from = matrix.as_ptr().wrapping_add(offset);
        unsafe { tile.start_copy(row as usize, column as usize, from, present) };
    }
}

/// `c = a * bᵀ`, where `a` is `m` × `k` and `b` is `n` × `k`. `k` must be a multiple of 8,
/// and `n` even.
///
/// Launch a block of [`THREADS`] for each tile of `c`, with `Dynamic::<Memory>::BYTES`.
///
/// # Safety
///
/// Nothing else may use `c`, and the grid must have one layer.
#[kernel(max_threads = THREADS, min_blocks = 2)]
pub unsafe fn gemm(a: &[bf16], b: &[bf16], c: &[Cell<bf16x2>], m: u32, n: u32, k: u32) {
    assert!(block_dim() == THREADS.into() && k.is_multiple_of(8) && n.is_multiple_of(2));
    assert!(a.len() == m as usize * k as usize && b.len() == n as usize * k as usize);
    assert!((a.as_ptr().addr() | b.as_ptr().addr()).is_multiple_of(16));
    // SAFETY: a wait and a barrier come between a stage's copies and its use, and a
    // barrier between that and the next copies.
    let stages = unsafe { Dynamic::<Memory>::get() };
    let (top, left) = ((block_idx().y * SIDE) as u32, (block_idx().x * SIDE) as u32);
    let steps = k.div_ceil(K as u32);
    let fill = |stage: usize, step: u32| {
        if step < steps {
            // SAFETY: as above, and what is present lies inside the matrices.
            unsafe {
                fetch(&stages[stage][0], a, (m, k), top, step * K as u32);
                fetch(&stages[stage][1], b, (n, k), left, step * K as u32);
            }
        }
        copy::commit();
    };
    for stage in 0..STAGES - 1 {
        fill(stage, stage as u32);
    }

    let warp = thread_idx().x / warp::SIZE;
    let (down, across) = (warp / 2 * 64, warp % 2 * 64);
    let mut sums = [[[0.0; 4]; 8]; 4];
    for step in 0..steps {
        copy::wait::<{ STAGES - 2 }>();
        sync_block();
        let ahead = step + STAGES as u32 - 1;
        fill((ahead % STAGES as u32) as usize, ahead);

        let [x, y] = &stages[(step % STAGES as u32) as usize];
        for k in (0..K).step_by(16) {
            let rows: [_; 4] = from_fn(|i| x.view().load_a(down + 16 * i, k));
            let columns: [_; 4] = from_fn(|j| y.transposed().load_b(k, across + 16 * j));
            for (sums, row) in sums.iter_mut().zip(rows) {
                for (sum, &column) in sums.iter_mut().zip(columns.as_flattened()) {
                    *sum = mma(row, column, *sum);
                }
            }
        }
    }

    let width = n as usize / 2;
    for (i, sums) in sums.iter().enumerate() {
        for index in [0, 2] {
            let (row, column) = position(warp::lane(), index);
            let row = top as usize + down + 16 * i + row;
            if row < m as usize {
                let row = &c[row * width..][..width];
                for (j, sum) in sums.iter().enumerate() {
                    if let Some(pair) = row.get((left as usize + across + column) / 2 + 4 * j) {
                        pair.set(bf16x2::from_f32s([sum[index], sum[index + 1]]));
                    }
                }
            }
        }
    }
}

/// There are edges on all sides, and more steps than stages.
#[test]
fn agrees_with_a_plain_product() {
    extern crate std;
    use std::vec::Vec;

    let (m, n, k) = (100, 134, 200);
    let number = |i: usize| bf16::from_f32((i * i % 61 % 9) as f32 - 4.0);
    let a: Vec<_> = (0..m * k).map(number).collect();
    let b: Vec<_> = (7..7 + n * k).map(number).collect();
    let c = std::vec![Cell::new(bf16x2::from_f32s([f32::NAN; 2])); m * n / 2];
    let launch = Launch::new((2, 1), THREADS).shared_bytes(Dynamic::<Memory>::BYTES);
    unsafe { gemm::on_cpu(launch, &a, &b, &c, m as u32, n as u32, k as u32) }.unwrap();

    for (pair, c) in c.iter().enumerate() {
        let expected = [2 * pair, 2 * pair + 1].map(|i| {
            let product = |j: usize| a[i / n * k + j].to_f32() * b[i % n * k + j].to_f32();
            (0..k).map(product).fold(0.0, |sum, product| sum + product)
        });
        assert_eq!(
            c.get().to_bits(),
            bf16x2::from_f32s(expected).to_bits(),
            "pair {pair}"
        );
    }
}
