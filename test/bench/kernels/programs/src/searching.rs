//! Sorting, tables and text.

use core::cell::Cell;
use ptxforge::thread::{block_dim, block_idx, global_idx, sync_block, thread_idx};
use ptxforge::{shared, warp};

// Compaction of each block's 1024 items, by a scan over warps.

fn warp_scan(mut value: u32) -> u32 {
    for delta in (0..5).map(|power| 1 << power) {
        let below = warp::shuffle_up(warp::ALL, value, delta);
        if warp::lane() >= delta as usize {
            value += below;
        }
    }
    value
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Four([f32; 4]);

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn compact(
    input: &[Four],
    threshold: f32,
    out: &mut [f32],
    counts: &mut [u32],
) {
    shared! { unsafe static TOTALS: [u32; 8]; }
    let (t, block) = (thread_idx().x, block_idx().x);
    let Four(items) = input[global_idx().x];
    let kept = || items.iter().filter(|&&item| item > threshold);
    let mine = kept().count() as u32;
    let through_me = warp_scan(mine);
    if warp::lane() == 31 {
        TOTALS[t / 32].set(through_me);
    }
    sync_block();
    let before: u32 = TOTALS[..t / 32].iter().map(Cell::get).sum();
    let start = block * 1024 + (before + through_me - mine) as usize;
    for (k, &item) in kept().enumerate() {
        out[start + k] = item;
    }
    if t == block_dim().x - 1 {
        counts[block] = before + through_me;
    }
}

// A bitonic sort of each block's keys.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn bitonic(keys: &[u32], out: &mut [u32]) {
    const SIZE: usize = 512;
    shared! { unsafe static KEYS: [u32; SIZE]; }
    let t = thread_idx().x;
    KEYS[t].set(keys[global_idx().x]);
    sync_block();
    for run in (1..=SIZE.ilog2()).map(|power| 1 << power) {
        let mut gap = run / 2;
        while gap > 0 {
            let partner = t ^ gap;
            if partner > t && (KEYS[t].get() > KEYS[partner].get()) == (t & run == 0) {
                KEYS[t].swap(&KEYS[partner]);
            }
            sync_block();
            gap /= 2;
        }
    }
    out[global_idx().x] = KEYS[t].get();
}

// Look-ups in a hash table with linear probing.

#[repr(C, align(8))]
pub struct Slot {
    key: u32,
    value: u32,
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn probe(table: &[Slot], keys: &[u32], values: &mut [u32]) {
    let i = global_idx().x;
    let Some(&key) = keys.get(i) else { return };
    let start = (key.wrapping_mul(0x9E3779B1) >> 8) as usize;
    values[i] = (0..64)
        .map(|step| &table[(start + step) & (table.len() - 1)])
        .take_while(|slot| slot.key != 0)
        .find(|slot| slot.key == key)
        .map_or(u32::MAX, |slot| slot.value);
}

// How often an automaton accepts, along each line of a text.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn automaton(
    text: &[u8],
    next: &[[u8; 256]],
    width: usize,
    matches: &mut [u32],
) {
    let i = global_idx().x;
    let Some(line) = text.chunks_exact(width).nth(i) else {
        return;
    };
    let states = line.iter().scan(0, |state, &byte| {
        *state = next[usize::from(*state)][usize::from(byte)];
        Some(*state)
    });
    matches[i] = states.filter(|&state| state == 1).count() as u32;
}

// The edit distance from each word to one pattern.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn edit_distance(words: &[[u8; 32]], pattern: &[u8; 16], out: &mut [u32]) {
    let i = global_idx().x;
    let Some(word) = words.get(i) else { return };
    let mut row: [u32; 17] = core::array::from_fn(|j| j as u32);
    for &letter in word.iter().take_while(|&&letter| letter != 0) {
        let mut diagonal = row[0];
        row[0] += 1;
        for (j, &wanted) in pattern.iter().enumerate() {
            let cost = (diagonal + u32::from(letter != wanted)).min(row[j].min(row[j + 1]) + 1);
            diagonal = core::mem::replace(&mut row[j + 1], cost);
        }
    }
    out[i] = row[16];
}

// A formula in postfix form, evaluated at each point.

#[derive(Clone, Copy)]
#[repr(C, u32)]
pub enum Operation {
    Number(f32),
    Input,
    Add,
    Multiply,
    Negate,
    Least,
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn interpreter(code: &[Operation], x: &[f32], out: &mut [f32]) {
    let i = global_idx().x;
    let (mut stack, mut depth) = ([0.0f32; 16], 0);
    for &operation in code {
        let mut pop = || {
            depth -= 1;
            stack[depth]
        };
        let value = match operation {
            Operation::Number(value) => value,
            Operation::Input => x[i],
            Operation::Add => pop() + pop(),
            Operation::Multiply => pop() * pop(),
            Operation::Negate => -pop(),
            Operation::Least => pop().min(pop()),
        };
        stack[depth] = value;
        depth += 1;
    }
    out[i] = stack[0];
}

// The sum of the decimal numbers on each line.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn parse(text: &[u8], starts: &[u32], sums: &mut [u32]) {
    let i = global_idx().x;
    let Some(&[start, end]) = starts.get(i..i + 2) else {
        return;
    };
    sums[i] = text[start as usize..end as usize]
        .split(|byte| !byte.is_ascii_digit())
        .map(|digits| {
            digits.iter().fold(0u32, |number, digit| {
                number
                    .wrapping_mul(10)
                    .wrapping_add(u32::from(digit - b'0'))
            })
        })
        .fold(0, u32::wrapping_add);
}
