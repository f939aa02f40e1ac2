//! What a database does to its columns.

use crate::extent;
use core::cell::Cell;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use core::{array, slice};
use ptxforge::prelude::*;

// A HyperLogLog sketch, which tells about how many distinct strings a column has.

const PRECISION: u32 = 12;
const BUCKETS: usize = 1 << PRECISION;

fn stir(state: u64, word: u64) -> u64 {
    let product = (state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

fn fingerprint(string: &[u8]) -> u64 {
    let (words, tail) = string.as_chunks::<8>();
    let state = words.iter().fold(string.len() as u64, |state, &word| {
        stir(state, u64::from_le_bytes(word))
    });
    let last = tail
        .iter()
        .fold(0, |word, &byte| word << 8 | u64::from(byte));
    stir(stir(state, last), 0)
}

#[kernel]
pub fn distinct_count(text: &[u8], offsets: &[u32], sketch: &[AtomicU32]) {
    shared! { static RANKS: [AtomicU32; BUCKETS]; }
    RANKS.zeroed(|ranks| {
        for i in grid::stride(offsets.len() - 1) {
            let hash = fingerprint(&text[extent(offsets, i)]);
            let rank = (hash << PRECISION).leading_zeros().min(64 - PRECISION) + 1;
            ranks[(hash >> (64 - PRECISION)) as usize].fetch_max(rank, Relaxed);
        }
        sync_block();
        for bucket in block::stride(BUCKETS) {
            sketch[bucket].fetch_max(ranks[bucket].load(Relaxed), Relaxed);
        }
    });
}

// SQL's sum of a timestamp and an interval, in the Gregorian calendar. Nulls give zero.

const MICROSECONDS_IN_DAY: i64 = 86_400_000_000;
/// The calendar repeats after 400 years.
const DAYS_IN_ERA: i32 = 146_097;
/// From the first of March of the year 0 to the start of 1970.
const EPOCH: i32 = 719_468;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Interval {
    months: i32,
    days: i32,
    microseconds: i64,
}

/// Years start in March, so that a leap day comes last. Months and days count from 0.
#[derive(Clone, Copy)]
struct Date {
    year: i32,
    month: u32,
    day: u32,
}

fn days_before_year(year_of_era: u32) -> u32 {
    365 * year_of_era + year_of_era / 4 - year_of_era / 100
}

fn days_before_month(month: u32) -> u32 {
    (153 * month + 2) / 5
}

fn days_in_month(year: i32, month: u32) -> u32 {
    let is_leap = |year: i32| year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    match month {
        1 | 3 | 6 | 8 => 30,
        11 => 28 + u32::from(is_leap(year + 1)),
        _ => 31,
    }
}

impl Date {
    fn from_days(days: i32) -> Self {
        let era = (days + EPOCH).div_euclid(DAYS_IN_ERA);
        let rest = (days + EPOCH).rem_euclid(DAYS_IN_ERA) as u32;
        let year = (rest - rest / 1460 + rest / 36_524 - rest / 146_096) / 365;
        let day = rest - days_before_year(year);
        let month = (5 * day + 2) / 153;
        Self {
            year: 400 * era + year as i32,
            month,
            day: day - days_before_month(month),
        }
    }

    fn to_days(self) -> i32 {
        let (era, year) = (self.year.div_euclid(400), self.year.rem_euclid(400) as u32);
        let rest = days_before_year(year) + days_before_month(self.month) + self.day;
        era * DAYS_IN_ERA + rest as i32 - EPOCH
    }

    fn plus_months(self, months: i32) -> Self {
        let months = 12 * self.year + self.month as i32 + months;
        let (year, month) = (months.div_euclid(12), months.rem_euclid(12) as u32);
        let day = self.day.min(days_in_month(year, month) - 1);
        Self { year, month, day }
    }
}

impl Interval {
    fn after(self, timestamp: i64) -> i64 {
        let date = Date::from_days(timestamp.div_euclid(MICROSECONDS_IN_DAY) as i32);
        let days = date.plus_months(self.months).to_days() + self.days;
        let time = timestamp.rem_euclid(MICROSECONDS_IN_DAY) + self.microseconds;
        i64::from(days) * MICROSECONDS_IN_DAY + time
    }
}

#[kernel]
pub fn add_interval(timestamps: &[i64], validity: &[u32], interval: Interval, sums: Out<i64>) {
    for (i, sum) in sums {
        let valid = validity[i / 32] >> (i % 32) & 1 != 0;
        *sum = if valid {
            interval.after(timestamps[i])
        } else {
            0
        };
    }
}

// Huffman decoding by a table. A thread takes a stream, and all have as many symbols.

const LONGEST_CODE: u32 = 12;

#[derive(Clone, Copy)]
#[repr(C, align(2))]
pub struct Entry {
    symbol: u8,
    length: u8,
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Symbols([u8; 16]);

/// Reads the highest bit first, and zeros after the end.
struct Bits<'a> {
    words: slice::Iter<'a, u32>,
    buffer: u64,
    count: u32,
}

impl<'a> Bits<'a> {
    fn new(words: &'a [u32]) -> Self {
        Self {
            words: words.iter(),
            buffer: 0,
            count: 0,
        }
    }

    fn decode(&mut self, table: &[Entry]) -> u8 {
        if self.count < LONGEST_CODE {
            let word = self.words.next().copied().unwrap_or(0);
            self.buffer |= u64::from(word) << (32 - self.count);
            self.count += 32;
        }
        let entry = table[(self.buffer >> (64 - LONGEST_CODE)) as usize];
        self.buffer <<= entry.length;
        self.count -= u32::from(entry.length);
        entry.symbol
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn huffman(
    table: &[Entry],
    words: &[u32],
    offsets: &[u32],
    groups: usize,
    decoded: &mut [Symbols],
) {
    let i = global_idx().x;
    if i + 1 >= offsets.len() {
        return;
    }
    let mut bits = Bits::new(&words[extent(offsets, i)]);
    for group in &mut decoded[i * groups..][..groups] {
        *group = Symbols(array::from_fn(|_| bits.decode(table)));
    }
}

// A pass of a radix sort moves keys and their rows to their places, stably. A block has a
// thread for each digit and takes a tile, and the keys are a whole number of tiles.

const DIGITS: usize = 256;
const WARPS: usize = DIGITS / 32;
const KEYS_IN_THREAD: usize = 8;

/// `starts` tells where each tile's first key with each digit goes.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn radix_scatter(
    keys: &[u32],
    rows: &[u32],
    starts: &[[u32; DIGITS]],
    shift: u32,
    sorted_keys: &mut [u32],
    sorted_rows: &mut [u32],
) {
    shared! { unsafe static ref COUNTS: [[Cell<u32>; DIGITS]; WARPS]; }
    let (tile, thread, lane) = (block_idx().x, thread_idx().x, warp::lane());
    let digit = |key: u32| (key >> shift) as usize % DIGITS;
    let first = (tile * WARPS + thread / 32) * 32 * KEYS_IN_THREAD + lane;
    let own: [u32; KEYS_IN_THREAD] = array::from_fn(|k| keys[first + 32 * k]);
    for counts in COUNTS.iter() {
        counts[thread].set(0);
    }
    sync_block();

    let counts = &COUNTS[thread / 32];
    let ranks = own.map(|key| {
        let peers = warp::match_any(warp::ALL, digit(key) as u32);
        let earlier = (peers & ((1 << lane) - 1)).count_ones();
        let count = &counts[digit(key)];
        let before = count.get();
        warp::sync(warp::ALL);
        if earlier == 0 {
            count.set(before + peers.count_ones());
        }
        warp::sync(warp::ALL);
        before + earlier
    });
    sync_block();

    let mut start = starts[tile][thread];
    for counts in COUNTS.iter() {
        start += counts[thread].replace(start);
    }
    sync_block();

    for (k, (key, rank)) in own.into_iter().zip(ranks).enumerate() {
        let place = (counts[digit(key)].get() + rank) as usize;
        sorted_keys[place] = key;
        sorted_rows[place] = rows[first + 32 * k];
    }
}
