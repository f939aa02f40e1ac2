//! `x` holds the left factor and then the right, each with its rows along K. `y` gets the
//! product, row by row.

use crate::THREADS;
use core::array::from_fn;
use ptxforge::copy::bulk;
use ptxforge::matrix::{A, Factor, Sum, Tile, mma, position, tf32, warpgroup};
use ptxforge::number::{bf16, e4m3, e5m2, f16};
use ptxforge::{Dynamic, prelude::*};

/// Puts the factors into tiles of shared memory, transposed or as they are.
#[inline(always)]
unsafe fn tiles<T: Copy, const AR: usize, const AC: usize, const BR: usize, const BC: usize>(
    x: *const T,
    transposed: bool,
) -> &'static (Tile<T, AR, AC>, Tile<T, BR, BC>) {
    #[inline(always)]
    unsafe fn fill<T: Copy, const R: usize, const C: usize>(
        tile: &Tile<T, R, C>,
        x: *const T,
        transposed: bool,
    ) {
        for i in (thread_idx().x..R * C).step_by(THREADS) {
            let (row, column) = if transposed {
                (i % R, i / R)
            } else {
                (i / C, i % C)
            };
            tile.set(row, column, unsafe { x.add(i).read() });
        }
    }
    let both = unsafe { Dynamic::<(Tile<T, AR, AC>, Tile<T, BR, BC>)>::get() };
    unsafe {
        fill(&both.0, x, transposed);
        fill(&both.1, x.add(AR * AC), transposed);
    }
    bulk::fence();
    sync_block();
    both
}

#[inline(always)]
unsafe fn write<S: Copy, const BLOCKS: usize>(y: *mut u32, blocks: [[S; 4]; BLOCKS]) {
    for (number, block) in blocks.iter().enumerate() {
        for (index, &sum) in block.iter().enumerate() {
            let (row, column) = position(warp::lane(), index);
            let row = thread_idx().x / 32 * 16 + row;
            unsafe {
                y.cast::<S>()
                    .add(8 * (row * BLOCKS + number) + column)
                    .write(sum)
            };
        }
    }
}

/// 64 × `K` by `K` × 16, of which each warp takes 16 rows.
#[kernel(max_threads = THREADS, instances(
    mma_f16 = <f16, 16>, mma_bf16 = <bf16, 32>, mma_tf32 = <tf32, 32>, mma_i8 = <i8, 256>,
    mma_u8 = <u8, 32>, mma_e4m3 = <e4m3, 64>, mma_e5m2 = <e5m2, 32>,
))]
pub unsafe fn by_warps<T: Factor<Sum: Default>, const K: usize>(x: *const u32, y: *mut u32) {
    let (a, b) = unsafe { tiles::<T, 64, K, 16, K>(x.cast(), false) };
    let mut sums = [[T::Sum::default(); 4]; 2];
    for k in (0..K).step_by(T::K) {
        let (a, b) = (
            a.view().load_a(thread_idx().x / 32 * 16, k),
            b.transposed().load_b(k, 0),
        );
        sums = from_fn(|j| mma(a, b[j], sums[j]));
    }
    unsafe { write(y, sums) }
}

#[kernel(max_threads = THREADS)]
pub unsafe fn mma_across(x: *const u32, y: *mut u32) {
    let (a, b) = unsafe { tiles::<bf16, 32, 64, 32, 16>(x.cast(), true) };
    let mut sums = [[0.0; 4]; 2];
    for k in [0, 16] {
        let (a, b) = (
            a.transposed().load_a(thread_idx().x / 32 * 16, k),
            b.view().load_b(k, 0),
        );
        sums = from_fn(|j| mma(a, b[j], sums[j]));
    }
    unsafe { write(y, sums) }
}

/// 64 × `K` by `K` × `N`. Between them they have each width of a sum, and each swizzle.
#[kernel(max_threads = THREADS, instances(
    wgmma_f16 = <f16, 16, 256, 32>, wgmma_bf16 = <bf16, 128, 8, 1>, wgmma_tf32 = <tf32, 16, 16, 2>,
    wgmma_i8 = <i8, 128, 32, 4>, wgmma_u8 = <u8, 32, 192, 24>, wgmma_e4m3 = <e4m3, 32, 96, 12>,
    wgmma_e5m2 = <e5m2, 64, 64, 8>,
))]
pub unsafe fn by_warpgroup<T: Factor, const K: usize, const N: usize, const BLOCKS: usize>(
    x: *const u32,
    y: *mut u32,
) {
    let (a, b) = unsafe { tiles::<T, 64, K, N, K>(x.cast(), false) };
    let sum = Sum::<T::Sum, BLOCKS>::product(a.view(), b.transposed());
    unsafe { write(y, sum.finish()) }
}

#[kernel(max_threads = THREADS, instances(
    wgmma_across_32 = <16, 2>, wgmma_across_64 = <32, 4>, wgmma_across_256 = <128, 16>,
))]
pub unsafe fn across<const N: usize, const BLOCKS: usize>(x: *const u32, y: *mut u32) {
    let (a, b) = unsafe { tiles::<bf16, 32, 64, 32, N>(x.cast(), true) };
    let mut sum = Sum::new([[0.0; 4]; BLOCKS]);
    sum.add_product(a.transposed(), b.view());
    unsafe { write(y, sum.finish()) }
}

/// The left factor passes through registers twice, and each half of K has its own sum.
#[kernel(max_threads = THREADS)]
pub unsafe fn wgmma_registers(x: *const u32, y: *mut u32) {
    let (a, b) = unsafe { tiles::<bf16, 64, 128, 8, 128>(x.cast(), false) };
    let (row, (a, b)) = (16 * warpgroup::warp(), (a.view(), b.view()));
    let [first, second]: [[A<bf16>; 4]; 2] =
        from_fn(|half| from_fn(|i| a.load_a(row, 64 * half + 16 * i)));
    for (i, fragment) in second.into_iter().enumerate() {
        a.store_a(row, 16 * i, fragment);
    }
    bulk::fence();
    warpgroup::sync();
    let early = Sum::<f32, 1>::product(first, b.columns::<64>(0).transposed());
    let late = Sum::<f32, 1>::product(a.columns::<64>(0), b.columns::<64>(64).transposed());
    let ([early], [late]) = (unsafe { early.finish_before::<1>() }, late.finish());
    unsafe { write(y, [from_fn(|i| early[i] + late[i])]) }
}

#[kernel(max_threads = THREADS)]
pub unsafe fn round_tf32(x: *const u32, y: *mut u32) {
    let t = thread_idx().x;
    unsafe {
        y.add(t).write(
            tf32::from_f32(x.cast::<f32>().add(t).read())
                .to_f32()
                .to_bits(),
        )
    };
}
