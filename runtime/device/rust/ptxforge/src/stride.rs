//! Indices that threads take in turn.

/// One thread's, along one axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Indices {
    pub next: usize,
    pub step: usize,
}

impl Indices {
    /// The sum can wrap only for parts of no bytes, which threads may share.
    #[inline(always)]
    pub fn take_below(&mut self, end: usize) -> Option<usize> {
        let index = self.next;
        if index >= end {
            return None;
        }
        self.next = index.wrapping_add(self.step);
        Some(index)
    }
}

/// One thread's share of a range. Unlike `step_by`, it starts without a division.
#[derive(Clone, Debug)]
pub struct Stride(Indices, usize);

impl Stride {
    #[inline(always)]
    pub(crate) fn new(next: usize, step: usize, end: usize) -> Self {
        Self(Indices { next, step }, end)
    }
}

impl Iterator for Stride {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        self.0.take_below(self.1)
    }
}
