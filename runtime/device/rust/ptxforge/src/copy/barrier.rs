use super::machine::{self, Address};
use crate::gpu::{Sm80, Sm90, Target};
use core::cell::UnsafeCell;
use core::mem::MaybeUninit;

/// The most arrivals, and the most bytes, that a phase can wait for.
const MOST: usize = (1 << 20) - 1;

/// A barrier in shared memory, at which to arrive and to wait are two steps: an
/// `mbarrier`. It is declared with [`shared!`](crate::shared!), whose promise
/// covers that [`init`](Self::init) comes first.
///
/// A [`Phase`] ends when all its arrivals have come, and all the bytes that were
/// announced for it. Then the next begins. What a thread has written before it
/// arrives is visible to those that have waited for that phase.
///
/// With too few arrivals or bytes a GPU hangs, and with too many it lets threads
/// through early or stops the kernel. A launch on the CPU reports what it can see
/// of both.
#[repr(transparent)]
pub struct Barrier(UnsafeCell<MaybeUninit<u64>>);

/// Which round of a [`Barrier`] to wait for. A GPU tells only even rounds from odd
/// ones, so a thread must not fall two behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phase(u32);

impl Phase {
    /// The phase that [`Barrier::init`] begins.
    pub const FIRST: Self = Self(0);
    /// Counts as ended while the first lasts, as suits a buffer that starts free.
    pub const BEFORE_FIRST: Self = Self(1);

    /// The phase after this one.
    #[inline(always)]
    #[must_use]
    pub const fn next(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[inline(always)]
#[track_caller]
fn counted(bytes: usize) -> u32 {
    assert!(bytes <= MOST, "a phase waits for less than 1 MiB");
    bytes as u32
}

impl Barrier {
    #[inline(always)]
    pub(super) fn address(&self) -> Address {
        Address::of(self.0.get())
    }

    #[inline(always)]
    #[track_caller]
    pub(super) unsafe fn init_unfenced(&self, arrivals: usize) {
        assert!(
            matches!(arrivals, 1..=MOST),
            "a phase takes from 1 to 2^20 - 1 arrivals"
        );
        unsafe { machine::init(self.address(), arrivals as u32) }
    }

    /// Begins the first phase. Each phase will take `arrivals`. This includes the
    /// fence after which the copy engine sees the barrier.
    ///
    /// # Safety
    ///
    /// One thread calls it, while nothing uses the barrier. Others may use it after
    /// a [`sync_block`](crate::thread::sync_block), and those of other blocks after a
    /// [`cluster::sync`](crate::cluster::sync).
    #[inline(always)]
    #[track_caller]
    pub unsafe fn init(&self, arrivals: usize)
    where
        for<'a> Target: Sm80,
    {
        unsafe { self.init_unfenced(arrivals) };
        machine::fence_inits();
    }

    /// Counts one arrival.
    #[inline(always)]
    #[track_caller]
    pub fn arrive(&self)
    where
        for<'a> Target: Sm80,
    {
        machine::arrive(self.address())
    }

    /// Counts one arrival once all the copies that this thread has
    /// [`start`](super::start)ed so far have landed. It does not wait for them.
    #[inline(always)]
    #[track_caller]
    pub fn arrive_after_copies(&self)
    where
        for<'a> Target: Sm80,
    {
        machine::arrive_after_copies(self.address())
    }

    /// Makes this phase also wait for `bytes` of [`bulk`](super::bulk) or
    /// [tensor](super::TensorMap) copies.
    #[inline(always)]
    #[track_caller]
    pub fn expect(&self, bytes: usize)
    where
        for<'a> Target: Sm90,
    {
        machine::expect(self.address(), counted(bytes))
    }

    /// [`expect`](Self::expect) and then [`arrive`](Self::arrive), in one instruction.
    #[inline(always)]
    #[track_caller]
    pub fn arrive_expecting(&self, bytes: usize)
    where
        for<'a> Target: Sm90,
    {
        machine::arrive_expecting(self.address(), counted(bytes))
    }

    /// Counts one arrival at this barrier's twin in the block `rank` of the cluster.
    /// There, [`wait_for_cluster`](Self::wait_for_cluster) makes this thread's
    /// earlier writes visible.
    ///
    /// # Safety
    ///
    /// That block must exist, must have initialized its barrier, and must not have
    /// ended.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn arrive_in(&self, rank: usize)
    where
        for<'a> Target: Sm90,
    {
        unsafe { machine::arrive_releasing(self.address().in_block(rank)) }
    }

    /// Whether `phase` has ended. If so, this is as good as a [`wait`](Self::wait).
    #[inline(always)]
    #[track_caller]
    pub fn has_ended(&self, phase: Phase) -> bool
    where
        for<'a> Target: Sm80,
    {
        machine::has_ended(self.address(), phase.0)
    }

    /// Waits until `phase` has ended.
    #[inline(always)]
    #[track_caller]
    pub fn wait(&self, phase: Phase)
    where
        for<'a> Target: Sm80,
    {
        machine::wait_for(self.address(), phase.0)
    }

    /// As [`wait`](Self::wait), and also sees what threads of other blocks have written
    /// before their [`arrive_in`](Self::arrive_in). Copies from other blocks do not
    /// need that.
    #[inline(always)]
    #[track_caller]
    pub fn wait_for_cluster(&self, phase: Phase)
    where
        for<'a> Target: Sm90,
    {
        machine::wait_acquiring(self.address(), phase.0)
    }
}
