//! Models of water, orbits and prices.

use core::ops::{Add, Mul, Sub};
use ptxforge::thread::{block_idx, global_idx, sync_block, thread_idx};
use ptxforge::{Float, shared};

// A finite-volume step of the shallow water equations, in a basin with walls.

const GRAVITY: f32 = 9.81;

#[derive(Clone, Copy)]
enum Axis {
    X,
    Y,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Water {
    h: f32,
    hu: f32,
    hv: f32,
}

impl Add for Water {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            h: self.h + other.h,
            hu: self.hu + other.hu,
            hv: self.hv + other.hv,
        }
    }
}

impl Sub for Water {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self {
            h: self.h - other.h,
            hu: self.hu - other.hu,
            hv: self.hv - other.hv,
        }
    }
}

impl Mul<f32> for Water {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        Self {
            h: self.h * factor,
            hu: self.hu * factor,
            hv: self.hv * factor,
        }
    }
}

impl Water {
    fn mirrored(self, axis: Axis) -> Self {
        match axis {
            Axis::X => Self {
                hu: -self.hu,
                ..self
            },
            Axis::Y => Self {
                hv: -self.hv,
                ..self
            },
        }
    }

    /// The flux along an axis, and the speed of the fastest wave.
    fn flux(self, axis: Axis) -> (Self, f32) {
        let pressure = 0.5 * GRAVITY * self.h * self.h;
        let (u, flux) = match axis {
            Axis::X => {
                let u = self.hu / self.h;
                (
                    u,
                    Self {
                        h: self.hu,
                        hu: self.hu * u + pressure,
                        hv: self.hv * u,
                    },
                )
            }
            Axis::Y => {
                let v = self.hv / self.h;
                (
                    v,
                    Self {
                        h: self.hv,
                        hu: self.hu * v,
                        hv: self.hv * v + pressure,
                    },
                )
            }
        };
        (flux, u.abs() + (GRAVITY * self.h).sqrt())
    }
}

fn rusanov(before: Water, after: Water, axis: Axis) -> Water {
    let ((f, a), (g, b)) = (before.flux(axis), after.flux(axis));
    (f + g - (after - before) * a.max(b)) * 0.5
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn shallow_water(
    old: &[Water],
    new: &mut [Water],
    width: usize,
    height: usize,
    ratio: f32,
) {
    let (x, y) = (global_idx().x, global_idx().y);
    if x >= width || y >= height {
        return;
    }
    let i = y * width + x;
    let here = old[i];
    let outflow = |axis, at: usize, size: usize, stride: usize| {
        let before = if at > 0 {
            old[i - stride]
        } else {
            here.mirrored(axis)
        };
        let after = if at + 1 < size {
            old[i + stride]
        } else {
            here.mirrored(axis)
        };
        rusanov(here, after, axis) - rusanov(before, here, axis)
    };
    new[i] = here - (outflow(Axis::X, x, width, 1) + outflow(Axis::Y, y, height, width)) * ratio;
}

// Where each asteroid is at a given time, from its orbital elements.

#[repr(C)]
pub struct Orbit {
    axis: f64,
    eccentricity: f64,
    inclination: f64,
    node: f64,
    periapsis: f64,
    anomaly: f64,
}

impl Orbit {
    fn eccentric_anomaly(&self, days: f64) -> f64 {
        const GAUSS: f64 = 0.01720209895;
        let mean = self.anomaly + days * GAUSS / (self.axis * self.axis.sqrt());
        let mut guess = mean;
        for _ in 0..20 {
            let (sin, cos) = guess.sin_cos();
            let step = (guess - self.eccentricity * sin - mean) / (1.0 - self.eccentricity * cos);
            guess -= step;
            if step.abs() < 1e-12 {
                break;
            }
        }
        guess
    }
}

fn rotate((x, y): (f64, f64), angle: f64) -> (f64, f64) {
    let (sin, cos) = angle.sin_cos();
    (x * cos - y * sin, x * sin + y * cos)
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn kepler(orbits: &[Orbit], days: f64, positions: &mut [[f64; 3]]) {
    let i = global_idx().x;
    let (Some(orbit), Some(position)) = (orbits.get(i), positions.get_mut(i)) else {
        return;
    };
    let (sin, cos) = orbit.eccentric_anomaly(days).sin_cos();
    let e = orbit.eccentricity;
    let in_plane = (
        orbit.axis * (cos - e),
        orbit.axis * (1.0 - e * e).sqrt() * sin,
    );
    let (x, y) = rotate(in_plane, orbit.periapsis);
    let (tilt_sin, tilt_cos) = orbit.inclination.sin_cos();
    let flat = rotate((x, y * tilt_cos), orbit.node);
    *position = [flat.0, flat.1, y * tilt_sin];
}

// American options on a binomial tree: a block for each, a thread for each leaf.

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Right {
    Call,
    Put,
}

#[repr(C)]
pub struct Contract {
    right: Right,
    spot: f32,
    strike: f32,
    years: f32,
    volatility: f32,
}

impl Contract {
    fn payoff(&self, price: f32) -> f32 {
        match self.right {
            Right::Call => (price - self.strike).max(0.0),
            Right::Put => (self.strike - price).max(0.0),
        }
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn binomial(contracts: &[Contract], rate: f32, prices: &mut [f32]) {
    const STEPS: usize = 255;
    shared! { unsafe static VALUES: [f32; 2 * (STEPS + 1)]; }
    let (contract, node) = (&contracts[block_idx().x], thread_idx().x);
    let dt = contract.years / STEPS as f32;
    let jump = contract.volatility * dt.sqrt();
    let (up, down, growth) = (jump.exp(), (-jump).exp(), (rate * dt).exp());
    let chance = (growth - down) / (up - down);
    let (rise, fall) = (chance / growth, (1.0 - chance) / growth);
    let mut price = contract.spot * (jump * (2.0 * node as f32 - STEPS as f32)).exp();
    let (mut later, mut now) = VALUES.split_at(STEPS + 1);
    later[node].set(contract.payoff(price));
    for step in (0..STEPS).rev() {
        sync_block();
        if node <= step {
            price *= up;
            let held = rise * later[node + 1].get() + fall * later[node].get();
            now[node].set(held.max(contract.payoff(price)));
        }
        core::mem::swap(&mut later, &mut now);
    }
    if node == 0 {
        prices[block_idx().x] = later[0].get();
    }
}
