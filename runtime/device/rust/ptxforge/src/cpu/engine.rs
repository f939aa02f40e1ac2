//! What goes on beside the threads of a cluster: its barriers that are not a block's, and
//! the copies that are under way.
//!
//! A copy spoils its destination when it starts, and lands as late as a GPU may have it.

use super::block::Call;
use std::collections::{BTreeMap, HashMap};
use std::mem::{MaybeUninit, take};
use std::string::String;
use std::sync::atomic::{AtomicBool, Ordering::Release};
use std::sync::{Arc, Mutex};
use std::thread::Thread;
use std::{format, vec::Vec};

/// A kernel's mistake. It becomes a panic once the lock is free.
pub type Checked<T = ()> = Result<T, String>;

/// Bytes on their way.
pub struct Write {
    pub to: *mut u8,
    pub bytes: Vec<MaybeUninit<u8>>,
}

// SAFETY: whoever starts a copy promises that nothing else uses its destination.
unsafe impl Send for Write {}

/// Writes, of which a clone holds the same. The first to land one makes it.
#[derive(Clone, Default)]
pub struct Writes(Vec<Arc<Mutex<Option<Write>>>>);

impl Writes {
    pub fn push(&mut self, write: Write) {
        self.0.push(Arc::new(Mutex::new(Some(write))));
    }

    pub fn include(&mut self, others: &Self) {
        let is_due = |write: &&Arc<Mutex<Option<Write>>>| write.lock().unwrap().is_some();
        self.0.extend(others.0.iter().filter(is_due).cloned());
    }

    pub fn land(&self) {
        for write in &self.0 {
            let mut write = write.lock().unwrap();
            if let Some(Write { to, bytes }) = write.take() {
                // SAFETY: as for `Send`.
                unsafe { to.copy_from(bytes.as_ptr().cast(), bytes.len()) };
            }
        }
    }
}

/// An `mbarrier`.
#[derive(Default)]
pub struct Barrier {
    arrivals: u32,
    parity: u32,
    /// Of this phase.
    arrived: u32,
    expected_bytes: usize,
    /// What comes when the phase is waited for.
    writes: Writes,
    coming_arrivals: u32,
    coming_bytes: usize,
}

impl Barrier {
    pub fn new(arrivals: u32) -> Self {
        Self {
            arrivals,
            ..Self::default()
        }
    }

    /// Ends the phase, if nothing but its copies is missing.
    fn catch_up(&mut self) -> Checked {
        let (coming, expected) = (self.coming_bytes, self.expected_bytes);
        if self.arrived + self.coming_arrivals < self.arrivals || coming < expected {
            return Ok(());
        }
        if coming > expected {
            return Err(format!(
                "a barrier expects {expected} bytes, but copies bring {coming}"
            ));
        }
        self.writes.land();
        *self = Self {
            parity: self.parity ^ 1,
            ..Self::new(self.arrivals)
        };
        Ok(())
    }

    fn admit_arrival(&mut self) -> Checked {
        self.catch_up()?;
        match self.arrived + self.coming_arrivals < self.arrivals {
            true => Ok(()),
            false => Err(format!(
                "a barrier gets more than its {} arrivals while it waits for bytes",
                self.arrivals
            )),
        }
    }

    pub fn arrive(&mut self, expecting: u32) -> Checked {
        self.admit_arrival()?;
        self.expected_bytes += expecting as usize;
        self.arrived += 1;
        if self.writes.0.is_empty() {
            self.catch_up()?;
        }
        Ok(())
    }

    pub fn arrive_after(&mut self, writes: &Writes) -> Checked {
        self.admit_arrival()?;
        self.coming_arrivals += 1;
        self.writes.include(writes);
        Ok(())
    }

    pub fn expect(&mut self, bytes: u32) -> Checked {
        self.catch_up()?;
        self.expected_bytes += bytes as usize;
        Ok(())
    }

    pub fn count(&mut self, write: Write) -> Checked {
        self.catch_up()?;
        self.coming_bytes += write.bytes.len();
        self.writes.push(write);
        Ok(())
    }

    pub fn has_ended(&mut self, parity: u32) -> Checked<bool> {
        if self.parity == parity {
            self.catch_up()?;
        }
        Ok(self.parity != parity)
    }
}

#[derive(Clone, Copy)]
pub enum Condition {
    Phase {
        barrier: usize,
        parity: u32,
    },
    /// All threads of the cluster have arrived so often.
    Cluster(usize),
    /// All of the warpgroup that starts with thread `first` have.
    Warpgroup {
        first: usize,
        round: usize,
    },
}

pub struct Waiter {
    pub condition: Condition,
    pub call: Call,
    /// The rank of its block.
    pub block: usize,
    pub thread: Thread,
    pub is_met: Arc<AtomicBool>,
}

/// Threads have their numbers in the cluster here.
#[derive(Default)]
pub struct Engine {
    pub barriers: HashMap<usize, Barrier>,
    /// How often each thread has arrived at the cluster's barrier, and at its warpgroup's.
    pub cluster_rounds: Vec<usize>,
    pub warpgroup_rounds: Vec<usize>,
    /// For pieces of 16 bytes of tiles, who has written them and not yet fenced that.
    pub unfenced: BTreeMap<usize, Vec<usize>>,
    pub waiters: Vec<Waiter>,
}

/// The rounds of a thread that has returned, which the cluster's barrier waits for no more.
pub const RETURNED: usize = usize::MAX;

impl Engine {
    pub fn new(threads: usize) -> Self {
        Self {
            cluster_rounds: std::vec![0; threads],
            warpgroup_rounds: std::vec![0; threads],
            ..Self::default()
        }
    }

    pub fn barrier(&mut self, address: usize) -> Checked<&mut Barrier> {
        let found = self.barriers.get_mut(&address);
        found.ok_or_else(|| "this barrier has not been initialized".into())
    }

    pub fn require_fenced(&self, start: usize, bytes: usize) -> Checked {
        match self.unfenced.range(start..start + bytes).next() {
            None => Ok(()),
            Some(_) => {
                Err("this reads a tile whose writer has not called `bulk::fence` since".into())
            }
        }
    }

    /// Lets those go on that may. Each is counted by `resume` before it can see that.
    pub fn settle(&mut self, resume: impl Fn()) -> Checked {
        if self.waiters.is_empty() {
            return Ok(());
        }
        let cluster_round = self.cluster_rounds.iter().copied().min().unwrap_or(0);
        let mut outcome = Ok(());
        for waiter in take(&mut self.waiters) {
            let is_met = match waiter.condition {
                Condition::Phase { barrier, parity } => {
                    let ended = self
                        .barrier(barrier)
                        .and_then(|barrier| barrier.has_ended(parity));
                    ended.unwrap_or_else(|mistake| {
                        outcome = Err(mistake);
                        false
                    })
                }
                Condition::Cluster(round) => cluster_round >= round,
                Condition::Warpgroup { first, round } => {
                    let rounds = &self.warpgroup_rounds[first..][..crate::matrix::warpgroup::SIZE];
                    rounds.iter().all(|&other| other >= round)
                }
            };
            if is_met {
                resume();
                waiter.is_met.store(true, Release);
                waiter.thread.unpark();
            } else {
                self.waiters.push(waiter);
            }
        }
        outcome
    }

    /// What `waiter` waits for, to follow "waits".
    pub fn describe(&self, waiter: &Waiter) -> String {
        let what = match waiter.condition {
            Condition::Phase { barrier, .. } => {
                self.barriers
                    .get(&barrier)
                    .map_or("a barrier".into(), |it| {
                        format!(
                            "a barrier that has {} of {} arrivals and {} of {} bytes,",
                            it.arrived + it.coming_arrivals,
                            it.arrivals,
                            it.coming_bytes,
                            it.expected_bytes
                        )
                    })
            }
            Condition::Cluster(_) => "the cluster".into(),
            Condition::Warpgroup { .. } => "the warpgroup".into(),
        };
        format!("for {what}")
    }
}
