//! What a launch on the CPU says of mistakes.

use ptxforge::Limits;
use ptxforge::cpu::Error;
use ptxforge::prelude::*;

/// The error, with LINE for each place in this file.
fn told(outcome: Result<(), Error>) -> String {
    let text = outcome.unwrap_err().to_string();
    let line = |line: &str| match line.split_once(file!()) {
        Some((start, _)) => format!("{start}LINE"),
        None => line.into(),
    };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_panic_frees_those_who_wait() {
    #[kernel]
    fn fails(x: &[u8]) {
        assert_eq!(x[global_idx().x], 0);
        warp::sync(warp::ALL);
        sync_block();
    }
    assert_eq!(
        told(fails::on_cpu(Launch::new(5, 64), &[0; 319])),
        "thread (63, 0, 0) of block (4, 0, 0) panicked: \
         index out of bounds: the len is 319 but the index is 319"
    );
}

#[test]
fn a_barrier_that_some_skip() {
    #[kernel]
    fn skips() {
        if global_idx().x != 100 {
            sync_block();
        }
    }
    assert_eq!(
        told(skips::on_cpu(Launch::new(9, 40))),
        "the threads of block (2, 0, 0) do not meet:
  39 threads wait at the barrier at LINE
  1 thread has returned"
    );
}

#[test]
fn two_barriers() {
    #[kernel]
    fn parts() {
        if thread_idx().x < 3 {
            return sync_block();
        }
        sync_block();
    }
    assert_eq!(
        told(parts::on_cpu(Launch::new(1, 8))),
        "the threads of block (0, 0, 0) do not meet:
  3 threads wait at the barrier at LINE
  5 threads wait at the barrier at LINE"
    );
}

#[test]
fn a_warp_that_is_half_at_a_barrier() {
    #[kernel]
    fn halves() {
        if warp::lane() < 16 {
            warp::shuffle(warp::ALL, 1.0f32, 0);
        }
        sync_block();
    }
    assert_eq!(
        told(halves::on_cpu(Launch::new(1, 32))),
        "the threads of block (0, 0, 0) do not meet:
  16 threads wait for the lanes 0xffffffff at LINE
  16 threads wait at the barrier at LINE"
    );
}

#[kernel]
fn vote(masks: &[u32]) {
    warp::ballot(masks[warp::lane()], true);
}

#[test]
fn masks_that_differ() {
    assert_eq!(
        told(vote::on_cpu(Launch::new(1, 2), &[0b11, 0b111])),
        "the threads of block (0, 0, 0) do not meet:
  1 thread waits for the lanes 0x00000003 at LINE
  1 thread waits for the lanes 0x00000007 at LINE"
    );
}

#[test]
fn a_mask_without_the_caller() {
    assert_eq!(
        told(vote::on_cpu(Launch::new(1, 2), &[1, 1])),
        "thread (1, 0, 0) of block (0, 0, 0) panicked: the mask must include the calling lane"
    );
}

#[test]
fn outputs_in_too_many_dimensions() {
    for launch in [Launch::new((1, 2), 1), Launch::new(1, (1, 1, 2))] {
        let text = told(launches::elements::on_cpu(launch, &[0], &mut [0]));
        assert!(text.ends_with("need a launch of one dimension"), "{text}");
    }
    let text = told(launches::cells::on_cpu(
        Launch::new((1, 1, 2), 1),
        &[],
        (&mut [0], 1),
    ));
    assert!(
        text.ends_with("needs a launch of one or two dimensions"),
        "{text}"
    );
}

#[test]
#[should_panic = "5 elements are not rows of 2"]
fn half_a_row() {
    let _ = launches::cells::on_cpu(1, &[], (&mut [0; 5], 2));
}

#[test]
#[should_panic = "launch it with `NAME::on_cpu`"]
fn a_kernel_called_as_a_function() {
    vote(&[1]);
}

#[test]
fn unwritten_shared_memory_shows() {
    #[kernel]
    fn peek(out: Out<f32>) {
        shared! { unsafe static TILE: [f32; 1]; }
        *out.element().unwrap().1 = TILE[0].get();
        TILE[0].set(1.0);
    }
    let mut out = [0.0; 4];
    peek::on_cpu(Launch::new(4, 1), &mut out).unwrap();
    assert!(out.iter().all(|x| x.is_nan()));
}

#[test]
fn shapes() {
    #[kernel(max_threads = 96, cluster = (2, 3))]
    fn limited() {}
    let refused = |launch: Launch| told(limited::on_cpu(launch));
    assert_eq!(
        refused(Launch::new((2, 3), (10, 10))),
        "a block has 100 threads, but the kernel takes at most 96"
    );
    assert_eq!(
        refused(Launch::new(2, 1)),
        "a grid of [2, 1, 1] blocks is not made of the kernel's clusters of [2, 3, 1]"
    );
    assert_eq!(
        refused(Launch::new(1, 0)),
        "a block's size in x must be from 1 to 1024, not 0"
    );
    assert_eq!(
        refused(Launch::new((2, 65_538), 1)),
        "a grid's size in y must be from 0 to 65535, not 65538"
    );
    assert!(refused(usize::MAX.into()).starts_with("a grid's size in x must be"));

    let shape = |launch: Launch, max_threads, cluster| {
        let shape = launch
            .shape(&Limits {
                max_threads,
                cluster,
            })
            .unwrap();
        (shape.grid, shape.block)
    };
    assert_eq!(shape(257.into(), None, None), ([2, 1, 1], [256, 1, 1]));
    assert_eq!(
        shape(97.into(), Some(32), Some([3, 1, 1])),
        ([6, 1, 1], [32, 1, 1])
    );
    assert_eq!(shape((33, 16).into(), None, None), ([3, 1, 1], [16, 16, 1]));
    assert_eq!(
        shape((16, 7).into(), Some(96), None),
        ([1, 2, 1], [16, 6, 1])
    );
    assert_eq!(shape((1, 1).into(), Some(1), None), ([1, 1, 1], [1, 1, 1]));
    vote::on_cpu(0, &[]).unwrap();
}

#[test]
fn parts_of_warps() {
    #[kernel]
    fn in_warp() {
        warp::sum(1);
    }
    #[kernel]
    fn in_block() {
        block::sum(1);
    }
    let text = told(in_warp::on_cpu(Launch::new(1, 40)));
    assert!(
        text.ends_with("all 32 lanes of a warp, but has 8"),
        "{text}"
    );
    let text = told(in_block::on_cpu(Launch::new(1, 40)));
    assert!(text.ends_with("a block of whole warps"), "{text}");
}

#[test]
fn a_grid_that_cannot_meet() {
    #[kernel]
    fn meets() {
        if block_idx().x != 2 {
            grid::sync();
        }
    }
    let text = told(meets::on_cpu(Launch::new(2, 4)));
    assert!(text.ends_with("needs a cooperative launch"), "{text}");
    let text = told(meets::on_cpu(Launch::new(33, 256).cooperative()));
    assert!(text.ends_with("at most 8192 threads, not 8448"), "{text}");
    let text = told(meets::on_cpu(Launch::new(3, 4).cooperative()));
    assert!(
        text.ends_with("returned before this barrier of the grid"),
        "{text}"
    );
}
