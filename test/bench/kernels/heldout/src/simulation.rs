//! Gases, plasmas and solids.

use core::array;
use core::sync::atomic::Ordering::Relaxed;
use glam::{Quat, Vec3};
use ptxforge::atomic::AtomicF32;
use ptxforge::prelude::*;

const GAMMA: f64 = 1.4;

/// Density, momentum along x and y, and energy.
type Conserved = [f64; 4];

#[derive(Clone, Copy)]
enum Axis {
    X = 1,
    Y = 2,
}

/// The gas on one side of a face.
struct Side {
    flux: Conserved,
    slowest: f64,
    fastest: f64,
}

impl Side {
    fn new(gas: &Conserved, axis: Axis) -> Self {
        let [density, mx, my, energy] = *gas;
        let volume = 1.0 / density;
        let speed = gas[axis as usize] * volume;
        let pressure = (GAMMA - 1.0) * (energy - 0.5 * (mx * mx + my * my) * volume);
        let sound = (GAMMA * pressure * volume).sqrt();
        let mut flux = gas.map(|amount| amount * speed);
        flux[axis as usize] += pressure;
        flux[3] += pressure * speed;
        Self {
            flux,
            slowest: speed - sound,
            fastest: speed + sound,
        }
    }
}

fn hll_flux(left: &Conserved, right: &Conserved, axis: Axis) -> Conserved {
    let (a, b) = (Side::new(left, axis), Side::new(right, axis));
    let (low, high) = (a.slowest.min(b.slowest), a.fastest.max(b.fastest));
    if low >= 0.0 {
        a.flux
    } else if high <= 0.0 {
        b.flux
    } else {
        let scale = 1.0 / (high - low);
        array::from_fn(|k| {
            (high * a.flux[k] - low * b.flux[k] + low * high * (right[k] - left[k])) * scale
        })
    }
}

/// A finite-volume step of Euler's equations, with open boundaries.
#[kernel]
pub fn gas_dynamics(
    gas: &[Conserved],
    width: usize,
    height: usize,
    courant: f64,
    next: Out<Conserved>,
) {
    let Some((i, out)) = next.element() else {
        return;
    };
    let (x, y) = (i % width, i / width);
    let cell = |x: usize, y: usize| &gas[y * width + x];
    let here = cell(x, y);
    let west = hll_flux(cell(x.saturating_sub(1), y), here, Axis::X);
    let east = hll_flux(here, cell((x + 1).min(width - 1), y), Axis::X);
    let south = hll_flux(cell(x, y.saturating_sub(1)), here, Axis::Y);
    let north = hll_flux(here, cell(x, (y + 1).min(height - 1)), Axis::Y);
    *out = array::from_fn(|k| here[k] - courant * (east[k] - west[k] + north[k] - south[k]));
}

#[repr(C, align(16))]
pub struct Particle {
    position: [f32; 3],
    charge: f32,
}

/// The two nodes around a coordinate of a periodic mesh, each with its share.
fn shares(coordinate: f32, side: u32) -> [(u32, f32); 2] {
    let node = coordinate as u32;
    let fraction = coordinate - node as f32;
    [(node, 1.0 - fraction), ((node + 1) % side, fraction)]
}

/// Cloud-in-cell deposition of the charges of particles on a periodic mesh.
#[kernel]
pub fn deposit_charge(particles: &[Particle], side: u32, mesh: &[AtomicF32]) {
    let Some(particle) = particles.get(global_idx().x) else {
        return;
    };
    let [xs, ys, zs] = particle.position.map(|coordinate| shares(coordinate, side));
    for (z, wz) in zs {
        for (y, wy) in ys {
            for (x, wx) in xs {
                let node = (z * side + y) * side + x;
                mesh[node as usize].fetch_add(particle.charge * wz * wy * wx, Relaxed);
            }
        }
    }
}

const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Ground {
    stiffness: f32,
    damping: f32,
    friction: f32,
}

impl Ground {
    fn push(&self, point: Vec3, velocity: Vec3) -> Option<Vec3> {
        if point.y >= 0.0 {
            return None;
        }
        let normal = (-point.y * self.stiffness * (1.0 - self.damping * velocity.y)).max(0.0);
        let slip = velocity.with_y(0.0);
        let drag = self.friction * normal / (slip.length_squared() + 0.01).sqrt();
        Some((slip * -drag).with_y(normal))
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Cube {
    orientation: Quat,
    position: Vec3,
    velocity: Vec3,
    spin: Vec3,
    half_side: f32,
    inverse_mass: f32,
    inverse_inertia: f32,
}

impl Cube {
    /// From the centre to each corner.
    fn arms(&self) -> impl Iterator<Item = Vec3> {
        (0..8).map(|corner| {
            let along = |bit: u32| {
                if corner & bit == 0 {
                    -self.half_side
                } else {
                    self.half_side
                }
            };
            self.orientation * Vec3::new(along(1), along(2), along(4))
        })
    }

    fn advance(&mut self, ground: &Ground, dt: f32) {
        let (mut force, mut torque) = (Vec3::ZERO, Vec3::ZERO);
        for arm in self.arms() {
            if let Some(push) =
                ground.push(self.position + arm, self.velocity + self.spin.cross(arm))
            {
                force += push;
                torque += arm.cross(push);
            }
        }
        self.velocity += (GRAVITY + force * self.inverse_mass) * dt;
        self.spin += torque * (self.inverse_inertia * dt);
        self.position += self.velocity * dt;
        let turn = Quat::from_vec4((self.spin * (0.5 * dt)).extend(0.0));
        self.orientation = (self.orientation + turn * self.orientation).normalize();
    }
}

/// Rigid cubes that tumble on a springy ground, for a few steps.
#[kernel]
pub fn tumbling_cubes(cubes: &[Cube], ground: Ground, dt: f32, steps: u32, moved: Out<Cube>) {
    if let Some((i, out)) = moved.element() {
        let mut cube = cubes[i];
        for _ in 0..steps {
            cube.advance(&ground, dt);
        }
        *out = cube;
    }
}
