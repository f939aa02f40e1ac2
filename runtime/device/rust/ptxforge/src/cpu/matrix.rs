//! What `matrix/gpu.rs` has, for a thread of a launch on the CPU.
//!
//! These read registers, addresses and descriptors by the rules of PTX, and share no
//! arithmetic with the code that makes them.

use super::cluster::{wait_until, with_engine};
use super::copy::{Address, note_unfenced};
use super::engine::Condition;
use super::{here, machine};
use crate::matrix::{Descriptor, Source, tf32, warpgroup};
use crate::number::{bf16, e4m3, e5m2, f16};
use crate::warp::{ALL, SIZE};
use core::array::from_fn;
use core::cell::RefCell;
use core::mem::take;
use std::collections::VecDeque;
use std::sync::Mutex;
use std::{boxed::Box, rc::Rc, vec::Vec};

/// What a lane shows the others: the number of the exchange, and registers or an address.
#[derive(Clone, Copy, Default)]
struct Shown(usize, [u32; 6], usize);

/// Two exchanges of a warp, since a lane may start the next while another reads the last.
#[derive(Default)]
pub struct Lanes([Mutex<[Shown; SIZE]>; 2]);

/// What a thread has begun.
#[derive(Default)]
pub struct Started {
    exchanges: usize,
    products: VecDeque<Vec<Box<dyn FnOnce()>>>,
    open: Vec<Box<dyn FnOnce()>>,
}

#[track_caller]
fn started<R>(change: impl FnOnce(&mut Started) -> R) -> R {
    here(|place| change(&mut place.products.borrow_mut()))
}

/// This lane's number, and what all 32 have shown.
#[track_caller]
fn gather(words: &[u32], address: *mut u8) -> (usize, [Shown; SIZE]) {
    let number = started(|started| {
        started.exchanges += 1;
        started.exchanges
    });
    let (block, rank) = here(|place| (place.block.clone(), place.rank));
    let lanes = &block.lanes[rank / SIZE].0[number % 2];
    let words = from_fn(|word| words.get(word).copied().unwrap_or(0));
    lanes.lock().unwrap()[rank % SIZE] = Shown(number, words, address.expose_provenance());
    machine::sync_warp(ALL);
    let all = *lanes.lock().unwrap();
    assert!(
        all.iter().all(|shown| shown.0 == number),
        "all 32 lanes of the warp must make this call"
    );
    (rank % SIZE, all)
}

/// Where a swizzle of `width` bytes, or none for 0, puts the byte at `address`.
pub fn swizzle(address: usize, width: usize) -> usize {
    let bits = (width / 16).saturating_sub(1);
    address ^ (((address >> 7) & bits) << 4)
}

pub fn round_to_tf32(value: f32) -> u32 {
    match value.is_nan() {
        true => 0x7fff_e000,
        false => (value.to_bits() + 0x1000) & !0x1fff,
    }
}

/// In matrix `m` of the four, row `r` is the 16 bytes that lane `8 * m + r` names.
fn half(rows: &[Shown; SIZE], matrix: usize, row: usize, column: usize) -> *mut u16 {
    core::ptr::with_exposed_provenance_mut::<u16>(rows[8 * matrix + row].2).wrapping_add(column)
}

#[track_caller]
pub fn load(row: Address, transposed: bool) -> [u32; 4] {
    let (lane, rows) = gather(&[], row.pointer);
    let words = from_fn(|matrix| {
        let [low, high] = [0, 1].map(|second| {
            let (row, column) = (lane / 4, lane % 4 * 2 + second);
            let (row, column) = if transposed {
                (column, row)
            } else {
                (row, column)
            };
            // SAFETY: it is in a tile.
            u32::from(unsafe { half(&rows, matrix, row, column).read() })
        });
        low | high << 16
    });
    machine::sync_warp(ALL);
    words
}

#[track_caller]
pub fn store(row: Address, words: [u32; 4]) {
    note_unfenced(row);
    let (lane, all) = gather(&words, row.pointer);
    let owners = &all[lane % 8 * 4..][..4];
    let words: [u32; 4] = from_fn(|column| owners[column].1[lane / 8]);
    // SAFETY: it is in a tile.
    unsafe { row.pointer.cast::<[u32; 4]>().write(words) }
}

#[track_caller]
pub fn sync_warpgroup(_: u32) {
    require_whole_warpgroup();
    let (thread, rank) = here(|place| (place.number_in_cluster(), place.rank));
    let round = with_engine(|engine| {
        engine.warpgroup_rounds[thread] += 1;
        Ok(engine.warpgroup_rounds[thread])
    });
    let first = thread - rank % warpgroup::SIZE;
    wait_until(Condition::Warpgroup { first, round })
}

#[track_caller]
fn require_whole_warpgroup() {
    let (rank, threads) = here(|place| (place.rank, super::count(place.shape.block)));
    assert!(
        rank / warpgroup::SIZE < threads / warpgroup::SIZE,
        "this takes a whole warpgroup of 128 threads"
    );
}

/// On a GPU the four warps meet in each product.
#[track_caller]
pub fn fence() {
    sync_warpgroup(0)
}

#[track_caller]
pub fn commit() {
    started(|started| started.products.push_back(take(&mut started.open)));
}

#[track_caller]
pub fn wait<const PENDING: usize>() {
    let due: Vec<_> = started(|started| {
        let due = started.products.len().saturating_sub(PENDING);
        started.products.drain(..due).flatten().collect()
    });
    due.into_iter().for_each(|instruction| instruction());
    machine::sync_warp(ALL);
}

pub unsafe fn shrink_registers<const N: usize>() {}
pub unsafe fn grow_registers<const N: usize>() {}
pub fn settle(_: &mut [u32; 4]) {}

/// What products add up in.
pub trait Total: Copy + Default + 'static {
    fn plus(self, products: f64) -> Self;
}

impl Total for f32 {
    fn plus(self, products: f64) -> Self {
        (f64::from(self) + products) as f32
    }
}

impl Total for i32 {
    fn plus(self, products: f64) -> Self {
        self.wrapping_add(products as i32)
    }
}

/// Each instruction that is still to run holds it too.
pub struct Accumulator<S, const BLOCKS: usize>(Rc<RefCell<[[S; 4]; BLOCKS]>>);

impl<S: Total, const BLOCKS: usize> Accumulator<S, BLOCKS> {
    pub fn new(blocks: [[S; 4]; BLOCKS]) -> Self {
        Self(Rc::new(RefCell::new(blocks)))
    }

    pub fn unset() -> Self {
        Self::new([[S::default().plus(f64::NAN); 4]; BLOCKS])
    }

    #[track_caller]
    pub fn into_blocks(self) -> [[S; 4]; BLOCKS] {
        let blocks = Rc::into_inner(self.0);
        blocks
            .expect("a product of this sum is still running")
            .into_inner()
    }
}

/// The 32 bytes along K of a row of the left factor, or of a column of the right.
type Line = [u32; 8];

/// Four lanes hold a line, in their words `first` and `second`.
fn line_of_lanes(all: &[Shown; SIZE], line: usize, first: usize, second: usize) -> Line {
    from_fn(|word| all[4 * line + word % 4].1[if word < 4 { first } else { second }])
}

impl Descriptor {
    /// Where the two bytes from `byte` on of `line` are.
    fn find(self, line: usize, byte: usize, across_k: bool) -> *const u16 {
        let field = |shift: u32| (self.bits >> shift) as usize % (1 << 14) * 16;
        let (start, leading, stride) = (field(0), field(16), field(32));
        let width = [0, 128, 64, 32][(self.bits >> 62) as usize];
        let offset = if across_k {
            let k = byte / 2;
            2 * line % width + 2 * line / width * leading + k % 8 * width + k / 8 * stride
        } else {
            line % 8 * width + line / 8 * stride + byte
        };
        let tile = self.tile.pointer;
        tile.with_addr(swizzle(tile.addr() + start + offset, width))
            .cast()
    }

    fn line(self, line: usize, across_k: bool) -> Line {
        // SAFETY: it is in a tile.
        let half = |byte| u32::from(unsafe { self.find(line, byte, across_k).read() });
        from_fn(|word| half(4 * word) | half(4 * word + 2) << 16)
    }

    #[track_caller]
    fn require_fenced(self, lines: impl Iterator<Item = usize>, across_k: bool) {
        with_engine(|engine| {
            if engine.unfenced.is_empty() {
                return Ok(());
            }
            let halves =
                lines.flat_map(|line| (0..16).map(move |k| self.find(line, 2 * k, across_k)));
            halves
                .into_iter()
                .try_for_each(|half| engine.require_fenced(half.addr() & !15, 16))
        })
    }
}

pub trait Multiply<S: Total>: Sized {
    /// Of the low bits of `word`.
    fn value(word: u32) -> f64;

    fn dot(row: &Line, column: &Line) -> f64 {
        let mut sum = 0.0;
        for (a, b) in row.iter().zip(column) {
            for shift in (0..32).step_by(8 * size_of::<Self>()) {
                sum += Self::value(a >> shift) * Self::value(b >> shift);
            }
        }
        sum
    }

    #[track_caller]
    fn by_warp([a0, a1, a2, a3]: [u32; 4], [b0, b1]: [u32; 2], c: [S; 4]) -> [S; 4] {
        let (lane, all) = gather(&[a0, a1, a2, a3, b0, b1], core::ptr::null_mut());
        from_fn(|index| {
            let row = line_of_lanes(&all, lane / 4, index / 2, index / 2 + 2);
            let column = line_of_lanes(&all, lane % 4 * 2 + index % 2, 4, 5);
            c[index].plus(Self::dot(&row, &column))
        })
    }

    #[track_caller]
    fn by_warpgroup<const BLOCKS: usize, const AT: bool, const BT: bool>(
        sum: &mut Accumulator<S, BLOCKS>,
        a: Source,
        b: Descriptor,
        adds: bool,
    ) where
        Self: 'static,
    {
        let thread = here(|place| place.rank % warpgroup::SIZE);
        let (warp, lane) = (thread / SIZE, thread % SIZE);
        let rows = [0, 8].map(|below| 16 * warp + lane / 4 + below);
        let column = move |block: usize, second: usize| 8 * block + lane % 4 * 2 + second;
        b.require_fenced((thread..8 * BLOCKS).step_by(warpgroup::SIZE), !BT);
        let left: Box<dyn FnOnce() -> [Line; 2]> = match a {
            Source::Shared(a) => {
                a.require_fenced(rows.into_iter(), AT);
                Box::new(move || rows.map(|row| a.line(row, AT)))
            }
            Source::Registers(words) => {
                let (_, all) = gather(&words, core::ptr::null_mut());
                Box::new(move || [0, 1].map(|word| line_of_lanes(&all, lane / 4, word, word + 2)))
            }
        };
        let sum = sum.0.clone();
        let instruction = move || {
            let rows = left();
            for (block, four) in sum.borrow_mut().iter_mut().enumerate() {
                let columns = [0, 1].map(|second| b.line(column(block, second), !BT));
                for (index, number) in four.iter_mut().enumerate() {
                    let before = if adds { *number } else { S::default() };
                    *number = before.plus(Self::dot(&rows[index / 2], &columns[index % 2]));
                }
            }
        };
        started(|started| started.open.push(Box::new(instruction)));
    }
}

macro_rules! values {
    ($($factor:ty => $sum:ty, |$word:ident| $value:expr;)*) => {$(
        impl Multiply<$sum> for $factor {
            #[inline]
            fn value($word: u32) -> f64 {
                $value.into()
            }
        }
    )*};
}

values! {
    f16 => f32, |word| f16::from_bits(word as u16).to_f32();
    bf16 => f32, |word| bf16::from_bits(word as u16).to_f32();
    tf32 => f32, |word| tf32::from_bits(word).to_f32();
    e4m3 => f32, |word| e4m3::from_bits(word as u8).to_f32();
    e5m2 => f32, |word| e5m2::from_bits(word as u8).to_f32();
    i8 => i32, |word| word as i8;
    u8 => i32, |word| word as u8;
}
