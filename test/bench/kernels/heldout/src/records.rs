//! Tables and text.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use ptxforge::prelude::*;

/// A column whose rows are lists.
struct Lists<'a, T> {
    offsets: &'a [u32],
    items: &'a [T],
}

impl<'a, T> Lists<'a, T> {
    fn new(offsets: &'a [u32], items: &'a [T]) -> Self {
        Self { offsets, items }
    }

    fn row(&self, row: usize) -> &'a [T] {
        &self.items[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }
}

const NO_MATCH: i32 = -1;

/// Joins each event to the last reading of its sensor, unless that is too old.
#[kernel]
pub fn as_of_join(
    offsets: &[u32],
    reading_times: &[i64],
    sensors: &[u16],
    event_times: &[i64],
    tolerance: i64,
    matches: Out<i32>,
) {
    let Some((event, out)) = matches.element() else {
        return;
    };
    let (sensor, now) = (usize::from(sensors[event]), event_times[event]);
    let times = Lists::new(offsets, reading_times).row(sensor);
    *out = times
        .partition_point(|&time| time <= now)
        .checked_sub(1)
        .filter(|&last| now - times[last] <= tolerance)
        .map_or(NO_MATCH, |last| offsets[sensor] as i32 + last as i32);
}

/// A column with a bit for each row, which is clear for a null.
struct Nullable<'a, T> {
    values: &'a [T],
    validity: &'a [u8],
}

impl<T: Copy> Nullable<'_, T> {
    fn get(&self, row: usize) -> Option<T> {
        (self.validity[row / 8] & (1 << (row % 8)) != 0).then(|| self.values[row])
    }
}

fn scramble(key: u64) -> u64 {
    let key = (key ^ (key >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let key = (key ^ (key >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    key ^ (key >> 31)
}

/// HyperLogLog sketches of the distinct keys of each group.
#[kernel]
pub fn distinct_keys(
    values: &[u64],
    validity: &[u8],
    groups: &[u16],
    precision: u32,
    sketches: &[AtomicU32],
) {
    let keys = Nullable { values, validity };
    for row in grid::stride(groups.len()) {
        let Some(hash) = keys.get(row).map(scramble) else {
            continue;
        };
        let register =
            (usize::from(groups[row]) << precision) + (hash >> (64 - precision)) as usize;
        let zeros = (hash << precision).leading_zeros().min(64 - precision);
        sketches[register].fetch_max(zeros + 1, Relaxed);
    }
}

struct InvalidSymbol;

fn sextet(symbol: u8) -> Result<u8, InvalidSymbol> {
    match symbol {
        b'A'..=b'Z' => Ok(symbol - b'A'),
        b'a'..=b'z' => Ok(symbol - b'a' + 26),
        b'0'..=b'9' => Ok(symbol - b'0' + 52),
        b'+' => Ok(62),
        b'/' => Ok(63),
        _ => Err(InvalidSymbol),
    }
}

fn decode_group(symbols: &[u8]) -> Result<[u8; 3], InvalidSymbol> {
    let mut bits = 0;
    for &symbol in symbols {
        bits = (bits << 6) | u32::from(sextet(symbol)?);
    }
    let [_, bytes @ ..] = bits.to_be_bytes();
    Ok(bytes)
}

/// Decodes Base64 without padding, and counts the groups that are invalid.
#[kernel]
pub fn base64_decode(text: &[u8], decoded: Out<[u8; 3]>, errors: &[AtomicU32]) {
    for (group, out) in decoded {
        match decode_group(&text[4 * group..4 * group + 4]) {
            Ok(bytes) => *out = bytes,
            Err(InvalidSymbol) => {
                errors[0].fetch_add(1, Relaxed);
            }
        }
    }
}

/// A set of the first 32 positions, which iterates in order.
#[derive(Clone, Copy, Default)]
struct Positions(u32);

impl Positions {
    fn has(self, position: usize) -> bool {
        self.0 & (1 << position) != 0
    }

    fn insert(&mut self, position: usize) {
        self.0 |= 1 << position;
    }
}

impl Iterator for Positions {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let first = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(first as usize)
    }
}

fn jaro(a: &[u8], b: &[u8]) -> f32 {
    let reach = (a.len().max(b.len()) / 2).saturating_sub(1);
    let (mut in_a, mut in_b) = (Positions::default(), Positions::default());
    for (i, &letter) in a.iter().enumerate() {
        let mut window = i.saturating_sub(reach)..b.len().min(i + reach + 1);
        if let Some(j) = window.find(|&j| b[j] == letter && !in_b.has(j)) {
            in_a.insert(i);
            in_b.insert(j);
        }
    }
    if in_a.0 == 0 {
        return 0.0;
    }
    let common = in_a.0.count_ones() as f32;
    let swapped = in_a.zip(in_b).filter(|&(i, j)| a[i] != b[j]).count() / 2;
    (common / a.len() as f32 + common / b.len() as f32 + (common - swapped as f32) / common) / 3.0
}

/// The Jaro-Winkler similarity of the first names to all, which have at most 32 bytes.
#[kernel]
pub fn name_similarity(offsets: &[u32], letters: &[u8], scores: OutGrid<f32>) {
    let Some(((candidate, query), score)) = scores.element() else {
        return;
    };
    let names = Lists::new(offsets, letters);
    let (a, b) = (names.row(query), names.row(candidate));
    let prefix = a.iter().zip(b).take(4).take_while(|(x, y)| x == y).count();
    let similarity = jaro(a, b);
    *score = similarity + 0.1 * prefix as f32 * (1.0 - similarity);
}
