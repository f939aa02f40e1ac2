//! Matches the calls of a warp's lanes, by the rules of PTX: those that name
//! the same mask and operation go together, without lanes that have returned.

use super::block::Call;
use crate::warp::SIZE;
use core::mem::discriminant;

/// What a lane gets from one that takes no part. A GPU gives any number.
const NO_VALUE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub enum Operation {
    Sync,
    Ballot,
    Match,
    Shuffle(u32),
    Up(u32),
    Down(u32),
    Xor(u32),
}

#[derive(Clone, Copy)]
pub struct Request {
    pub mask: u32,
    pub operation: Operation,
    pub value: u32,
    pub call: Call,
}

pub struct Warp {
    requests: [Option<Request>; SIZE],
    answers: [Option<u32>; SIZE],
    /// The lanes that exist and have not returned.
    alive: u32,
}

fn lanes(mask: u32) -> impl Iterator<Item = usize> {
    (0..SIZE).filter(move |lane| mask >> lane & 1 != 0)
}

impl Warp {
    pub fn new(lanes: usize) -> Self {
        Self {
            requests: [None; SIZE],
            answers: [None; SIZE],
            alive: u32::MAX >> (SIZE - lanes),
        }
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Request> {
        self.requests.iter().flatten()
    }

    /// Gives the number of lanes that now have their answer, this one included.
    pub fn ask(&mut self, lane: usize, request: Request) -> usize {
        self.requests[lane] = Some(request);
        self.settle(lane)
    }

    /// Gives the number of lanes that waited only for this one.
    pub fn leave(&mut self, lane: usize) -> usize {
        self.alive &= !(1 << lane);
        lanes(self.alive).map(|other| self.settle(other)).sum()
    }

    pub fn answer(&mut self, lane: usize) -> Option<u32> {
        self.answers[lane].take()
    }

    /// Answers the request of `lane` and its like, if all of them are there.
    fn settle(&mut self, lane: usize) -> usize {
        let Some(first) = self.requests[lane] else {
            return 0;
        };
        let group = first.mask & self.alive;
        let matches = |other: Request| {
            other.mask == first.mask
                && discriminant(&other.operation) == discriminant(&first.operation)
        };
        if !lanes(group).all(|lane| self.requests[lane].is_some_and(matches)) {
            return 0;
        }
        let mut values = [NO_VALUE; SIZE];
        let mut votes = 0;
        for lane in lanes(group) {
            values[lane] = self.requests[lane].map_or(NO_VALUE, |request| request.value);
            votes |= (values[lane] & 1) << lane;
        }
        for lane in lanes(group) {
            let from = |source: usize| *values.get(source).unwrap_or(&values[lane]);
            let answer = |request: Request| match request.operation {
                Operation::Sync => 0,
                Operation::Ballot => votes,
                Operation::Match => lanes(group)
                    .filter(|&other| values[other] == request.value)
                    .map(|other| 1 << other)
                    .sum(),
                Operation::Shuffle(source) => from(source as usize % SIZE),
                Operation::Up(delta) => from(lane.wrapping_sub(delta as usize % SIZE)),
                Operation::Down(delta) => from(lane + delta as usize % SIZE),
                Operation::Xor(bits) => from(lane ^ (bits as usize % SIZE)),
            };
            self.answers[lane] = self.requests[lane].take().map(answer);
        }
        group.count_ones() as usize
    }
}
