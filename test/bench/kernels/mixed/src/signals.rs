//! Cameras, radio telescopes and modems.

use crate::extent;
use core::cell::Cell;
use ptxforge::prelude::*;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Sensor {
    black: i32,
    white: i32,
    /// The white balance, in 256ths.
    gains: [i32; 3],
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Pixel {
    colour: [u16; 3],
    alpha: u16,
}

fn reflect(at: i32, size: i32) -> i32 {
    let at = at.abs();
    if at < size { at } else { 2 * (size - 1) - at }
}

/// Fills in the two colours that each site of an RGGB sensor lacks, with gradient correction.
#[kernel]
pub fn demosaic(sensor: Sensor, raw: &[u16], picture: OutGrid<Pixel>) {
    let (width, height) = (picture.width() as i32, picture.rows() as i32);
    let Some(((x, y), pixel)) = picture.element() else {
        return;
    };
    let at = |dx: i32, dy: i32| {
        let index = reflect(y as i32 + dy, height) * width + reflect(x as i32 + dx, width);
        i32::from(raw[index as usize])
    };
    let own = at(0, 0);
    let (near_x, near_y) = (at(-1, 0) + at(1, 0), at(0, -1) + at(0, 1));
    let (far_x, far_y) = (at(-2, 0) + at(2, 0), at(0, -2) + at(0, 2));
    let corners = at(-1, -1) + at(1, -1) + at(-1, 1) + at(1, 1);

    // All estimates are in sixteenths.
    let green = 8 * own + 4 * (near_x + near_y) - 2 * (far_x + far_y);
    let diagonal = 12 * own + 4 * corners - 3 * (far_x + far_y);
    let sideways = 10 * own + 8 * near_x - 2 * (corners + far_x) + far_y;
    let upright = 10 * own + 8 * near_y - 2 * (corners + far_y) + far_x;
    let estimates = match (x % 2, y % 2) {
        (0, 0) => [16 * own, green, diagonal],
        (1, 0) => [sideways, 16 * own, upright],
        (0, 1) => [upright, 16 * own, sideways],
        _ => [diagonal, green, 16 * own],
    };

    let mut colour = [0; 3];
    for ((channel, estimate), gain) in colour.iter_mut().zip(estimates).zip(sensor.gains) {
        let level = ((estimate + 8) >> 4).clamp(sensor.black, sensor.white) - sensor.black;
        *channel = ((level * gain) >> 8).min(u16::MAX.into()) as u16;
    }
    *pixel = Pixel {
        colour,
        alpha: u16::MAX,
    };
}

/// Averages a telescope's channels, each shifted by its delay at each trial dispersion.
#[kernel]
pub fn dedisperse(
    recording: &[u8],
    samples: usize,
    delays: &[u32],
    channels: usize,
    series: OutGrid<f32>,
) {
    let Some(((time, trial), mean)) = series.element() else {
        return;
    };
    let total: u32 = delays[trial * channels..][..channels]
        .iter()
        .enumerate()
        .map(|(channel, &delay)| u32::from(recording[channel * samples + time + delay as usize]))
        .sum();
    *mean = total as f32 / channels as f32;
}

/// The side of a circulant, and the threads in a block.
const LIFT: usize = 128;
const LAYERS: usize = 12;
const CODE_BITS: usize = 24 * LIFT;

/// A layer has at most eight, in different columns.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Circulant {
    column: u16,
    shift: u16,
}

impl Circulant {
    fn bit(self, row: usize) -> usize {
        usize::from(self.column) * LIFT + (row + usize::from(self.shift)) % LIFT
    }
}

/// All that a parity check last told its bits.
#[derive(Clone, Copy, Default)]
#[repr(C, align(4))]
struct Check {
    least: u8,
    second: u8,
    weakest: u8,
    signs: u8,
}

impl Check {
    fn message(self, k: usize) -> i32 {
        let size = if k == usize::from(self.weakest) {
            self.second
        } else {
            self.least
        };
        if self.signs >> k & 1 == 0 {
            i32::from(size)
        } else {
            -i32::from(size)
        }
    }
}

/// Decodes a quasi-cyclic LDPC codeword in each block, by layered and scaled min-sum.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn ldpc_decode(
    circulants: &[Circulant],
    offsets: &[u32],
    received: &[[i8; CODE_BITS]],
    rounds: u32,
    decoded: &mut [[i16; CODE_BITS]],
) {
    shared! {
        unsafe static BELIEFS: [i16; CODE_BITS];
        unsafe static ref CHECKS: [[Cell<Check>; LIFT]; LAYERS];
    }
    let (word, row) = (block_idx().x, thread_idx().x);
    for bit in block::stride(CODE_BITS) {
        BELIEFS[bit].set(received[word][bit].into());
    }
    for checks in CHECKS.iter() {
        checks[row].set(Check::default());
    }
    sync_block();

    for _ in 0..rounds {
        let mut violated = false;
        for (layer, checks) in CHECKS.iter().enumerate() {
            let members = &circulants[extent(offsets, layer)];
            let old = checks[row].get();
            let (mut least, mut second, mut weakest) = (127, 127, 0);
            let (mut signs, mut odd) = (0u8, false);
            for (k, member) in members.iter().enumerate() {
                let belief = i32::from(BELIEFS[member.bit(row)].get());
                let opinion = belief - old.message(k);
                odd ^= belief < 0;
                signs |= u8::from(opinion < 0) << k;
                if opinion.abs() < least {
                    (least, second, weakest) = (opinion.abs(), least, k);
                } else {
                    second = second.min(opinion.abs());
                }
            }
            let balanced = signs.count_ones().is_multiple_of(2);
            let new = Check {
                least: (3 * least / 4) as u8,
                second: (3 * second / 4) as u8,
                weakest: weakest as u8,
                signs: if balanced { signs } else { !signs },
            };
            for (k, member) in members.iter().enumerate() {
                let belief = &BELIEFS[member.bit(row)];
                belief.set(belief.get() + (new.message(k) - old.message(k)) as i16);
            }
            checks[row].set(new);
            violated |= odd;
            sync_block();
        }
        if !block::any(violated) {
            break;
        }
    }

    for bit in block::stride(CODE_BITS) {
        decoded[word][bit] = BELIEFS[bit].get();
    }
}
