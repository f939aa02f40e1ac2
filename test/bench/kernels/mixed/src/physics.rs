//! Magnets and weather.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use ptxforge::prelude::*;

/// The first word of the generator Philox 2x32, with ten rounds.
fn philox(mut counter: (u32, u32), mut key: u32) -> u32 {
    for _ in 0..10 {
        let product = u64::from(counter.0) * 0xd256_d193;
        counter = ((product >> 32) as u32 ^ key ^ counter.1, product as u32);
        key = key.wrapping_add(0x9e37_79b9);
    }
    counter.0
}

/// The tori lie one below another, and each is a whole number of blocks high.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Sweep {
    side: u32,
    colour: u32,
    number: u32,
    seed: u32,
}

/// Offers a Metropolis flip to one colour of the spins of Ising lattices at many temperatures.
#[kernel]
pub fn ising_sweep(
    sweep: Sweep,
    others: &[i8],
    thresholds: &[[u32; 2]],
    flips: &[AtomicU32],
    spins: OutGrid<i8>,
) {
    let (side, width) = (sweep.side as usize, spins.width());
    let replica = global_idx().y / side;
    let mut flipped = false;
    if let Some(((x, y), spin)) = spins.element() {
        let lattice = &others[replica * side * width..][..side * width];
        let previous = |at: usize, size: usize| if at == 0 { size - 1 } else { at - 1 };
        let next = |at: usize, size: usize| if at + 1 == size { 0 } else { at + 1 };
        let row = y % side;
        let beside = if row % 2 == sweep.colour as usize {
            previous(x, width)
        } else {
            next(x, width)
        };
        let neighbours = [
            (x, previous(row, side)),
            (x, row),
            (beside, row),
            (x, next(row, side)),
        ];
        let field: i32 = neighbours
            .iter()
            .map(|&(x, y)| i32::from(lattice[y * width + x]))
            .sum();
        let agreement = field * i32::from(*spin);
        flipped = agreement <= 0 || {
            let random = philox(((y * width + x) as u32, sweep.number), sweep.seed);
            random < thresholds[replica][agreement as usize / 2 - 1]
        };
        if flipped {
            *spin = -*spin;
        }
    }
    let count = block::count(flipped);
    if block::rank() == 0 {
        flips[replica].fetch_add(count as u32, Relaxed);
    }
}

/// The kelvins that air gains for each unit of its mass that condenses.
const LATENT_HEATING: f32 = 2490.0;

#[repr(C)]
pub struct Level {
    pressure: f32,
    density: f32,
    thickness: f32,
}

/// Water is in kilograms for each of air.
struct Parcel {
    temperature: f32,
    vapour: f32,
    cloud: f32,
    rain: f32,
}

impl Parcel {
    /// Takes in the rain from above, and returns what leaves below, per square metre.
    fn fall(&mut self, level: &Level, from_above: f32, seconds: f32) -> f32 {
        let mass = level.density * level.thickness;
        let speed = 14.2 * (level.density * self.rain).powf(0.1364) * (1.2 / level.density).sqrt();
        let leaving = self.rain * (speed * seconds / level.thickness).min(1.0);
        self.rain = (self.rain - leaving + from_above / mass).max(0.0);
        leaving * mass
    }

    fn coalesce(&mut self, seconds: f32) {
        let converted = 1e-3 * (self.cloud - 1e-3).max(0.0);
        let collected = 2.2 * self.cloud * self.rain.powf(0.875);
        let amount = ((converted + collected) * seconds).min(self.cloud);
        self.cloud -= amount;
        self.rain += amount;
    }

    fn change_phase(&mut self, level: &Level, seconds: f32) {
        let shifted = self.temperature - 35.86;
        let saturated =
            380.0 / level.pressure * (17.27 * (self.temperature - 273.15) / shifted).exp();
        let damping = 1.0 + 4098.0 * LATENT_HEATING * saturated / (shifted * shifted);
        let excess = (self.vapour - saturated) / damping;
        let condensed = excess.max(-self.cloud);
        let mut evaporated = 0.0;
        if excess < condensed && self.rain > 0.0 {
            let dryness = 1.0 - self.vapour / saturated;
            let rate = 5e-4 * dryness * (level.density * self.rain).powf(0.65);
            evaporated = (rate * seconds).min(self.rain).min(condensed - excess);
        }
        self.temperature += LATENT_HEATING * (condensed - evaporated);
        self.vapour += evaporated - condensed;
        self.cloud += condensed;
        self.rain -= evaporated;
    }
}

/// Steps the clouds and the rain in each column of a weather model, from the top level down.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn warm_rain(
    levels: &[Level],
    seconds: f32,
    temperature: &mut [f32],
    vapour: &mut [f32],
    cloud: &mut [f32],
    rain: &mut [f32],
    rainfall: &mut [f32],
) {
    let (column, columns) = (global_idx().x, rainfall.len());
    let Some(gauge) = rainfall.get_mut(column) else {
        return;
    };
    let mut falling = 0.0;
    for (k, level) in levels.iter().enumerate().rev() {
        let at = k * columns + column;
        let mut parcel = Parcel {
            temperature: temperature[at],
            vapour: vapour[at],
            cloud: cloud[at],
            rain: rain[at],
        };
        falling = parcel.fall(level, falling, seconds);
        parcel.coalesce(seconds);
        parcel.change_phase(level, seconds);
        temperature[at] = parcel.temperature;
        vapour[at] = parcel.vapour;
        cloud[at] = parcel.cloud;
        rain[at] = parcel.rain;
    }
    *gauge += falling;
}
