//! A matrix product in bf16 for sm_90a, by tensor copies and warpgroups.
//!
//!     ptxcc kernel.rs --target-cpu=sm_90a -o kernel.ptx
//!
//! One thread of a block keeps a ring of tiles full, and two warpgroups multiply
//! them. The two blocks of a cluster work on tiles of `c` that lie one above the
//! other, so each fetches half of `b`'s tile for both. A block stays for many tiles,
//! and the factors of the next arrive while it stores the last.

#![no_std]

use ptxforge::copy::{Pipeline, TensorMap, bulk};
use ptxforge::matrix::{A, Sum, Tile, warpgroup};
use ptxforge::number::bf16;
use ptxforge::{Dynamic, cluster, prelude::*};

/// A block's tile of `c`, and how much of the factors a stage holds.
const M: usize = 128;
const N: usize = 256;
const K: usize = 64;
const STAGES: usize = 4;
const CLUSTER: usize = 2;
/// Those that multiply. Each has 16 rows of the tile.
const WARPS: usize = M / 16;
pub const THREADS: usize = warpgroup::SIZE + WARPS * warp::SIZE;
/// The columns that a warp stores at once.
const STRIP: usize = 64;
/// Clusters go down so many tiles before they go across, to share factors in the L2 cache.
const BAND: u32 = 8;

struct Factors {
    a: Tile<bf16, M, K>,
    b: Tile<bf16, N, K>,
}

pub struct Memory {
    factors: Pipeline<Factors, STAGES>,
    /// A warp writes one while the other is being stored.
    strips: [[Tile<bf16, 16, STRIP>; 2]; WARPS],
}

/// The first row and column of each tile of `c` that falls to this block.
fn tiles(m: u32, n: u32) -> impl Iterator<Item = (i32, i32)> {
    let (down, across) = (m.div_ceil((CLUSTER * M) as u32), n.div_ceil(N as u32));
    let numbers = (cluster::idx().x as u32..down * across).step_by(cluster::grid_dim().x);
    numbers.map(move |number| {
        let (top, within) = (number / (BAND * across) * BAND, number % (BAND * across));
        let height = BAND.min(down - top);
        let row = (top + within % height) as usize * CLUSTER + cluster::rank();
        ((row * M) as i32, (within / height) as i32 * N as i32)
    })
}

/// `c = a * bᵀ`, where `a` is `m` × `k` and `b` is `n` × `k`.
///
/// Launch a block of [`THREADS`] for each multiprocessor, with `Dynamic::<Memory>::BYTES`.
///
/// # Safety
///
/// The maps must be of such matrices, with tiles of 128 × 64 for `a` and `b`, and of
/// 16 × 64 for `c`. Nothing else may use `c`.
#[kernel(max_threads = THREADS, min_blocks = 1, cluster = CLUSTER)]
pub unsafe fn gemm(a: &TensorMap, b: &TensorMap, c: &TensorMap, m: u32, n: u32, k: u32) {
    assert!(block_dim() == THREADS.into() && k > 0);
    // SAFETY: the pipeline orders all use of the factors, and a strip has one warp.
    let memory = unsafe { Dynamic::<Memory>::get() };
    if thread_idx().x == 0 {
        a.prefetch();
        b.prefetch();
        // SAFETY: both blocks use it after the cluster's barrier.
        unsafe { memory.factors.init(1, CLUSTER * WARPS) };
    }
    cluster::sync();

    let (group, warp, steps) = (warpgroup::index(), warpgroup::warp(), k.div_ceil(K as u32));
    // SAFETY: a warpgroup takes one branch, and starts with 168 registers.
    unsafe {
        if group == 0 {
            warpgroup::shrink_registers::<40>();
            if warp == 0 && bulk::elect() {
                fetch(memory, a, b, tiles(m, n), steps);
            }
        } else {
            warpgroup::grow_registers::<232>();
            multiply(memory, c, (group - 1) % 2, warp, tiles(m, n), steps);
        }
    }
    // The other block may still release stages here.
    cluster::sync();
}

#[inline(always)]
unsafe fn fetch(
    memory: &Memory,
    a: &TensorMap,
    b: &TensorMap,
    tiles: impl Iterator<Item = (i32, i32)>,
    steps: u32,
) {
    const SHARE: usize = N / CLUSTER;
    let first = cluster::rank() % CLUSTER * SHARE;
    let mut producer = memory.factors.producer();
    for (row, column) in tiles {
        for step in 0..steps {
            let (stage, full) = producer.acquire();
            let (k, share) = (step as i32 * K as i32, stage.b.view().rows::<SHARE>(first));
            full.arrive_expecting(size_of::<Factors>());
            // SAFETY: the warps of both blocks have released this stage.
            unsafe {
                a.load(&stage.a, [row, k], full);
                b.multicast(share, [column + first as i32, k], full, (1 << CLUSTER) - 1);
            }
        }
    }
}

#[inline(always)]
unsafe fn multiply(
    memory: &Memory,
    c: &TensorMap,
    group: usize,
    warp: usize,
    tiles: impl Iterator<Item = (i32, i32)>,
    steps: u32,
) {
    let mut consumer = memory.factors.consumer();
    for (row, column) in tiles {
        let stage = consumer.wait();
        let mut sum = Sum::<f32, { N / 8 }>::product(
            stage.a.view().rows::<64>(64 * group),
            stage.b.transposed(),
        );
        for _ in 1..steps {
            let stage = consumer.wait();
            sum.add_product(stage.a.view().rows::<64>(64 * group), stage.b.transposed());
            // This product keeps the tensor cores busy while the last one's stage goes back.
            warpgroup::wait::<1>();
            // SAFETY: no block ends before the cluster's last barrier.
            unsafe { consumer.release_in_cluster() };
        }
        let blocks = sum.finish();
        // SAFETY: as above; and these 16 rows of `c` are this warp's.
        unsafe {
            consumer.release_in_cluster();
            let warp = 4 * group + warp;
            store(
                &memory.strips[warp],
                c,
                [row + 16 * warp as i32, column],
                blocks,
            );
        }
    }
    bulk::wait_read::<0>();
}

#[inline(always)]
unsafe fn store(
    strips: &[Tile<bf16, 16, STRIP>; 2],
    c: &TensorMap,
    [row, column]: [i32; 2],
    blocks: [[f32; 4]; N / 8],
) {
    for number in 0..N / STRIP {
        let strip = &strips[number % 2];
        bulk::wait_read::<1>();
        warp::sync(warp::ALL);
        for offset in (0..STRIP).step_by(16) {
            let block = (number * STRIP + offset) / 8;
            let pair = A::<bf16>::from_blocks([blocks[block], blocks[block + 1]]);
            strip.view().store_a(0, offset, pair);
        }
        bulk::fence();
        warp::sync(warp::ALL);
        if bulk::elect() {
            // SAFETY: the strip is written again only after the wait above.
            unsafe { c.store([row, column + (number * STRIP) as i32], strip) };
            bulk::commit();
        }
    }
}

/// One cluster has two tiles, with edges on all sides, and goes round the ring.
#[test]
fn agrees_with_a_plain_product() {
    extern crate std;
    use ptxforge::copy::Layout;
    use std::vec::Vec;

    let (m, n, k) = (200, 264, 168);
    let number = |i: usize| bf16::from_f32((i * i % 61 % 9) as f32 - 4.0);
    let a: Vec<_> = (0..m * k).map(number).collect();
    let b: Vec<_> = (7..7 + n * k).map(number).collect();
    let mut c = std::vec![bf16::from_f32(f32::NAN); m * n];
    let maps = [
        TensorMap::on_cpu(&a[..], Layout::new([m, k]).tiles(M, K)),
        TensorMap::on_cpu(&b[..], Layout::new([n, k]).tiles(N / CLUSTER, K)),
        TensorMap::on_cpu(&raw mut c[..], Layout::new([m, n]).tiles(16, STRIP)),
    ];
    let [x, y, z] = maps.map(Result::unwrap);
    let launch = Launch::new(CLUSTER, THREADS).shared_bytes(Dynamic::<Memory>::BYTES);
    unsafe { gemm::on_cpu(launch, &x, &y, &z, m as u32, n as u32, k as u32) }.unwrap();

    for (i, c) in c.iter().enumerate() {
        let product = |j: usize| a[i / n * k + j].to_f32() * b[i % n * k + j].to_f32();
        let expected = bf16::from_f32((0..k).map(product).sum());
        assert_eq!(c.to_f32(), expected.to_f32(), "element {i}");
    }
}
