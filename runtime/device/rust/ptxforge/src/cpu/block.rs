//! Where the threads of a block wait for each other.

use super::cluster::Cluster;
use super::matrix::Lanes;
use super::memory::Memory;
use super::warp::{Request, Warp};
use crate::warp::SIZE;
use std::collections::BTreeMap;
use std::panic::{Location, resume_unwind};
use std::string::String;
use std::sync::{Condvar, Mutex, MutexGuard};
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
    /// For each warp.
    pub lanes: Vec<Lanes>,
    threads: usize,
    barrier: Meeting<Barrier>,
    warps: Vec<Meeting<Warp>>,
}

impl Block {
    pub fn new(number: usize, threads: usize) -> Self {
        let warp = |first: usize| Meeting::new(Warp::new((threads - first).min(SIZE)));
        Self {
            number,
            memory: Memory::default(),
            threads,
            lanes: (0..threads)
                .step_by(SIZE)
                .map(|_| Lanes::default())
                .collect(),
            barrier: Meeting::new(Barrier::default()),
            warps: (0..threads).step_by(SIZE).map(warp).collect(),
        }
    }

    /// Gives the number of threads whose `vote` holds.
    pub fn sync(&self, cluster: &Cluster, call: Call, vote: bool) -> usize {
        let mut barrier = self.barrier.lock();
        barrier.waiting.push(call);
        barrier.votes += usize::from(vote);
        let all = barrier.waiting.len() == self.threads;
        if all && barrier.waiting.iter().all(|&other| other == call) {
            barrier.waiting.clear();
            barrier.round += 1;
            cluster.resume(self.threads - 1);
            barrier.outcome = core::mem::take(&mut barrier.votes);
            self.barrier.changed.notify_all();
            return barrier.outcome;
        }
        let round = barrier.round;
        drop(barrier);
        Self::wait(cluster, &self.barrier, |barrier| {
            (barrier.round != round).then_some(barrier.outcome)
        })
    }

    pub fn exchange(&self, cluster: &Cluster, rank: usize, request: Request) -> u32 {
        let (meeting, lane) = (&self.warps[rank / SIZE], rank % SIZE);
        Self::update(cluster, meeting, |warp| warp.ask(lane, request));
        Self::wait(cluster, meeting, |warp| warp.answer(lane))
    }

    /// Notes that a thread has returned.
    pub fn leave(&self, cluster: &Cluster, rank: usize) {
        Self::update(cluster, &self.warps[rank / SIZE], |warp| {
            warp.leave(rank % SIZE)
        });
    }

    /// `change` tells how many lanes it has answered.
    fn update(cluster: &Cluster, meeting: &Meeting<Warp>, change: impl FnOnce(&mut Warp) -> usize) {
        let mut warp = meeting.lock();
        let answered = change(&mut warp);
        if answered > 0 {
            cluster.resume(answered);
            meeting.changed.notify_all();
        }
    }

    fn wait<State, R>(
        cluster: &Cluster,
        meeting: &Meeting<State>,
        ready: impl Fn(&mut State) -> Option<R>,
    ) -> R {
        cluster.pause();
        let mut state = meeting.lock();
        loop {
            if let Some(result) = ready(&mut state) {
                return result;
            }
            if let Some(threads) = cluster.stuck.get() {
                drop(state);
                resume_unwind(Box::new(Abandoned(threads.clone())));
            }
            state = meeting
                .changed
                .wait(state)
                .expect("no kernel runs under the lock");
        }
    }

    pub fn wake(&self) {
        self.barrier.wake();
        self.warps.iter().for_each(Meeting::wake);
    }

    /// A line for each place at which threads wait, if any do. `others` has those that wait
    /// in the cluster's engine.
    pub fn describe(&self, others: impl Iterator<Item = (Call, String)>) -> Option<String> {
        let mut places = BTreeMap::<(Call, String), usize>::new();
        let mut note = |place| *places.entry(place).or_default() += 1;
        others.for_each(&mut note);
        for &call in &self.barrier.lock().waiting {
            note((call, "at the barrier".into()));
        }
        for meeting in &self.warps {
            for request in meeting.lock().waiting() {
                note((
                    request.call,
                    format!("for the lanes {:#010x}", request.mask),
                ));
            }
        }
        let line = |count: usize, one: &str, several: &str, rest: &str| match count {
            0 => String::new(),
            1 => format!("\n  1 thread {one} {rest}"),
            _ => format!("\n  {count} threads {several} {rest}"),
        };
        let waiting = |((call, what), &count): (&(Call, String), _)| {
            line(count, "waits", "wait", &format!("{what} at {call}"))
        };
        let returned = self.threads - places.values().sum::<usize>();
        let lines: String = places.iter().map(waiting).collect();
        (!places.is_empty()).then(|| lines + &line(returned, "has", "have", "returned"))
    }
}
