//! A program's threads.
//!
//! A program is one launch of blocks of one thread, so each has a warp to itself.
//! Block 0 runs `main`. The others are all on the GPU from the start, and each
//! waits at its own slot for work.

use crate::futex::{Patience, deadline};
use crate::protocol::Ending;
use crate::time::Instant;
use crate::{Error, Result, gpu, heap, process};
use core::cell::Cell;
use core::ptr::NonNull;
use core::sync::atomic::{AtomicU32, Ordering::*};

type Work = extern "C" fn(u64);

/// A slot's turn is one of these, plus `PHASES` for each thread that it has run.
const FREE: u32 = 0;
const CLAIMED: u32 = 1;
const BUSY: u32 = 2;
const PHASES: u32 = 4;

struct Slot {
    turn: AtomicU32,
    work: Cell<Option<(Work, u64)>>,
}

// The turn says who may touch the work.
unsafe impl Sync for Slot {}

pub(crate) const MAX_THREADS: usize = 1024;

static SLOTS: [Slot; MAX_THREADS] = [const {
    Slot {
        turn: AtomicU32::new(FREE),
        work: Cell::new(None),
    }
}; MAX_THREADS];

/// The threads that have been spawned and have not ended.
static SPAWNED: AtomicU32 = AtomicU32::new(0);
/// The host numbers the runs of a program from 1. A kernel has none.
static RUN: AtomicU32 = AtomicU32::new(0);
/// The last run that has ended.
static STOPPED: AtomicU32 = AtomicU32::new(0);

fn slots() -> &'static [Slot] {
    let count = if in_program() { gpu::blocks() - 1 } else { 0 };
    &SLOTS[..(count as usize).min(MAX_THREADS)]
}

pub(crate) fn in_program() -> bool {
    RUN.load(Relaxed) != 0
}

/// Ends this thread, and each other when it next waits. In a kernel, whose
/// threads may never wait, it fails the launch.
pub(crate) fn stop_all() -> ! {
    match RUN.load(Relaxed) {
        0 => gpu::trap(),
        run => STOPPED.store(run, Relaxed),
    }
    gpu::end_thread()
}

pub(crate) fn end_if_stopped() {
    let run = RUN.load(Relaxed);
    if run != 0 && STOPPED.load(Relaxed) == run {
        gpu::end_thread()
    }
}

/// The linker gives each call of this function thread-locals of its own, and
/// drops them at its end.
#[unsafe(export_name = "__ptxforge_run_thread")]
#[inline(never)]
extern "C" fn run_thread(work: Work, argument: u64) {
    work(argument)
}

extern "C" fn run_main(_: u64) {
    unsafe extern "C" {
        /// What rustc makes of `fn main`. The linker drops this code without it.
        #[linkage = "extern_weak"]
        static main: Option<unsafe extern "C" fn(i32, *const *const u8) -> i32>;
    }
    let status = unsafe { main.map_or(1, |entry| entry(0, core::ptr::null())) };
    STATUS.store(status as u32, Relaxed);
}

static STATUS: AtomicU32 = AtomicU32::new(0);

#[unsafe(export_name = "__ptxforge_start")]
pub(crate) unsafe extern "ptx-kernel" fn start(run: u32, memory: *mut u8, bytes: usize) {
    if gpu::block() == 0 {
        RUN.store(run, Relaxed);
        unsafe { heap::set_up(memory, bytes) };
        run_thread(run_main, 0);
        let ending = match SPAWNED.load(Acquire) {
            0 => Ending::Returned,
            _ => Ending::Exited,
        };
        process::end(ending, STATUS.load(Relaxed).into(), "");
    }
    let Some(slot) = SLOTS.get(gpu::block() as usize - 1) else {
        return;
    };
    let mut patience = Patience::new();
    while STOPPED.load(Relaxed) != run {
        let turn = slot.turn.load(Relaxed);
        if turn % PHASES != BUSY {
            patience.nap();
            continue;
        }
        core::sync::atomic::fence(Acquire);
        if let Some((work, argument)) = slot.work.take() {
            run_thread(work, argument);
        }
        SPAWNED.fetch_sub(1, Release);
        slot.turn.store(turn.wrapping_add(PHASES - BUSY), Release);
        patience = Patience::new();
    }
}

/// A slot, and its turn while the thread runs.
#[derive(Clone, Copy)]
pub struct ThreadHandle(&'static Slot, u32);

/// A thread's variables are on the heap, so its stack needs no size.
pub fn spawn(work: Work, _stack: usize, argument: u64) -> Result<ThreadHandle> {
    if !in_program() {
        return Err(Error::NotImplemented);
    }
    for slot in slots() {
        let free = slot.turn.load(Relaxed) / PHASES * PHASES;
        let claim = slot
            .turn
            .compare_exchange(free, free + CLAIMED, Acquire, Relaxed);
        if claim.is_ok() {
            SPAWNED.fetch_add(1, Relaxed);
            slot.work.set(Some((work, argument)));
            slot.turn.store(free + BUSY, Release);
            return Ok(ThreadHandle(slot, free + BUSY));
        }
    }
    Err(Error::NotReady)
}

pub fn join(ThreadHandle(slot, busy): ThreadHandle) -> Result<()> {
    let mut patience = Patience::new();
    while slot.turn.load(Acquire) == busy {
        patience.wait();
    }
    Ok(())
}

/// How many threads may be spawned.
pub fn num_cpus() -> usize {
    slots().len().max(1)
}

#[thread_local]
static NAME: Cell<Option<NonNull<str>>> = Cell::new(None);

/// `std` passes the name in the thread's handle, which outlives its code.
pub fn set_name(name: &str) -> Result<()> {
    NAME.set(Some(name.into()));
    Ok(())
}

pub(crate) fn name() -> &'static str {
    match NAME.get() {
        Some(name) => unsafe { name.as_ref() },
        None if gpu::block() == 0 => "main",
        None => "<unnamed>",
    }
}

pub fn yield_now() {
    Patience::new().wait();
}

pub fn sleep_until(time: Instant) {
    let end = deadline(
        time.checked_sub_instant(&Instant::now())
            .unwrap_or_default(),
    );
    let mut patience = Patience::new();
    while gpu::nanoseconds() < end {
        patience.wait();
    }
}
