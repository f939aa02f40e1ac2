//! Weather and stars.

use crate::extent;
use core::f32::consts::TAU;
use ptxforge::prelude::*;

// The energy that a thunderstorm could draw on, by lifting the lowest air of each column.

const GAS_CONSTANT: f32 = 287.04;
const HEAT_CAPACITY: f32 = 1005.7;
const LATENT_HEAT: f32 = 2.501e6;
/// The molar mass of water over that of air.
const EPSILON: f32 = 0.622;

/// In hectopascals, kelvins, and kilograms for each of dry air.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Air {
    pressure: f32,
    temperature: f32,
    vapour: f32,
}

fn saturation(pressure: f32, temperature: f32) -> f32 {
    let partial = 6.112 * (17.67 * (temperature - 273.15) / (temperature - 29.65)).exp();
    EPSILON * partial / (pressure - partial)
}

impl Air {
    fn virtual_temperature(&self) -> f32 {
        self.temperature * (1.0 + 0.61 * self.vapour)
    }

    /// The pressure at which this air would start to condense.
    fn cloud_base(&self) -> f32 {
        let partial = self.pressure * self.vapour / (EPSILON + self.vapour);
        let cooled = 2840.0 / (3.5 * self.temperature.ln() - partial.ln() - 4.805) + 55.0;
        (self.pressure * (cooled / self.temperature).powf(3.5)).min(self.pressure)
    }

    fn lift_dry(self, pressure: f32) -> Self {
        let cooling = (pressure / self.pressure).powf(GAS_CONSTANT / HEAT_CAPACITY);
        Self {
            pressure,
            temperature: self.temperature * cooling,
            ..self
        }
    }

    fn lift_moist(self, pressure: f32) -> Self {
        let (t, heat) = (self.temperature, LATENT_HEAT * self.vapour);
        let capacity = HEAT_CAPACITY + heat * (LATENT_HEAT * EPSILON) / (GAS_CONSTANT * t * t);
        let temperature =
            t + (GAS_CONSTANT * t + heat) / capacity * (pressure / self.pressure).ln();
        Self {
            pressure,
            temperature,
            vapour: saturation(pressure, temperature),
        }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Instability {
    cloud_base: f32,
    available: f32,
    /// Counted where the pressure is above the lid's.
    inhibition: f32,
}

/// `air` holds one level after another, from the ground up.
#[kernel]
pub fn parcel_ascent(air: &[Air], levels: usize, lid: f32, results: Out<Instability>) {
    let columns = results.len();
    let Some((i, result)) = results.element() else {
        return;
    };
    let mut parcel = air[i];
    let mut found = Instability {
        cloud_base: parcel.cloud_base(),
        ..Default::default()
    };
    for around in (1..levels).map(|level| &air[level * columns + i]) {
        let thickness = (parcel.pressure / around.pressure).ln();
        if parcel.pressure > found.cloud_base {
            parcel = parcel.lift_dry(around.pressure.max(found.cloud_base));
        }
        if around.pressure < found.cloud_base {
            parcel = parcel.lift_moist(around.pressure);
        }
        let excess = parcel.virtual_temperature() - around.virtual_temperature();
        let work = GAS_CONSTANT * excess * thickness;
        if work > 0.0 {
            found.available += work;
        } else if around.pressure > lid {
            found.inhibition -= work;
        }
    }
    *result = found;
}

// Lomb and Scargle's search for the periods of variable stars. A block takes a star, and
// its threads share the frequencies.

#[repr(C)]
pub struct Observation {
    time: f32,
    brightness: f32,
    weight: f32,
}

/// The normal equations for the fit of a sine and a cosine.
#[derive(Default)]
struct Fit {
    sin_sin: f32,
    sin_cos: f32,
    cos_cos: f32,
    sin_value: f32,
    cos_value: f32,
}

impl Fit {
    fn with(self, phase: f32, value: f32, weight: f32) -> Self {
        let (sin, cos) = phase.sin_cos();
        let (weighted_sin, weighted_cos) = (weight * sin, weight * cos);
        Self {
            sin_sin: self.sin_sin + weighted_sin * sin,
            sin_cos: self.sin_cos + weighted_sin * cos,
            cos_cos: self.cos_cos + weighted_cos * cos,
            sin_value: self.sin_value + weighted_sin * value,
            cos_value: self.cos_value + weighted_cos * value,
        }
    }

    fn power(&self) -> Option<f32> {
        let (s, c) = (self.sin_value, self.cos_value);
        let determinant = self.sin_sin * self.cos_cos - self.sin_cos * self.sin_cos;
        let explained = self.cos_cos * s * s + self.sin_sin * c * c - 2.0 * self.sin_cos * s * c;
        (determinant > 0.0).then(|| explained / determinant)
    }
}

#[kernel]
pub fn periodogram(
    observations: &[Observation],
    offsets: &[u32],
    resolution: f32,
    powers: OutGrid<f32>,
) {
    let curve = &observations[extent(offsets, block_idx().y)];
    let (mut total, mut weight) = (0.0, 0.0);
    for seen in block::stride(curve.len()).map(|k| &curve[k]) {
        total += seen.weight * seen.brightness;
        weight += seen.weight;
    }
    let mean = block::sum(total) / block::sum(weight);
    for ((k, _), power) in powers {
        let speed = TAU * resolution * (k + 1) as f32;
        let fit = curve.iter().fold(Fit::default(), |fit, seen| {
            fit.with(speed * seen.time, seen.brightness - mean, seen.weight)
        });
        *power = fit.power().unwrap_or(0.0);
    }
}
