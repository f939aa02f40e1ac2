//! Power lines and colliders.

use crate::extent;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use num_complex::Complex32;
use ptxforge::prelude::*;

// The voltages of a branching feeder under many patterns of load, by sweeps from its
// leaves to its substation and back.

const LINES: usize = 32;
const MOST_SWEEPS: usize = 20;

/// Line `k` feeds bus `k + 1` from an earlier one. Bus 0 is the substation.
#[repr(C)]
pub struct Line {
    from: u32,
    impedance: Complex32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Flow {
    lowest_voltage: f32,
    supplied: Complex32,
}

fn solve(lines: &[Line; LINES], load: impl Fn(usize) -> Complex32, tolerance: f32) -> Option<Flow> {
    let mut voltages = [Complex32::ONE; LINES + 1];
    for _ in 0..MOST_SWEEPS {
        let mut currents = [Complex32::ZERO; LINES + 1];
        for (k, line) in lines.iter().enumerate().rev() {
            let current = currents[k + 1] + (load(k) / voltages[k + 1]).conj();
            currents[k + 1] = current;
            currents[line.from as usize] += current;
        }
        let mut change = 0f32;
        for (k, line) in lines.iter().enumerate() {
            let voltage = voltages[line.from as usize] - line.impedance * currents[k + 1];
            change = change.max((voltage - voltages[k + 1]).norm_sqr());
            voltages[k + 1] = voltage;
        }
        if change < tolerance * tolerance {
            let squares = voltages.iter().map(Complex32::norm_sqr);
            return Some(Flow {
                lowest_voltage: squares.fold(f32::INFINITY, f32::min).sqrt(),
                supplied: currents[0].conj(),
            });
        }
    }
    None
}

/// `loads` holds those of one bus after another.
#[kernel]
pub fn power_flow(lines: &[Line; LINES], loads: &[Complex32], tolerance: f32, flows: Out<Flow>) {
    const COLLAPSED: Flow = Flow {
        lowest_voltage: 0.0,
        supplied: Complex32::ZERO,
    };
    let patterns = flows.len();
    if let Some((i, flow)) = flows.element() {
        *flow = solve(lines, |k| loads[k * patterns + i], tolerance).unwrap_or(COLLAPSED);
    }
}

// A histogram of the masses of pairs of opposite muons, on a logarithmic axis.

const BINS: usize = 512;

#[repr(C)]
pub struct Muon {
    /// Across the beam.
    momentum: f32,
    rapidity: f32,
    azimuth: f32,
    charge: i16,
    hits: u16,
}

impl Muon {
    /// Neglects the muons' own.
    fn mass_with(&self, other: &Self) -> f32 {
        let opening =
            (self.rapidity - other.rapidity).cosh() - (self.azimuth - other.azimuth).cos();
        (2.0 * self.momentum * other.momentum * opening).sqrt()
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Selection {
    least_momentum: f32,
    widest_rapidity: f32,
    fewest_hits: u32,
    lightest: f32,
    bins_per_octave: f32,
}

impl Selection {
    fn accepts(&self, muon: &Muon) -> bool {
        muon.momentum > self.least_momentum
            && muon.rapidity.abs() < self.widest_rapidity
            && u32::from(muon.hits) >= self.fewest_hits
    }

    fn bin(&self, mass: f32) -> Option<usize> {
        let place = (mass / self.lightest).log2() * self.bins_per_octave;
        (0.0..BINS as f32)
            .contains(&place)
            .then_some(place as usize)
    }
}

#[kernel]
pub fn dimuon_spectrum(
    muons: &[Muon],
    offsets: &[u32],
    selection: Selection,
    spectrum: &[AtomicU32],
) {
    shared! { static COUNTS: [AtomicU32; BINS]; }
    COUNTS.zeroed(|counts| {
        for i in grid::stride(offsets.len() - 1) {
            let event = &muons[extent(offsets, i)];
            for (k, first) in event.iter().enumerate() {
                if !selection.accepts(first) {
                    continue;
                }
                let bins = event[k + 1..]
                    .iter()
                    .filter(|second| second.charge != first.charge && selection.accepts(second))
                    .filter_map(|second| selection.bin(first.mass_with(second)));
                for bin in bins {
                    counts[bin].fetch_add(1, Relaxed);
                }
            }
        }
        sync_block();
        for bin in block::stride(BINS) {
            spectrum[bin].fetch_add(counts[bin].load(Relaxed), Relaxed);
        }
    });
}
