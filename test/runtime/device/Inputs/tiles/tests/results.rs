//! Each kernel gives on the CPU what plain loops do. With RECORD set to a folder, each
//! launch and its result are left there, for a GPU to repeat.

use ptxforge::copy::{Layout, TensorMap};
use ptxforge::cpu::Error;
use ptxforge::matrix::tf32;
use ptxforge::number::{bf16, e4m3, e5m2, f16};
use ptxforge::prelude::*;
use std::{env, fs};
use tiles::{THREADS, clusters::*, copies::*, products::*};

const WORDS: usize = 1 << 14;
const SHARED: usize = 32 << 10;

#[repr(align(16))]
struct Words([u32; WORDS]);

fn noise(i: usize) -> u32 {
    ((i as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 29) as u32
}

fn noises() -> Box<Words> {
    Box::new(Words(std::array::from_fn(noise)))
}

/// `tensor` has the sizes and the boxes of the kernel's maps, and their swizzle.
fn check(
    name: &str,
    (grid, tensor): ((usize, usize), &str),
    x: &Words,
    expected: impl IntoIterator<Item = u32>,
    run: impl FnOnce(Launch, *const u32, *mut u32) -> Result<(), Error>,
) {
    let mut y = Box::new(Words([0; WORDS]));
    let launch = Launch::new(grid, THREADS).shared_bytes(SHARED);
    run(launch, x.0.as_ptr(), y.0.as_mut_ptr()).unwrap();
    let expected = expected.into_iter().chain(std::iter::repeat(0));
    for (i, (&got, wanted)) in y.0.iter().zip(expected).enumerate() {
        assert_eq!(got, wanted, "word {i} of {name}");
    }
    if let Ok(folder) = env::var("RECORD") {
        let (x, y, (across, down)) = (x.0, y.0, grid);
        let text = format!(
            r#"{{"grid": [{across}, {down}], "tensor": [{tensor}], "x": {x:?}, "y": {y:?}}}"#
        );
        fs::write(format!("{folder}/{name}.json"), text).unwrap();
    }
}

macro_rules! check {
    ($name:ident, $grid:expr, $x:expr, $expected:expr) => {
        check(
            stringify!($name),
            ($grid, ""),
            &$x,
            $expected,
            |launch, x, y| unsafe { $name::on_cpu(launch, x, y) },
        )
    };
}

#[test]
fn pieces_and_runs() {
    let reversed = |words: usize| {
        let pieces = (0..THREADS).rev();
        pieces.flat_map(move |t| {
            (0..words).map(move |i| if t % 3 == 0 { 0 } else { noise(t * words + i) })
        })
    };
    check!(copy_4, (1, 1), noises(), reversed(1));
    check!(copy_8, (1, 1), noises(), reversed(2));
    check!(copy_16, (1, 1), noises(), reversed(4));
    let sum = |t: usize| {
        (0..5)
            .map(|run| noise(32 * run + 31 - t % 32))
            .fold(0, u32::wrapping_add)
    };
    check!(pipeline, (1, 1), noises(), (0..96).map(sum));
    check!(
        bulk_both_ways,
        (1, 1),
        noises(),
        (0..THREADS).map(|i| !noise(i))
    );
}

fn check_box<const RANK: usize>(
    (sizes, boxes): ([usize; RANK], [usize; RANK]),
    kernel: unsafe fn(Launch, &TensorMap, (), &TensorMap) -> Result<(), Error>,
) {
    let expected = |number: usize| {
        let (mut rest, mut source, mut stride) = (number, 0, 1);
        for axis in (0..RANK).rev() {
            let (from, to) = if axis == RANK - 1 { (4, 8) } else { (1, 0) };
            let inside = (rest % sizes[axis]).checked_sub(to)?;
            (inside < boxes[axis] && from + inside < sizes[axis]).then_some(())?;
            source += (from + inside) * stride;
            (rest, stride) = (rest / sizes[axis], stride * sizes[axis]);
        }
        Some(noise(source))
    };
    let expected = (0..sizes.iter().product()).map(|number| expected(number).unwrap_or(0));
    let launch = ((1, 1), &*format!("{sizes:?}, {boxes:?}, 0"));
    check(
        &format!("box_{RANK}"),
        launch,
        &noises(),
        expected,
        |launch, x, y| {
            let layout = Layout::new(sizes).boxes(boxes);
            let map = |start| {
                TensorMap::on_cpu(std::ptr::slice_from_raw_parts(start, WORDS), layout).unwrap()
            };
            unsafe { kernel(launch, &map(x), (), &map(y)) }
        },
    );
}

#[test]
fn boxes_of_each_rank_reach_over_edges() {
    check_box(([100], [128]), box_1::on_cpu);
    check_box(([4, 36], [4, 32]), box_2::on_cpu);
    check_box(([3, 4, 28], [2, 4, 16]), box_3::on_cpu);
    check_box(([3, 2, 5, 12], [2, 2, 4, 8]), box_4::on_cpu);
    check_box(([3, 4, 2, 3, 20], [2, 2, 2, 2, 8]), box_5::on_cpu);
}

#[test]
fn tiles_of_each_swizzle() {
    type Kernel = unsafe fn(Launch, &TensorMap, *mut u32) -> Result<(), Error>;
    let kernels: [Kernel; 4] = [
        tile_32::on_cpu,
        tile_64::on_cpu,
        tile_128::on_cpu,
        tile_256::on_cpu,
    ];
    for (columns, kernel) in [8, 16, 32, 64].into_iter().zip(kernels) {
        let at = |i: usize| match ((i / columns).wrapping_sub(2), i % columns + 4) {
            (row @ ..13, column @ ..60) => noise(60 * row + column),
            _ => 0,
        };
        let width = columns.min(32);
        let launch = ((1, 1), &*format!("[13, 60], [16, {width}], {}", 4 * width));
        check(
            &format!("tile_{}", 4 * columns),
            launch,
            &noises(),
            (0..16 * columns).map(at),
            |launch, x, y| {
                let x = std::ptr::slice_from_raw_parts(x, WORDS);
                let map = TensorMap::on_cpu(x, Layout::new([13, 60]).tiles(16, columns)).unwrap();
                unsafe { kernel(launch, &map, y) }
            },
        );
    }
}

#[test]
fn clusters() {
    let place = |block: u32| {
        let (x, y) = (block % 4, block / 4);
        [y % 2 * 2 + x % 2, 4, x % 2, y % 2, 2, x / 2, y / 2, 2]
    };
    check!(cluster_places, (4, 4), noises(), (0..16).flat_map(place));
    let swapped = || (0..4 * THREADS).map(|i| noise(i ^ THREADS));
    check!(cluster_reads, (4, 1), noises(), swapped());
    check!(cluster_writes, (4, 1), noises(), swapped());
    check!(cluster_sends, (4, 1), noises(), swapped());
    check!(
        cluster_multicasts,
        (2, 1),
        noises(),
        (0..2 * THREADS).map(|i| noise(i % THREADS))
    );
}

/// Small whole numbers, whose sums are exact in any order.
macro_rules! products {
    ($($name:ident: $k:literal x $n:literal from $least:literal, $factor:expr => $sum:ty;)*) => {$({
        let number = |i: usize| (noise(i) % 7) as i32 + $least;
        let mut x = Box::new(Words([0; WORDS]));
        let factors: Vec<_> = (0..(64 + $n) * $k).map(|i| $factor(number(i) as f32)).collect();
        unsafe { factors.as_ptr().copy_to(x.0.as_mut_ptr().cast(), factors.len()) };
        let sum = |i: usize| (0..$k).map(|k| number(i / $n * $k + k) * number((64 + i % $n) * $k + k)).sum::<i32>();
        check!($name, (1, 1), x, (0..64 * $n).map(|i| u32::from_ne_bytes((sum(i) as $sum).to_ne_bytes())));
    })*};
}

#[test]
fn products_of_warps() {
    products! {
        mma_f16: 16 x 16 from -3, f16::from_f32 => f32;
        mma_bf16: 32 x 16 from -3, bf16::from_f32 => f32;
        mma_across: 32 x 16 from -3, bf16::from_f32 => f32;
        mma_tf32: 32 x 16 from -3, tf32::from_f32 => f32;
        mma_i8: 256 x 16 from -3, |x| x as i8 => i32;
        mma_u8: 32 x 16 from 125, |x| x as u8 => i32;
        mma_e4m3: 64 x 16 from -3, e4m3::from_f32 => f32;
        mma_e5m2: 32 x 16 from -3, e5m2::from_f32 => f32;
    }
}

#[test]
fn products_of_warpgroups() {
    products! {
        wgmma_f16: 16 x 256 from -3, f16::from_f32 => f32;
        wgmma_bf16: 128 x 8 from -3, bf16::from_f32 => f32;
        wgmma_registers: 128 x 8 from -3, bf16::from_f32 => f32;
        wgmma_across_32: 32 x 16 from -3, bf16::from_f32 => f32;
        wgmma_across_64: 32 x 32 from -3, bf16::from_f32 => f32;
        wgmma_across_256: 32 x 128 from -3, bf16::from_f32 => f32;
        wgmma_tf32: 16 x 16 from -3, tf32::from_f32 => f32;
        wgmma_i8: 128 x 32 from -3, |x| x as i8 => i32;
        wgmma_u8: 32 x 192 from 125, |x| x as u8 => i32;
        wgmma_e4m3: 32 x 96 from -3, e4m3::from_f32 => f32;
        wgmma_e5m2: 64 x 64 from -3, e5m2::from_f32 => f32;
    }
}

#[test]
fn a_tie_rounds_away_from_zero() {
    let step = 2f32.powi(-10);
    let cases = [(0.49, 0.0), (0.5, 1.0), (1.5, 2.0), (2.51, 3.0)];
    let (mut x, mut expected) = (Box::new(Words([0; WORDS])), Vec::new());
    for (sign, (steps, rounded)) in [1.0, -1.0]
        .into_iter()
        .flat_map(|sign| cases.map(|case| (sign, case)))
    {
        x.0[expected.len()] = f32::to_bits(sign * (1.0 + steps * step));
        expected.push(f32::to_bits(sign * (1.0 + rounded * step)));
    }
    check!(round_tf32, (1, 1), x, expected);
}
