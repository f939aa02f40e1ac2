//! What a launch on the CPU makes of mistakes with copies, clusters and products.

use ptxforge::copy::{self, Barrier, Layout, Phase, TensorMap, bulk};
use ptxforge::cpu::Error;
use ptxforge::matrix::{A, B, Sum, Tile, mma};
use ptxforge::memory::Vector;
use ptxforge::{Dynamic, cluster, prelude::*};

type Quad = Vector<u32, 4>;

shared! {
    unsafe static RUN: [Quad; 2];
    unsafe static ref BARRIER: Barrier;
    unsafe static ref TILE: Tile<u8, 64, 32>;
}

#[track_caller]
fn says(outcome: Result<(), Error>, part: &str) {
    let text = outcome.unwrap_err().to_string();
    assert!(text.contains(part), "{text}");
}

fn quads() -> [Quad; 2] {
    [Quad::new([1; 4]), Quad::new([2; 4])]
}

#[test]
fn a_copy_lands_with_its_own_group() {
    #[kernel]
    fn copies(x: &[Quad]) {
        for i in 0..2 {
            RUN[i].set(Quad::new([0; 4]));
            unsafe { copy::start(&RUN[i], &x[i]) };
            copy::commit();
        }
        copy::wait::<1>();
        assert_eq!([RUN[0].get()[0], RUN[1].get()[0]], [1, u32::MAX]);
    }
    copies::on_cpu(Launch::new(1, 1), &quads()).unwrap();
}

#[test]
fn wrong_counts_of_bytes() {
    #[kernel]
    fn loads(x: &[Quad], bytes: usize) {
        unsafe {
            BARRIER.init(1);
            BARRIER.arrive_expecting(bytes);
            bulk::load(&RUN[..], x, &BARRIER);
        }
        assert_eq!(RUN[0].get()[0], u32::MAX);
        BARRIER.wait(Phase::FIRST);
    }
    let run = |bytes| loads::on_cpu(Launch::new(1, 1), &quads(), bytes);
    run(32).unwrap();
    says(run(16), "a barrier expects 16 bytes, but copies bring 32");
    says(
        run(48),
        "1 thread waits for a barrier that has 1 of 1 arrivals and 32 of 48 bytes, at tests/",
    );
}

#[test]
fn a_barrier_without_init() {
    #[kernel]
    fn waits() {
        BARRIER.wait(Phase::FIRST);
    }
    says(waits::on_cpu(64), "this barrier has not been initialized");
}

#[test]
fn a_block_that_ends_too_soon() {
    #[kernel(cluster = 2)]
    fn arrives() {
        unsafe { BARRIER.init(1) };
        if cluster::rank() == 0 {
            cluster::sync();
            unsafe { BARRIER.arrive_in(1) };
        }
    }
    says(
        arrives::on_cpu(Launch::new(2, 1)),
        "block 1 of the cluster has ended",
    );
}

#[test]
fn blocks_that_wait_for_each_other() {
    #[kernel(cluster = 2)]
    fn waits() {
        if global_idx().x != 3 {
            cluster::sync();
        }
        sync_block();
    }
    let text = waits::on_cpu(Launch::new(2, 2)).unwrap_err().to_string();
    let lines: Vec<_> = text
        .lines()
        .map(|line| line.split(" at tests/").next().unwrap())
        .collect();
    assert_eq!(
        lines,
        [
            "the threads of block (0, 0, 0) do not meet:",
            " in block 0 of its cluster:",
            "  2 threads wait for the cluster",
            " in block 1 of its cluster:",
            "  1 thread waits for the cluster",
            "  1 thread waits at the barrier",
        ]
    );
}

#[test]
fn stores_of_tiles() {
    #[kernel]
    unsafe fn stores(y: &TensorMap, fences: bool, waits: bool) {
        TILE.set(63, 31, 7);
        if fences {
            bulk::fence();
        }
        unsafe { y.store([0, 0], &*TILE) };
        bulk::commit();
        if waits {
            bulk::wait_read::<0>();
        }
    }
    let run = |rows, fences, waits| {
        let mut y = [Vector::<u8, 16>::new([0; 16]); 128];
        let bytes = std::ptr::slice_from_raw_parts(y.as_mut_ptr().cast::<u8>(), 2048);
        let map = TensorMap::on_cpu(bytes, Layout::new([64, 32]).tiles(rows, 32)).unwrap();
        unsafe { stores::on_cpu(Launch::new(1, 1), &map, fences, waits) }
            .map(|()| assert_eq!(y[127][15], 7))
    };
    run(64, true, true).unwrap();
    says(
        run(64, false, true),
        "whose writer has not called `bulk::fence`",
    );
    says(run(64, true, false), "returns while a store may still read");
    says(
        run(32, true, true),
        "the map's boxes have 1024 bytes and a swizzle of 32, but the buffer's have 2048",
    );
}

#[test]
fn products() {
    #[kernel]
    fn multiplies(mistake: u8) {
        let fill = |value| {
            (0..16).for_each(|i| TILE.set(thread_idx().x / 2, thread_idx().x % 2 * 16 + i, value));
            if mistake != 1 {
                bulk::fence();
            }
            sync_block();
        };
        fill(1);
        let sum = Sum::<i32, 1>::product(TILE.view(), TILE.view().rows::<8>(0).transposed());
        match mistake {
            2 => _ = unsafe { sum.finish_before::<1>() },
            3 => {
                sync_block();
                fill(2);
                assert_eq!(sum.finish(), [[128; 4]], "it reads as late as it may");
            }
            _ => assert_eq!(sum.finish(), [[32; 4]]),
        }
    }
    let run = |mistake| multiplies::on_cpu(Launch::new(1, 128), mistake);
    run(0).unwrap();
    says(run(1), "whose writer has not called `bulk::fence`");
    says(run(2), "a product of this sum is still running");
    run(3).unwrap();
    says(
        multiplies::on_cpu(Launch::new(1, 96), 0),
        "a whole warpgroup",
    );
}

#[test]
fn half_a_warp() {
    #[kernel]
    fn multiplies() {
        if warp::lane() < 16 {
            let _ = mma::<i8>(A::from_words([0; 4]), B::from_words([0; 2]), [0; 4]);
        }
    }
    says(multiplies::on_cpu(Launch::new(1, 32)), "all 32 lanes");
}

#[test]
fn memory_that_is_not_there() {
    #[kernel]
    fn too_little() {
        unsafe { Dynamic::<Tile<u8, 8, 128>>::get() };
    }
    let run = |bytes| too_little::on_cpu(Launch::new(1, 1).shared_bytes(bytes));
    run(1024 + 1008).unwrap();
    says(
        run(1024),
        "too little dynamic shared memory: 1024 bytes of 2032",
    );

    #[kernel]
    fn to_the_stack(x: &u32) {
        unsafe { copy::start(&std::cell::Cell::new(0), x) };
    }
    says(
        to_the_stack::on_cpu(1, &0),
        "not in the block's shared memory",
    );
}

#[test]
fn layouts_that_the_driver_would_refuse() {
    let told = |layout: Layout<2>, address, len| {
        layout
            .describe::<u16>(address, len)
            .unwrap_err()
            .to_string()
    };
    let good = Layout::new([100, 64]).tiles(16, 64);
    good.describe::<u16>(16, 6400).unwrap();
    for (text, part) in [
        (told(good, 8, 6400), "start at a multiple of 16"),
        (
            told(good, 16, 6399),
            "spans 6400 elements, but its buffer has 6399",
        ),
        (told(good.strides([68, 1]), 16, 9999), "but one has 136"),
        (
            told(good.strides([128, 2]), 16, 99999),
            "last stride must be 1",
        ),
        (
            told(good.tiles(16, 48), 16, 6400),
            "a tile's rows must have",
        ),
        (told(good.tiles(264, 64), 16, 6400), "from 1 to 256"),
        (told(good.boxes([1, 4]), 16, 6400), "a box's rows must have"),
        (told(Layout::new([0, 64]), 16, 6400), "from 1 to 2^32"),
        (
            told(Layout::new([1 << 32, 1 << 32]), 16, usize::MAX),
            "spans",
        ),
    ] {
        assert!(text.contains(part), "{text}");
    }
}
