//! The blocks that run together, and what `cluster/gpu.rs` has for their threads. A launch
//! without clusters has one for each block.
//!
//! `running` counts the threads that neither wait nor have returned. The thread that brings
//! it to zero while some wait has found that they wait for ever.

use super::block::{Abandoned, Block};
use super::engine::{Checked, Condition, Engine, RETURNED, Waiter};
use super::{count, here, position};
use crate::Shape;
use crate::thread::Dim3;
use std::panic::{Location, resume_unwind};
use std::string::String;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::{boxed::Box, format, thread, vec::Vec};

pub struct Cluster {
    /// In the grid, with `x` running fastest.
    pub number: usize,
    pub blocks: Vec<Arc<Block>>,
    pub stuck: OnceLock<String>,
    shape: Shape,
    /// Of a kernel that has asked for clusters.
    sizes: Option<[u32; 3]>,
    running: AtomicUsize,
    engine: Mutex<Engine>,
    next: OnceLock<Arc<Cluster>>,
}

impl Cluster {
    pub fn new(number: usize, shape: Shape, sizes: Option<[u32; 3]>) -> Arc<Self> {
        let (dim, threads) = (sizes.unwrap_or([1; 3]), count(shape.block));
        let corner = position(number, clusters(shape, dim));
        let block = |rank| {
            let inside = position(rank, dim);
            let x = corner.x * dim[0] as usize + inside.x;
            let y = corner.y * dim[1] as usize + inside.y;
            let z = corner.z * dim[2] as usize + inside.z;
            let number = (z * shape.grid[1] as usize + y) * shape.grid[0] as usize + x;
            Arc::new(Block::new(number, threads))
        };
        Arc::new(Self {
            number,
            blocks: (0..count(dim)).map(block).collect(),
            stuck: OnceLock::new(),
            shape,
            sizes,
            running: AtomicUsize::new(count(dim) * threads),
            engine: Mutex::new(Engine::new(count(dim) * threads)),
            next: OnceLock::new(),
        })
    }

    /// The cluster that the same threads of the host run next.
    pub fn followed_by(&self, number: usize) -> Arc<Self> {
        let make = || Self::new(number, self.shape, self.sizes);
        self.next.get_or_init(make).clone()
    }

    fn dim(&self) -> [u32; 3] {
        self.sizes.unwrap_or([1; 3])
    }

    fn engine(&self) -> MutexGuard<'_, Engine> {
        self.engine.lock().expect("no kernel runs under the lock")
    }

    fn update<R>(&self, change: impl FnOnce(&mut Engine) -> Checked<R>) -> Checked<R> {
        let mut engine = self.engine();
        let result = change(&mut engine)?;
        engine.settle(|| self.resume(1))?;
        Ok(result)
    }

    pub fn has_ended(&self, engine: &Engine, block: usize) -> bool {
        let threads = count(self.shape.block);
        let rounds = &engine.cluster_rounds[block * threads..][..threads];
        rounds.iter().all(|&rounds| rounds == RETURNED)
    }

    /// Notes that a thread has returned. If that leaves others waiting for ever, says where
    /// they are.
    pub fn leave(&self, block: usize, rank: usize) -> Option<String> {
        self.blocks[block].leave(self, rank);
        if self.sizes.is_some() {
            // A mistake that shows here has been reported by the thread that made it.
            let _ = self.update(|engine| {
                engine.cluster_rounds[block * count(self.shape.block) + rank] = RETURNED;
                Ok(())
            });
        }
        self.pause();
        self.stuck.get().cloned()
    }

    pub fn resume(&self, threads: usize) {
        self.running.fetch_add(threads, Relaxed);
    }

    pub fn pause(&self) {
        if self.running.fetch_sub(1, Relaxed) == 1
            && let Some(threads) = self.describe()
        {
            let _ = self.stuck.set(threads);
            self.blocks.iter().for_each(|block| block.wake());
            let engine = self.engine();
            engine
                .waiters
                .iter()
                .for_each(|waiter| waiter.thread.unpark());
        }
    }

    /// A line for each place at which threads wait, if any do.
    fn describe(&self) -> Option<String> {
        let engine = self.engine();
        let lines = self.blocks.iter().enumerate().filter_map(|(rank, block)| {
            let waiters = engine.waiters.iter().filter(|waiter| waiter.block == rank);
            let lines =
                block.describe(waiters.map(|waiter| (waiter.call, engine.describe(waiter))))?;
            Some(match self.blocks.len() {
                1 => lines,
                _ => format!("\n in block {rank} of its cluster:{lines}"),
            })
        });
        lines.reduce(|all, more| all + &more)
    }
}

pub fn clusters(shape: Shape, dim: [u32; 3]) -> [u32; 3] {
    [0, 1, 2].map(|axis| shape.grid[axis] / dim[axis])
}

/// Changes the engine, and lets those go on that waited for that.
#[track_caller]
pub fn with_engine<R>(change: impl FnOnce(&mut Engine) -> Checked<R>) -> R {
    match here(|place| place.cluster.update(change)) {
        Ok(result) => result,
        Err(mistake) => panic!("{mistake}"),
    }
}

#[track_caller]
pub fn wait_until(condition: Condition) {
    let (cluster, block) = here(|place| (place.cluster.clone(), place.block_rank));
    let is_met = Arc::new(AtomicBool::new(false));
    let waiter = Waiter {
        condition,
        call: Location::caller(),
        block,
        thread: thread::current(),
        is_met: is_met.clone(),
    };
    let mut engine = cluster.engine();
    engine.waiters.push(waiter);
    if let Err(mistake) = engine.settle(|| cluster.resume(1)) {
        // This thread will not wait after all.
        engine
            .waiters
            .retain(|waiter| !Arc::ptr_eq(&waiter.is_met, &is_met));
        cluster
            .running
            .fetch_sub(is_met.load(Acquire).into(), Relaxed);
        drop(engine);
        panic!("{mistake}");
    }
    drop(engine);
    cluster.pause();
    while !is_met.load(Acquire) {
        if let Some(threads) = cluster.stuck.get() {
            resume_unwind(Box::new(Abandoned(threads.clone())));
        }
        thread::park();
    }
}

#[track_caller]
pub fn rank() -> usize {
    here(|place| place.block_rank)
}

#[track_caller]
pub fn blocks() -> usize {
    here(|place| place.cluster.blocks.len())
}

#[track_caller]
pub fn block_idx() -> Dim3 {
    here(|place| position(place.block_rank, place.cluster.dim()))
}

#[track_caller]
pub fn dim() -> Dim3 {
    here(|place| super::machine::sizes(place.cluster.dim()))
}

#[track_caller]
pub fn idx() -> Dim3 {
    here(|place| {
        position(
            place.cluster.number,
            clusters(place.shape, place.cluster.dim()),
        )
    })
}

#[track_caller]
pub fn grid_dim() -> Dim3 {
    here(|place| super::machine::sizes(clusters(place.shape, place.cluster.dim())))
}

#[track_caller]
pub fn arrive() {
    let (thread, twice) =
        here(|place| (place.number_in_cluster(), place.has_arrived.replace(true)));
    assert!(
        !twice,
        "a thread must wait for the cluster before it arrives again"
    );
    with_engine(|engine| {
        engine.cluster_rounds[thread] += 1;
        Ok(())
    })
}

#[track_caller]
pub fn wait() {
    let (thread, arrived) = here(|place| (place.number_in_cluster(), place.has_arrived.take()));
    assert!(
        arrived,
        "a thread must arrive before it waits for the cluster"
    );
    wait_until(Condition::Cluster(with_engine(|engine| {
        Ok(engine.cluster_rounds[thread])
    })))
}

#[track_caller]
pub fn twin(shared: *const u8, rank: usize) -> *const u8 {
    let (cluster, found) = here(|place| (place.cluster.clone(), place.block.memory.locate(shared)));
    let (key, layout, offset) = found.expect("this is not in the block's shared memory");
    let block = cluster.blocks.get(rank);
    let block = block.expect("the cluster has no block of this rank");
    block.memory.find(key, layout).wrapping_add(offset)
}
