//! Waiting. A GPU cannot wake a thread, so a waiter watches the word, and naps.

use crate::{gpu, thread};
use core::sync::atomic::{AtomicU32, Ordering};
use core::time::Duration;

pub type Primitive = u32;
pub type SmallPrimitive = u32;
pub type SmallFutex = Futex;

/// The word of a `Mutex`, `RwLock`, `Condvar` or `Once`.
///
/// It is no `AtomicU32`, whose methods would be compiled into users' crates,
/// and there have the scope of the whole system.
#[repr(transparent)]
pub struct Futex(AtomicU32);

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        pub fn $name(&self, $($argument: $type),*) $(-> $result)? {
            self.0.$name($($argument),*)
        }
    )*};
}

type Exchanged = Result<u32, u32>;

impl Futex {
    #[inline]
    #[rustc_const_stable_indirect]
    pub const fn new(value: u32) -> Self {
        Self(AtomicU32::new(value))
    }

    #[inline]
    pub fn get_mut(&mut self) -> &mut u32 {
        self.0.get_mut()
    }

    forward! {
        load(order: Ordering) -> u32;
        store(value: u32, order: Ordering);
        swap(value: u32, order: Ordering) -> u32;
        fetch_add(value: u32, order: Ordering) -> u32;
        fetch_sub(value: u32, order: Ordering) -> u32;
        compare_exchange(old: u32, new: u32, won: Ordering, lost: Ordering) -> Exchanged;
        compare_exchange_weak(old: u32, new: u32, won: Ordering, lost: Ordering) -> Exchanged;
    }

    pub fn try_update(
        &self,
        won: Ordering,
        lost: Ordering,
        mut change: impl FnMut(u32) -> Option<u32>,
    ) -> Exchanged {
        let mut seen = self.load(lost);
        loop {
            match self.compare_exchange_weak(seen, change(seen).ok_or(seen)?, won, lost) {
                Err(other) => seen = other,
                done => return done,
            }
        }
    }
}

/// Naps that grow by an eighth. A crowd of waiters soon leaves the memory to the
/// thread that they wait for, and none oversleeps by much of its wait.
pub(crate) struct Patience(u32);

impl Patience {
    const LONGEST_NANOSECONDS: u32 = 100_000;

    pub fn new() -> Self {
        Self(64)
    }

    pub fn nap(&mut self) {
        gpu::nap(self.0);
        self.0 = (self.0 + self.0 / 8).min(Self::LONGEST_NANOSECONDS);
    }

    /// Naps, or ends this thread if the program has ended.
    pub fn wait(&mut self) {
        thread::end_if_stopped();
        self.nap();
    }
}

/// The time on the GPU's clock at which `duration` will have passed.
pub(crate) fn deadline(duration: Duration) -> u64 {
    gpu::nanoseconds().saturating_add(duration.as_nanos().try_into().unwrap_or(u64::MAX))
}

#[inline(never)]
fn wait_until(futex: &Futex, expected: u32, deadline: u64) -> bool {
    let mut patience = Patience::new();
    while futex.load(Ordering::Relaxed) == expected {
        if gpu::nanoseconds() >= deadline {
            return false;
        }
        patience.wait();
    }
    true
}

/// False if the time ran out.
pub fn futex_wait(futex: &Futex, expected: u32, timeout: Option<Duration>) -> bool {
    wait_until(futex, expected, timeout.map_or(u64::MAX, deadline))
}

/// False says that no thread is known to have woken.
#[inline]
pub fn futex_wake(_: &Futex) -> bool {
    false
}

#[inline]
pub fn futex_wake_all(_: &Futex) {}
