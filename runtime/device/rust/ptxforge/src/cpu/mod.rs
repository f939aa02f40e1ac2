//! Launches on the CPU, for tests.
//!
//! `name::on_cpu(launch, arguments…)` runs the [`kernel`](crate::kernel) `name`
//! with a thread of the host for each thread of a block. Two blocks run at a
//! time. So a debugger, a profiler and a race detector see ordinary threads.
//!
//! ```
//! use ptxforge::prelude::*;
//!
//! #[kernel]
//! fn early_exit(x: &[f32]) {
//!     if global_idx().x < x.len() {
//!         sync_block();
//!     }
//! }
//!
//! let error = early_exit::on_cpu(256, &[0.0; 100]).unwrap_err();
//! assert!(error.to_string().contains("156 threads have returned"));
//! ```

// A race detector takes every lock that two threads use for an order between
// them. So threads meet only where the kernel has them meet: the bookkeeping is
// in relaxed atomics, and each warp has a lock of its own.

mod block;
pub(crate) mod cluster;
pub(crate) mod copy;
mod engine;
mod error;
pub(crate) mod machine;
pub(crate) mod matrix;
mod memory;
mod warp;

pub use error::Error;

use crate::thread::Dim3;
use crate::{Launch, Limits, Shape};
use block::{Abandoned, Block};
use cluster::Cluster;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::string::{String, ToString};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Release};
use std::sync::{Arc, Barrier, OnceLock};
use std::{format, thread};

/// More than one, so that blocks can be seen to race.
const BLOCKS_AT_ONCE: usize = 2;
/// Of a cooperative launch. At twice as many, Linux has no more mappings for their
/// stacks, and std may then abort the process.
const MOST_THREADS: usize = 8192;

struct Run<'a> {
    shape: Shape,
    kernel: &'a dyn Fn(),
    clusters: usize,
    clusters_at_once: usize,
    grid: Option<Arc<Grid>>,
    failure: OnceLock<Error>,
}

// SAFETY: the caller of `run` vouches for the kernel.
unsafe impl Sync for Run<'_> {}

/// Where the blocks of a cooperative launch meet.
#[derive(Default)]
struct Grid {
    word: Arc<AtomicU32>,
    /// Whether some block will come no more.
    ended: AtomicBool,
}

/// The thread of the GPU that a thread of the host stands for.
struct Place {
    shape: Shape,
    grid: Option<Arc<Grid>>,
    cluster: Arc<Cluster>,
    block: Arc<Block>,
    block_rank: usize,
    /// Its number in the block, with `x` running fastest.
    rank: usize,
    /// At the cluster's barrier, and has yet to wait there.
    has_arrived: Cell<bool>,
    copies: RefCell<copy::Started>,
    products: RefCell<matrix::Started>,
}

impl Place {
    fn number_in_cluster(&self) -> usize {
        self.block_rank * count(self.shape.block) + self.rank
    }
}

std::thread_local! {
    static PLACE: RefCell<Option<Place>> = const { RefCell::new(None) };
}

#[track_caller]
fn here<R>(ask: impl FnOnce(&Place) -> R) -> R {
    let answer = PLACE.with_borrow(|place| place.as_ref().map(ask));
    answer.expect("this is for the threads of a kernel; launch it with `NAME::on_cpu`")
}

fn count(sizes: [u32; 3]) -> usize {
    sizes.iter().map(|&size| size as usize).product()
}

fn position(number: usize, sizes: [u32; 3]) -> Dim3 {
    let [width, height, _] = sizes.map(|size| size as usize);
    (
        number % width,
        number / width % height,
        number / width / height,
    )
        .into()
}

/// Calls `kernel` in each thread of a launch.
///
/// # Safety
///
/// What `kernel` has captured must be fit for that.
#[doc(hidden)]
pub unsafe fn run(launch: Launch, limits: &Limits, kernel: &dyn Fn()) -> Result<(), Error> {
    let shape = launch.shape(limits).map_err(Error::Shape)?;
    let blocks = count(limits.cluster.unwrap_or([1; 3]));
    let clusters = count(shape.grid) / blocks;
    let run = Run {
        shape,
        kernel,
        clusters,
        clusters_at_once: clusters.min(if shape.cooperative {
            usize::MAX
        } else {
            BLOCKS_AT_ONCE.div_ceil(blocks)
        }),
        grid: shape.cooperative.then(Arc::default),
        failure: OnceLock::new(),
    };
    let threads = count(shape.grid).saturating_mul(count(shape.block));
    if shape.cooperative && threads > MOST_THREADS {
        return Err(Error::Threads(std::io::Error::other(format!(
            "a cooperative launch on the CPU takes at most {MOST_THREADS} threads, not {threads}"
        ))));
    }
    // std takes a lock as a thread starts and as it ends, which would order
    // the work of an early thread before that of a late one.
    let all_started = OnceLock::<Barrier>::new();
    thread::scope(|scope| {
        let mut started = 0;
        for number in 0..run.clusters_at_once {
            let first = Cluster::new(number, shape, limits.cluster);
            for thread in 0..blocks * count(shape.block) {
                let (block, rank) = (thread / count(shape.block), thread % count(shape.block));
                let (run, all_started, cluster) = (&run, &all_started, first.clone());
                let work = move || {
                    all_started.wait().wait();
                    run.work(cluster, block, rank)
                };
                let builder = thread::Builder::new().name(format!("kernel thread {rank}"));
                match builder.spawn_scoped(scope, work) {
                    Ok(_) => started += 1,
                    Err(error) => {
                        run.fail(Error::Threads(error));
                        run.work(first.clone(), block, rank);
                    }
                }
            }
        }
        all_started.get_or_init(|| Barrier::new(started));
    });
    run.failure.into_inner().map_or(Ok(()), Err)
}

impl Run<'_> {
    /// The first failure is the cause of the rest.
    fn fail(&self, error: Error) {
        let _ = self.failure.set(error);
    }

    /// Is thread `rank` of that `block` of `cluster`, and of the clusters that follow
    /// it. After a failure it only leaves each, since others may wait there.
    fn work(&self, mut cluster: Arc<Cluster>, block: usize, rank: usize) {
        loop {
            if self.failure.get().is_none() {
                self.call(&cluster, block, rank);
            }
            if let Some(threads) = cluster.leave(block, rank) {
                let block = position(cluster.blocks[0].number, self.shape.grid);
                self.fail(Error::Barrier { block, threads });
            }
            if let (0, Some(grid)) = (rank, &self.grid) {
                grid.ended.store(true, Release);
            }
            let number = cluster.number + self.clusters_at_once;
            if number >= self.clusters {
                return;
            }
            cluster = cluster.followed_by(number);
        }
    }

    fn call(&self, cluster: &Arc<Cluster>, block_rank: usize, rank: usize) {
        let block = &cluster.blocks[block_rank];
        let outer = PLACE.replace(Some(Place {
            shape: self.shape,
            grid: self.grid.clone(),
            cluster: cluster.clone(),
            block: block.clone(),
            block_rank,
            rank,
            has_arrived: Cell::default(),
            copies: RefCell::default(),
            products: RefCell::default(),
        }));
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            (self.kernel)();
            here(|place| place.copies.take()).finish();
        }));
        PLACE.set(outer);
        let Err(payload) = outcome else { return };
        let block = position(block.number, self.shape.grid);
        self.fail(match payload.downcast::<Abandoned>() {
            Ok(abandoned) => Error::Barrier {
                block: position(cluster.blocks[0].number, self.shape.grid),
                threads: abandoned.0,
            },
            Err(payload) => Error::Panic {
                block,
                thread: position(rank, self.shape.block),
                message: match payload.downcast::<String>() {
                    Ok(text) => *text,
                    Err(payload) => payload.downcast_ref().unwrap_or(&"no message").to_string(),
                },
            },
        });
    }
}
