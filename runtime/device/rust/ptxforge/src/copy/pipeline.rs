use super::{Barrier, Phase, machine};
use crate::gpu::{Sm80, Sm90, Target};
use crate::{cluster, warp};

/// A ring of `STAGES` buffers in shared memory, which a [`Producer`] fills while
/// [`Consumer`]s work on those before. Each has a barrier that says it is full, and
/// one that says it is free.
#[repr(C)]
pub struct Pipeline<T, const STAGES: usize> {
    stages: [T; STAGES],
    full: [Barrier; STAGES],
    free: [Barrier; STAGES],
}

/// A stage of the ring, and the phase of its barrier in this lap.
#[derive(Clone, Copy)]
struct Cursor<const STAGES: usize> {
    stage: u32,
    phase: Phase,
}

impl<const STAGES: usize> Cursor<STAGES> {
    #[inline(always)]
    fn new(phase: Phase) -> Self {
        const { assert!(STAGES > 0, "a pipeline needs a stage") };
        Self { stage: 0, phase }
    }

    /// Gives where it was.
    #[inline(always)]
    fn advance(&mut self) -> (usize, Phase) {
        let Self { stage, phase } = *self;
        // SAFETY: it starts at zero, and wraps here.
        unsafe { core::hint::assert_unchecked((stage as usize) < STAGES) };
        let wraps = stage as usize == STAGES - 1;
        self.stage = if wraps { 0 } else { stage + 1 };
        self.phase = if wraps { phase.next() } else { phase };
        (stage as usize, phase)
    }
}

impl<T, const STAGES: usize> Pipeline<T, STAGES> {
    /// Makes all stages free. One will be full after `arrivals` at its barrier, and
    /// free again once so many `warps` have released it.
    ///
    /// # Safety
    ///
    /// As for [`Barrier::init`].
    #[inline(always)]
    #[track_caller]
    pub unsafe fn init(&self, arrivals: usize, warps: usize)
    where
        for<'a> Target: Sm80,
    {
        for stage in 0..STAGES {
            unsafe {
                self.full[stage].init_unfenced(arrivals);
                self.free[stage].init_unfenced(warps);
            }
        }
        machine::fence_inits();
    }

    /// Starts at the first stage, so a thread takes it once.
    #[inline(always)]
    pub fn producer(&self) -> Producer<'_, T, STAGES> {
        Producer {
            pipeline: self,
            next: Cursor::new(Phase::BEFORE_FIRST),
        }
    }

    /// Starts at the first stage, so a thread takes it once.
    #[inline(always)]
    pub fn consumer(&self) -> Consumer<'_, T, STAGES> {
        Consumer {
            pipeline: self,
            next: Cursor::new(Phase::FIRST),
            held: Cursor::new(Phase::FIRST),
        }
    }
}

/// The place in a [`Pipeline`] of a thread that fills it.
pub struct Producer<'p, T, const STAGES: usize> {
    pipeline: &'p Pipeline<T, STAGES>,
    next: Cursor<STAGES>,
}

impl<'p, T, const STAGES: usize> Producer<'p, T, STAGES> {
    /// Waits until the next stage is free. Gives it, and the barrier at which to arrive
    /// and to count the copies that fill it.
    #[inline(always)]
    #[track_caller]
    pub fn acquire(&mut self) -> (&'p T, &'p Barrier)
    where
        for<'a> Target: Sm80,
    {
        let (stage, phase) = self.next.advance();
        self.pipeline.free[stage].wait(phase);
        (&self.pipeline.stages[stage], &self.pipeline.full[stage])
    }
}

/// The place in a [`Pipeline`] of a thread that reads it. A warp may hold several
/// stages, and releases them in their order.
pub struct Consumer<'p, T, const STAGES: usize> {
    pipeline: &'p Pipeline<T, STAGES>,
    next: Cursor<STAGES>,
    held: Cursor<STAGES>,
}

impl<'p, T, const STAGES: usize> Consumer<'p, T, STAGES> {
    /// Waits until the next stage is full, and gives it.
    #[inline(always)]
    #[track_caller]
    pub fn wait(&mut self) -> &'p T
    where
        for<'a> Target: Sm80,
    {
        let (stage, phase) = self.next.advance();
        self.pipeline.full[stage].wait(phase);
        &self.pipeline.stages[stage]
    }

    /// Says that this warp has done with its oldest stage. All its lanes call it.
    #[inline(always)]
    #[track_caller]
    pub fn release(&mut self)
    where
        for<'a> Target: Sm80,
    {
        let (stage, _) = self.held.advance();
        warp::sync(warp::ALL);
        if warp::lane() == 0 {
            self.pipeline.free[stage].arrive();
        }
    }

    /// Says so to every block of the cluster, as producers need that multicast. Then
    /// the `warps` of [`Pipeline::init`] are those of all blocks.
    ///
    /// # Safety
    ///
    /// Each block must have initialized its pipeline, and must not have ended.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn release_in_cluster(&mut self)
    where
        for<'a> Target: Sm90,
    {
        let (stage, _) = self.held.advance();
        warp::sync(warp::ALL);
        if warp::lane() < cluster::blocks() {
            // A reader has no writes to show, so this spares the cluster's fence.
            let free = self.pipeline.free[stage].address();
            unsafe { machine::arrive_remote(free.in_block(warp::lane())) }
        }
    }
}
