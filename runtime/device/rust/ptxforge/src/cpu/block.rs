//! Where the threads of a block wait for each other.
//!
//! `running` counts the threads that neither wait nor have returned. The thread
//! that brings it to zero while some wait has found that they wait for ever.

use super::memory::Memory;
use super::warp::{Request, Warp};
use crate::warp::SIZE;
use std::collections::BTreeMap;
use std::panic::{Location, resume_unwind};
use std::string::String;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock};
use std::{boxed::Box, format, vec::Vec};

pub type Call = &'static Location<'static>;

/// Unwinds a thread that would wait for ever. It says where all of them are.
pub struct Abandoned(pub String);

struct Meeting<State> {
    state: Mutex<State>,
    changed: Condvar,
}

impl<State> Meeting<State> {
    fn new(state: State) -> Self {
        Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no kernel runs under the lock")
    }

    /// The lock keeps this from falling between a thread's test and its wait.
    fn wake(&self) {
        drop(self.lock());
        self.changed.notify_all();
    }
}

#[derive(Default)]
struct Barrier {
    waiting: Vec<Call>,
    /// How often all have met.
    round: usize,
    /// How many have said yes: in this round so far, and in the last.
    votes: usize,
    outcome: usize,
}

pub struct Block {
    /// In the grid, with `x` running fastest.
    pub number: usize,
    pub memory: Memory,
    threads: usize,
    running: AtomicUsize,
    stuck: OnceLock<String>,
    barrier: Meeting<Barrier>,
    warps: Vec<Meeting<Warp>>,
    next: OnceLock<Arc<Block>>,
}

impl Block {
    pub fn new(number: usize, threads: usize) -> Self {
        let warp = |first: usize| Meeting::new(Warp::new((threads - first).min(SIZE)));
        Self {
            number,
            memory: Memory::default(),
            threads,
            running: AtomicUsize::new(threads),
            stuck: OnceLock::new(),
            barrier: Meeting::new(Barrier::default()),
            warps: (0..threads).step_by(SIZE).map(warp).collect(),
            next: OnceLock::new(),
        }
    }

    /// The block that the same threads of the host run next.
    pub fn followed_by(&self, number: usize) -> Arc<Self> {
        let make = || Arc::new(Self::new(number, self.threads));
        self.next.get_or_init(make).clone()
    }

    /// Gives the number of threads whose `vote` holds.
    pub fn sync(&self, call: Call, vote: bool) -> usize {
        let mut barrier = self.barrier.lock();
        barrier.waiting.push(call);
        barrier.votes += usize::from(vote);
        let all = barrier.waiting.len() == self.threads;
        if all && barrier.waiting.iter().all(|&other| other == call) {
            barrier.waiting.clear();
            barrier.round += 1;
            self.running.fetch_add(self.threads - 1, Relaxed);
            barrier.outcome = core::mem::take(&mut barrier.votes);
            self.barrier.changed.notify_all();
            return barrier.outcome;
        }
        let round = barrier.round;
        drop(barrier);
        self.wait(&self.barrier, |barrier| {
            (barrier.round != round).then_some(barrier.outcome)
        })
    }

    pub fn exchange(&self, rank: usize, request: Request) -> u32 {
        let (meeting, lane) = (&self.warps[rank / SIZE], rank % SIZE);
        self.update(meeting, |warp| warp.ask(lane, request));
        self.wait(meeting, |warp| warp.answer(lane))
    }

    /// Notes that a thread has returned. If that leaves others waiting for
    /// ever, says where they are.
    pub fn leave(&self, rank: usize) -> Option<String> {
        self.update(&self.warps[rank / SIZE], |warp| warp.leave(rank % SIZE));
        self.pause();
        self.stuck.get().cloned()
    }

    /// `change` tells how many lanes it has answered.
    fn update(&self, meeting: &Meeting<Warp>, change: impl FnOnce(&mut Warp) -> usize) {
        let mut warp = meeting.lock();
        let answered = change(&mut warp);
        if answered > 0 {
            self.running.fetch_add(answered, Relaxed);
            meeting.changed.notify_all();
        }
    }

    fn wait<State, R>(
        &self,
        meeting: &Meeting<State>,
        ready: impl Fn(&mut State) -> Option<R>,
    ) -> R {
        self.pause();
        let mut state = meeting.lock();
        loop {
            if let Some(result) = ready(&mut state) {
                return result;
            }
            if let Some(threads) = self.stuck.get() {
                drop(state);
                resume_unwind(Box::new(Abandoned(threads.clone())));
            }
            state = meeting
                .changed
                .wait(state)
                .expect("no kernel runs under the lock");
        }
    }

    fn pause(&self) {
        if self.running.fetch_sub(1, Relaxed) == 1
            && let Some(threads) = self.describe()
        {
            let _ = self.stuck.set(threads);
            self.barrier.wake();
            self.warps.iter().for_each(Meeting::wake);
        }
    }

    /// A line for each place at which threads wait, if any do.
    fn describe(&self) -> Option<String> {
        let mut places = BTreeMap::<(Call, Option<u32>), usize>::new();
        for &call in &self.barrier.lock().waiting {
            *places.entry((call, None)).or_default() += 1;
        }
        for meeting in &self.warps {
            for request in meeting.lock().waiting() {
                *places
                    .entry((request.call, Some(request.mask)))
                    .or_default() += 1;
            }
        }
        let line = |count: usize, one: &str, several: &str, rest: &str| match count {
            0 => String::new(),
            1 => format!("\n  1 thread {one} {rest}"),
            _ => format!("\n  {count} threads {several} {rest}"),
        };
        let waiting = |(&(call, mask), &count): (&(Call, Option<u32>), _)| {
            let place = match mask {
                Some(mask) => format!("for the lanes {mask:#010x} at {call}"),
                None => format!("at the barrier at {call}"),
            };
            line(count, "waits", "wait", &place)
        };
        let returned = self.threads - places.values().sum::<usize>();
        let lines: String = places.iter().map(waiting).collect();
        (!places.is_empty()).then(|| lines + &line(returned, "has", "have", "returned"))
    }
}
