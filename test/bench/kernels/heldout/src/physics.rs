//! Quarks, molecules, neutrons, fluids and heat.

use crate::extent;
use core::array;
use core::sync::atomic::Ordering::Relaxed;
use glam::{IVec3, Vec3};
use num_complex::Complex32;
use ptxforge::atomic::AtomicF32;
use ptxforge::prelude::*;

// The staggered Dirac operator of lattice QCD, on a torus of four dimensions. A field
// holds one component of all sites after another.

type Colours = [Complex32; 3];

struct Link([Colours; 3]);

impl Link {
    fn times(&self, quark: &Colours) -> Colours {
        self.0
            .map(|row| row.iter().zip(quark).map(|(a, b)| a * b).sum())
    }

    fn adjoint(&self) -> Self {
        Self(array::from_fn(|row| {
            array::from_fn(|column| self.0[column][row].conj())
        }))
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Torus {
    sides: [u32; 4],
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn dirac(
    torus: Torus,
    links: &[Complex32],
    quarks: &[Complex32],
    mass: f32,
    results: &mut [Complex32],
) {
    let (site, volume) = (global_idx().x, torus.sides.iter().product::<u32>() as usize);
    if site >= volume {
        return;
    }
    let quark = |site: usize| -> Colours { array::from_fn(|c| quarks[c * volume + site]) };
    let link = |axis: usize, site: usize| {
        Link(array::from_fn(|row| {
            array::from_fn(|column| links[(axis * 9 + row * 3 + column) * volume + site])
        }))
    };
    let mut total = quark(site).map(|component| component * mass);
    let (mut rest, mut stride, mut phase) = (site as u32, 1, 0.5);
    for (axis, side) in torus.sides.into_iter().enumerate() {
        let (at, span) = (rest % side, (side - 1) as usize * stride);
        let ahead = if at == side - 1 {
            site - span
        } else {
            site + stride
        };
        let behind = if at == 0 { site + span } else { site - stride };
        let forward = link(axis, site).times(&quark(ahead));
        let backward = link(axis, behind).adjoint().times(&quark(behind));
        for ((sum, forward), backward) in total.iter_mut().zip(forward).zip(backward) {
            *sum += (forward - backward) * phase;
        }
        if at % 2 == 1 {
            phase = -phase;
        }
        rest /= side;
        stride *= side as usize;
    }
    for (c, sum) in total.into_iter().enumerate() {
        results[c * volume + site] = sum;
    }
}

// For the particle-mesh Ewald method, each atom's charge is spread over a periodic mesh by
// cubic B-splines.

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Atom {
    position: [f32; 3],
    charge: f32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Axis {
    points: u32,
    inverse_length: f32,
}

impl Axis {
    /// The four points that share in a charge, with their shares.
    fn spline(self, coordinate: f32) -> [(u32, f32); 4] {
        let turns = coordinate * self.inverse_length;
        let place = (turns - turns.floor()) * self.points as f32;
        let first = place as u32;
        let t = place - first as f32;
        let outer = |t: f32| t * t * t * (1.0 / 6.0);
        let inner = |t: f32| 2.0 / 3.0 + t * t * (0.5 * t - 1.0);
        let shares = [outer(1.0 - t), inner(t), inner(1.0 - t), outer(t)];
        array::from_fn(|k| {
            let point = first + k as u32;
            (point.checked_sub(self.points).unwrap_or(point), shares[k])
        })
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Mesh {
    axes: [Axis; 3],
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn charge_spreading(mesh: Mesh, atoms: &[Atom], charges: &[AtomicF32]) {
    let Some(&atom) = atoms.get(global_idx().x) else {
        return;
    };
    let [xs, ys, zs] = array::from_fn(|d| mesh.axes[d].spline(atom.position[d]));
    for (x, x_share) in xs {
        for (y, y_share) in ys {
            let row = (x * mesh.axes[1].points + y) * mesh.axes[2].points;
            let charge = atom.charge * x_share * y_share;
            for (z, z_share) in zs {
                charges[(row + z) as usize].fetch_add(charge * z_share, Relaxed);
            }
        }
    }
}

// For Monte Carlo transport in a reactor, the cross sections that each neutron meets in
// its material, interpolated in each nuclide's table.

const REACTIONS: usize = 5;

/// A table has two or more, in order of energy.
#[repr(C, align(16))]
pub struct Measurement {
    energy: f64,
    sections: [f64; REACTIONS],
}

#[repr(C, align(16))]
pub struct Ingredient {
    density: f64,
    /// Of its nuclide's table.
    start: u32,
    length: u32,
}

#[repr(C, align(16))]
pub struct Neutron {
    energy: f64,
    material: u32,
    weight: f32,
}

fn interpolate(table: &[Measurement], energy: f64) -> [f64; REACTIONS] {
    let above = table
        .partition_point(|point| point.energy <= energy)
        .clamp(1, table.len() - 1);
    let (low, high) = (&table[above - 1], &table[above]);
    let share = (energy - low.energy) / (high.energy - low.energy);
    array::from_fn(|r| low.sections[r] + share * (high.sections[r] - low.sections[r]))
}

#[kernel]
pub fn cross_sections(
    tables: &[Measurement],
    ingredients: &[Ingredient],
    offsets: &[u32],
    neutrons: &[Neutron],
    rates: Out<[f64; REACTIONS]>,
) {
    let Some((i, rates)) = rates.element() else {
        return;
    };
    let neutron = &neutrons[i];
    let mut totals = [0.0; REACTIONS];
    for ingredient in &ingredients[extent(offsets, neutron.material as usize)] {
        let table = &tables[ingredient.start as usize..][..ingredient.length as usize];
        for (total, section) in totals.iter_mut().zip(interpolate(table, neutron.energy)) {
            *total += ingredient.density * section;
        }
    }
    *rates = totals.map(|total| total * f64::from(neutron.weight));
}

// Smoothed-particle hydrodynamics: what pressure, viscosity and gravity do to each drop.
// The drops are sorted by their cells, which are as wide as a drop's reach.

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Particle {
    position: Vec3,
    density: f32,
    velocity: Vec3,
    pressure: f32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Fluid {
    cells: IVec3,
    reach: f32,
    /// A drop's mass, times the smoothing kernel's constant.
    strength: f32,
    viscosity: f32,
    gravity: Vec3,
}

impl Fluid {
    fn force(&self, on: &Particle, from: &Particle) -> Option<Vec3> {
        let apart = on.position - from.position;
        let squared = apart.length_squared();
        if squared == 0.0 || squared >= self.reach * self.reach {
            return None;
        }
        let distance = squared.sqrt();
        let overlap = self.reach - distance;
        let push = apart * (0.5 * (on.pressure + from.pressure) * overlap / distance);
        let drag = (from.velocity - on.velocity) * self.viscosity;
        Some((push + drag) * (overlap / from.density))
    }
}

#[kernel]
pub fn fluid_forces(fluid: Fluid, drops: &[Particle], starts: &[u32], accelerations: Out<Vec3>) {
    let Some((i, acceleration)) = accelerations.element() else {
        return;
    };
    let own = &drops[i];
    let cell = (own.position / fluid.reach).as_ivec3();
    let (low, high) = ((cell - 1).max(IVec3::ZERO), (cell + 1).min(fluid.cells - 1));
    let mut force = Vec3::ZERO;
    for z in low.z..=high.z {
        for y in low.y..=high.y {
            let row = (z * fluid.cells.y + y) * fluid.cells.x;
            let [begin, end] = [low.x, high.x + 1].map(|x| starts[(row + x) as usize] as usize);
            for other in &drops[begin..end] {
                if let Some(part) = fluid.force(own, other) {
                    force += part;
                }
            }
        }
    }
    *acceleration = force * (fluid.strength / own.density) + fluid.gravity;
}

// The tridiagonal systems of an implicit step of diffusion, by parallel cyclic reduction.
// A block takes a system, and a thread an equation.

const MOST_EQUATIONS: usize = 512;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Equation {
    lower: f32,
    diagonal: f32,
    upper: f32,
    right: f32,
}

impl Equation {
    /// Stands for those beyond the ends.
    const TRIVIAL: Self = Self {
        lower: 0.0,
        diagonal: 1.0,
        upper: 0.0,
        right: 0.0,
    };

    fn eliminate(self, before: Self, after: Self) -> Self {
        let (a, b) = (-self.lower / before.diagonal, -self.upper / after.diagonal);
        Self {
            lower: a * before.lower,
            diagonal: self.diagonal + a * before.upper + b * after.lower,
            upper: b * after.upper,
            right: self.right + a * before.right + b * after.right,
        }
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn tridiagonal(
    lower: &[f32],
    diagonal: &[f32],
    upper: &[f32],
    right: &[f32],
    solutions: &mut [f32],
) {
    shared! { unsafe static SYSTEM: [Equation; MOST_EQUATIONS]; }
    let system = &SYSTEM[..block_dim().x];
    let (i, k) = (global_idx().x, thread_idx().x);
    let mut own = Equation {
        lower: lower[i],
        diagonal: diagonal[i],
        upper: upper[i],
        right: right[i],
    };
    let mut gap = 1;
    while gap < system.len() {
        system[k].set(own);
        sync_block();
        let before = k
            .checked_sub(gap)
            .map_or(Equation::TRIVIAL, |j| system[j].get());
        let after = system
            .get(k + gap)
            .map_or(Equation::TRIVIAL, |cell| cell.get());
        sync_block();
        own = own.eliminate(before, after);
        gap *= 2;
    }
    solutions[i] = own.right / own.diagonal;
}
