//! Each kernel gives what plain Rust does. With RECORD set to a folder, each
//! launch is also written there, for a GPU to repeat.

use launches::*;
use ptxforge::cpu::Error;
use ptxforge::{Launch, Limits};
use std::sync::atomic::AtomicU32;

struct Case<'a> {
    kernel: &'a str,
    launch: Launch,
    x: &'a [u32],
    /// The words of the output's parameter that follow its pointer.
    sizes: &'a [usize],
}

impl Case<'_> {
    fn gives(
        &self,
        expected: impl IntoIterator<Item = u32>,
        run: impl Fn(Launch, &[u32], &mut [u32]) -> Result<(), Error>,
    ) {
        let expected = Vec::from_iter(expected);
        let mut out = vec![0; expected.len()];
        run(self.launch, self.x, &mut out).unwrap();
        assert_eq!(out, expected);

        let Ok(folder) = std::env::var("RECORD") else {
            return;
        };
        let Self {
            kernel, x, sizes, ..
        } = self;
        let shape = self.launch.shape(&Limits::default()).unwrap();
        let (grid, block, shared) = (shape.grid, shape.block, shape.shared_bytes);
        let together = shape.cooperative;
        let record =
            format!("[{grid:?}, {block:?}, {shared}, {together}, {x:?}, {sizes:?}, {out:?}]");
        std::fs::write(format!("{folder}/{kernel}.json"), record).unwrap();
    }
}

fn case<'a>(kernel: &'a str, launch: Launch, x: &'a [u32], sizes: &'a [usize]) -> Case<'a> {
    Case {
        kernel,
        launch,
        x,
        sizes,
    }
}

fn numbers(count: u32) -> Vec<u32> {
    (0..count).map(|i| i * 37 % 101).collect()
}

fn with_atomics(
    run: impl Fn(Launch, &[u32], &[AtomicU32]) -> Result<(), Error>,
) -> impl Fn(Launch, &[u32], &mut [u32]) -> Result<(), Error> {
    move |launch, x, out| {
        let atomics = Vec::from_iter(out.iter().map(|&value| AtomicU32::new(value)));
        run(launch, x, &atomics)?;
        out.iter_mut()
            .zip(atomics)
            .for_each(|(out, atomic)| *out = atomic.into_inner());
        Ok(())
    }
}

#[test]
fn each_element_has_one_thread() {
    let x = numbers(250);
    let expected = (0..250).map(|i| x[i as usize] + 1000 * (i % 96));
    case("elements", Launch::new(3, 32), &x, &[250]).gives(expected, elements::on_cpu);
}

#[test]
fn each_row_has_one_thread() {
    let x = numbers(70 * 3);
    let expected = x
        .chunks(3)
        .flat_map(|x| [x[0], x[0] + x[1], x[0] + x[1] + x[2]]);
    case("running_sums", Launch::new(1, 32), &x, &[70, 3]).gives(expected, |launch, x, out| {
        running_sums::on_cpu(launch, x, (out, 3))
    });
}

#[test]
fn each_cell_has_one_thread() {
    let cell = |y: u32, x: u32| 1_000_000 * (y % 12) + 10_000 * (x % 16) + 100 * y + x;
    let expected = (0..29).flat_map(|y| (0..37).map(move |x| cell(y, x)));
    case("cells", Launch::new((2, 3), (8, 4)), &[], &[29, 37]).gives(expected, |launch, x, out| {
        cells::on_cpu(launch, x, (out, 37))
    });
}

#[test]
fn threads_know_their_place() {
    let expected = (0..10 * 9 * 8).map(|i| {
        let (x, y, z) = (i % 10, i / 10 % 9, i / 90);
        let lane = (x % 5 + y % 3 * 5 + z % 4 * 15) % 32;
        let digits = [z / 4, y / 3, x / 5, z % 4, y % 3, x % 5];
        100 * digits.into_iter().fold(0, |sum, digit| 10 * sum + digit) + lane
    });
    case("indices", Launch::new((2, 3, 2), (5, 3, 4)), &[], &[720])
        .gives(expected, with_atomics(indices::on_cpu));
}

#[test]
fn blocks_have_their_own_shared_memory() {
    let x = numbers(5 * 128);
    case("block_sums", Launch::new((1, 5), 128), &x, &[5, 1]).gives(
        x.chunks(128).map(|block| block.iter().sum()),
        |launch, x, out| block_sums::on_cpu(launch, x, (out, 1)),
    );
}

#[test]
fn barriers_come_in_rounds() {
    let x = numbers(3 * 96);
    let expected = (0..x.len()).map(|i| x[i - i % 96..=i].iter().sum());
    case(
        "scans",
        Launch::new(3, 96).shared_bytes(4 * 96),
        &x,
        &[3 * 96],
    )
    .gives(expected, scans::on_cpu);
}

#[test]
fn lanes_exchange() {
    let expected = (0..64).flat_map(|thread| {
        let lane = thread % 32;
        let up = if lane >= 3 { lane - 3 } else { lane };
        let down = if lane < 29 { lane + 3 } else { lane };
        let even = if lane < 16 { 0x5555 } else { 0x5555_0000 };
        [
            1,
            up,
            down,
            lane,
            lane,
            (lane ^ 3) + 7,
            0x4924_9249,
            even,
            lane ^ 8,
        ]
    });
    case("exchanges", Launch::new(1, 64), &[3, 33], &[64]).gives(expected, |launch, x, out| {
        exchanges::on_cpu(launch, x, out.as_chunks_mut().0)
    });
}

#[test]
fn absent_lanes_do_not_vote() {
    let x = vec![1; 50];
    let expected =
        [(32, u32::MAX), (8, 0xff), (10, 0x3ff)].map(|(lanes, votes)| vec![votes; lanes]);
    case("short_warps", Launch::new(2, 40), &x, &[50])
        .gives(expected.concat(), short_warps::on_cpu);
}

#[test]
fn atomics_lose_nothing() {
    let x = numbers(4 * 32);
    let counts = (0..8).map(|bin| x.iter().filter(|&x| x % 8 == bin).count() as u32);
    let greatest = x.chunks(32).map(|block| *block.iter().max().unwrap());
    case("histogram", Launch::new(4, 32), &x, &[12])
        .gives(counts.chain(greatest), with_atomics(histogram::on_cpu));
}

#[test]
fn instances_differ() {
    let launch = Launch::new(1, 32);
    case("shift_by_one", launch, &[1, 5], &[2]).gives([2, 10], shift_by_one::on_cpu);
    case("shift_by_three", launch, &[1, 5], &[2]).gives([8, 40], shift_by_three::on_cpu);
}

#[test]
fn blocks_combine() {
    const THREADS: usize = 160;
    let x = numbers(2 * THREADS as u32);
    let scan = |x: &[u32]| {
        x.iter()
            .map(|&x| (2 * x + 1, x))
            .reduce(then)
            .map_or(7, |map| map.1)
    };
    let expected = (0..x.len()).flat_map(|i| {
        let (first, warp) = (i - i % THREADS, i - i % 32);
        let block = &x[first..][..THREADS];
        let alike = |lane: &usize| {
            x[warp + lane] % 2 == x[i] % 2 && (x[warp + lane] % 3 == 0) == (x[i] % 3 == 0)
        };
        [
            block.iter().sum(),
            block.iter().min().unwrap() + 1,
            *block.iter().max().unwrap(),
            (first..first + THREADS).max_by_key(|&i| x[i]).unwrap() as u32,
            scan(&x[first..=i]),
            scan(&x[first..i]),
            scan(&x[warp..i]),
            block.iter().filter(|&x| x % 3 == 0).count() as u32,
            1,
            (0..32).filter(alike).map(|lane| 1 << lane).sum(),
        ]
    });
    case("combines", Launch::new(2, (8, 4, 5)), &x, &[2 * THREADS]).gives(
        expected,
        with_atomics(|launch, x, out| combines::on_cpu(launch, x, out.as_chunks().0)),
    );
}

#[test]
fn grids_meet() {
    let x = numbers(5 * 8);
    case("turns", Launch::new(5, 8).cooperative(), &x, &[40]).gives(
        (0..40).map(|i| x[(i + 3) % 40]),
        with_atomics(turns::on_cpu),
    );
}

#[test]
fn each_kind_of_shared_variable() {
    let x = numbers(100);
    let sum = x.iter().sum::<u32>() - x.iter().max().unwrap();
    case("variables", Launch::new(1, 32), &x, &[32]).gives(
        (0..32).flat_map(|thread| [12, 6, x[31 - thread], sum, 0]),
        |launch, x, out| variables::on_cpu(launch, x, out.as_chunks_mut().0),
    );
}

#[test]
fn each_instance_has_its_shared_memory() {
    let x = numbers(128);
    let expected = (0..128).map(|i| 1000 * x[i ^ 63] + x[i ^ 3]);
    case("generic_tiles", Launch::new(2, 64), &x, &[128]).gives(expected, generic_tiles::on_cpu);
}
