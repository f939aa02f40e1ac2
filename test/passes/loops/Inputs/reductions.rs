//! `reduce` and its kin after iterators that skip, each beside a `for` loop.
#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions, improper_gpu_kernel_arg, unknown_lints)]

use core::cell::Cell;
use core::cmp::{self, Ordering};
use core::num::NonZeroU32;

ptxforge::panic_handler!(trap);

fn by_hand<T>(items: impl Iterator<Item = T>, mut f: impl FnMut(T, T) -> T) -> Option<T> {
    let mut best = None;
    for item in items {
        best = Some(match best {
            Some(so_far) => f(so_far, item),
            None => item,
        });
    }
    best
}

#[derive(PartialEq, PartialOrd, Eq, Ord)]
enum Kind {
    Small(u8),
    Large(u32, bool),
}

#[derive(PartialEq, PartialOrd, Eq, Ord)]
#[repr(align(32))]
struct Wide([u32; 5]);

/// Its `fold` disagrees with its `next`, and `reduce` takes from both.
struct Contrary(u32);

impl Iterator for Contrary {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        Some(self.0)
    }

    fn fold<B, F: FnMut(B, u32) -> B>(self, start: B, mut f: F) -> B {
        f(start, 1)
    }
}

/// Whether the least and the greatest are found, and the right one of equals.
macro_rules! extremes {
    ($items:expr) => {
        $items.min() == by_hand($items, cmp::min) && $items.max() == by_hand($items, cmp::max)
    };
}

fn items(x: &[u32]) -> [bool; 10] {
    let odd = || x.iter().filter(|&&v| v % 2 == 1);
    let kind = |&v: &u32| match v % 3 {
        0 => Kind::Small(v as u8),
        _ => Kind::Large(v / 4, v > 9),
    };
    [
        extremes!(odd()),
        extremes!(odd().map(|&v| v > 7)),
        extremes!(odd().map(|&v| (v / 4, v > 9))),
        extremes!(odd().map(|&v| [v as u8, 3, !v as u8])),
        extremes!(odd().map(|&v| Wide([v % 4, v, 1, 2, 3]))),
        extremes!(odd().map(|&v| (u128::from(v) << 70, 5u128))),
        extremes!(odd().map(kind)),
        extremes!(odd().map(|&v| v.cmp(&8)).map(Ordering::reverse)),
        extremes!(x.iter().filter_map(|&v| NonZeroU32::new(v % 5))),
        extremes!(odd().map(|&v| &x[..v as usize % x.len()])),
    ]
}

fn sources(x: &[u32]) -> [bool; 8] {
    let odd = || x.iter().copied().filter(|v| v % 2 == 1);
    let pairs = x.as_chunks::<2>().0;
    [
        extremes!(odd().chain(odd().map(|v| 15 - v))),
        extremes!(odd().skip(1).take(3).enumerate()),
        extremes!(odd().rev().take_while(|&v| v < 13)),
        extremes!(odd().step_by(2).peekable()),
        extremes!(odd().flat_map(|v| 5..v).filter(|v| v % 3 != 0)),
        extremes!(odd().zip(x).skip_while(|&(a, &b)| a > b)),
        // The inner `min` has the outer one's closure.
        extremes!(
            pairs
                .iter()
                .map(IntoIterator::into_iter)
                .filter_map(Iterator::min)
        ),
        Contrary(x.len() as u32 + 2)
            .filter(|&v| v > 0)
            .reduce(|a, b| a * 2 + b)
            == Some(x.len() as u32 * 2 + 5),
    ]
}

fn closures(x: &[u32]) -> [bool; 5] {
    let odd = || x.iter().copied().filter(|v| v % 2 == 1);
    let weigh = |mut weights: [u32; 6]| {
        move |a: u32, b: u32| {
            weights[b as usize % 6] += 1;
            a.wrapping_mul(weights[a as usize % 6]) ^ b
        }
    };
    let (calls, seen) = (Cell::new(0), Cell::new(0u32));
    let logged = odd()
        .inspect(|&v| seen.set(seen.get().wrapping_mul(3) ^ v))
        .reduce(|a, b| a + b + calls.replace(calls.get() + 1) - calls.get() + 1);
    let key = |v: &(usize, u32)| v.1 / 4;
    [
        odd().reduce(u32::wrapping_sub) == by_hand(odd(), u32::wrapping_sub),
        odd().reduce(weigh([3; 6])) == by_hand(odd(), weigh([3; 6])),
        logged == by_hand(odd(), |a, b| a + b)
            && calls.get() == odd().skip(1).count() as u32
            && seen.get() == odd().fold(0u32, |all, v| all.wrapping_mul(3) ^ v),
        odd().enumerate().min_by_key(key)
            == by_hand(odd().enumerate(), |a, b| cmp::min_by_key(a, b, key)),
        odd().enumerate().max_by_key(key)
            == by_hand(odd().enumerate(), |a, b| cmp::max_by_key(a, b, key)),
    ]
}

/// rustc passes these iterators, and their items, as one integer.
fn small(n: u8) -> [bool; 3] {
    let (half, wide) = (n / 2, u16::from(n));
    [
        extremes!((1..=n).filter(move |&v| v != half).map(u32::from)),
        extremes!((1..=wide).filter(move |&v| v != wide / 2).map(u64::from)),
        extremes!((1..wide).filter(move |&v| v != wide / 2).map(|v| [v; 3])),
    ]
}

/// With no item, `next` does more than a `fold` that counts.
fn effects(x: &[u32]) -> [bool; 2] {
    let (calls, mut rest) = (Cell::new(0), x.iter());
    let counted = x
        .iter()
        .map(|v| calls.replace(calls.get() + 1) + *v as usize);
    let few = counted.skip(9).take(4).filter(|&v| v > 3).max();
    let pairs = rest.by_ref().zip(0..2).filter(|pair| *pair.0 > 15).max();
    [
        few.is_none() && calls.get() == x.len(),
        pairs.is_none() && rest.len() == x.len().saturating_sub(3),
    ]
}

/// Sets a bit for each case that is wrong on a part of `x`, whose values are
/// below 16. A thread has parts of its own.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn reductions(x: &[u32], wrong: &mut [u32]) {
    let t = ptxforge::thread::global_idx().x;
    wrong[t] = (t..x.len()).fold(0, |bits, start| {
        let part = &x[start..x.len().min(start + (t + start) % 9)];
        let right = items(part)
            .into_iter()
            .chain(sources(part))
            .chain(closures(part))
            .chain(small(part.len() as u8))
            .chain(effects(part));
        right
            .enumerate()
            .fold(bits, |bits, (case, right)| bits | u32::from(!right) << case)
    });
}
