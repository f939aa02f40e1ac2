//! Reactors, colliders, refineries and landscapes.

use ptxforge::prelude::*;

// Macroscopic cross sections of a material, at a neutron's energy.

#[derive(Clone, Copy)]
#[repr(C)]
pub struct GridPoint {
    energy: f32,
    /// Scattering, capture and fission.
    barns: [f32; 3],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Ingredient {
    nuclide: u32,
    density: f32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Neutron {
    energy: f32,
    material: u32,
}

fn interpolate(grid: &[GridPoint], energy: f32) -> [f32; 3] {
    let above = grid
        .partition_point(|point| point.energy <= energy)
        .clamp(1, grid.len() - 1);
    let (low, high) = (grid[above - 1], grid[above]);
    let t = (energy - low.energy) / (high.energy - low.energy);
    core::array::from_fn(|k| low.barns[k] + t * (high.barns[k] - low.barns[k]))
}

#[kernel]
pub fn cross_sections(
    grids: &[GridPoint],
    points: usize,
    recipes: &[u32],
    ingredients: &[Ingredient],
    neutrons: &[Neutron],
    sections: Out<[f32; 3]>,
) {
    let Some((i, out)) = sections.element() else {
        return;
    };
    let neutron = neutrons[i];
    let material = neutron.material as usize;
    let mut total = [0.0; 3];
    for ingredient in &ingredients[recipes[material] as usize..recipes[material + 1] as usize] {
        let start = ingredient.nuclide as usize * points;
        let barns = interpolate(&grids[start..start + points], neutron.energy);
        for (sum, section) in total.iter_mut().zip(barns) {
            *sum += ingredient.density * section;
        }
    }
    *out = total;
}

// How near an event's best pair of opposite muons comes to the mass of the Z, or -1.

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Muon {
    pt: f32,
    eta: f32,
    phi: f32,
    charge: i32,
}

impl Muon {
    fn accepted(&self, least_pt: f32) -> bool {
        self.pt > least_pt && self.eta.abs() < 2.4
    }

    fn mass_with(&self, other: &Muon) -> f32 {
        let opening = (self.eta - other.eta).cosh() - (self.phi - other.phi).cos();
        (2.0 * self.pt * other.pt * opening).max(0.0).sqrt()
    }
}

#[kernel]
pub fn dimuon_mass(muons: &[Muon], offsets: &[u32], least_pt: f32, gaps: Out<f32>) {
    const Z_MASS: f32 = 91.1876;
    for (event, gap) in gaps {
        let muons = &muons[offsets[event] as usize..offsets[event + 1] as usize];
        let mut best: Option<f32> = None;
        for (k, first) in muons.iter().enumerate() {
            if !first.accepted(least_pt) {
                continue;
            }
            for second in &muons[k + 1..] {
                if second.charge != first.charge && second.accepted(least_pt) {
                    let miss = (first.mass_with(second) - Z_MASS).abs();
                    best = Some(best.map_or(miss, |best| best.min(miss)));
                }
            }
        }
        *gap = best.unwrap_or(-1.0);
    }
}

// The vapour fraction of a feed: Wilson's ratios, and Newton's method on Rachford-Rice.

const SPECIES: usize = 8;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Species {
    critical_temperature: f64,
    critical_pressure: f64,
    acentric: f64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Feed {
    temperature: f64,
    pressure: f64,
    fractions: [f64; SPECIES],
}

impl Species {
    fn ratio(&self, feed: &Feed) -> f64 {
        let exponent =
            5.373 * (1.0 + self.acentric) * (1.0 - self.critical_temperature / feed.temperature);
        self.critical_pressure / feed.pressure * exponent.exp()
    }
}

/// The residual, and its slope.
fn rachford_rice(fractions: &[f64], ratios: &[f64], vapour: f64) -> (f64, f64) {
    fractions
        .iter()
        .zip(ratios)
        .fold((0.0, 0.0), |(value, slope), (z, k)| {
            let term = (k - 1.0) / (1.0 + vapour * (k - 1.0));
            (value + z * term, slope - z * term * term)
        })
}

fn vapour_fraction(fractions: &[f64], ratios: &[f64]) -> f64 {
    if rachford_rice(fractions, ratios, 0.0).0 <= 0.0 {
        return 0.0;
    }
    if rachford_rice(fractions, ratios, 1.0).0 >= 0.0 {
        return 1.0;
    }
    let (mut low, mut high, mut vapour) = (0.0, 1.0, 0.5);
    for _ in 0..40 {
        let (value, slope) = rachford_rice(fractions, ratios, vapour);
        let next = vapour - value / slope;
        if (next - vapour).abs() < 1e-9 {
            return next;
        }
        if value > 0.0 {
            low = vapour;
        } else {
            high = vapour;
        }
        vapour = if low < next && next < high {
            next
        } else {
            0.5 * (low + high)
        };
    }
    vapour
}

#[kernel]
pub fn flash_drum(species: &[Species; SPECIES], feeds: &[Feed], vapours: Out<f64>) {
    if let Some((i, vapour)) = vapours.element() {
        let feed = &feeds[i];
        let ratios = species.map(|species| species.ratio(feed));
        *vapour = vapour_fraction(&feed.fractions, &ratios);
    }
}

// Heights from octaves of Perlin's noise, with the permutation in shared memory.

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Fractal {
    frequency: f32,
    lacunarity: f32,
    gain: f32,
    octaves: u32,
}

fn fade(t: f32) -> f32 {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

fn lerp(a: f32, b: f32, t: f32) -> f32 {
    a + t * (b - a)
}

fn gradient(hash: u8, x: f32, y: f32) -> f32 {
    let (u, v) = if hash & 4 == 0 { (x, y) } else { (y, x) };
    (if hash & 1 == 0 { u } else { -u }) + (if hash & 2 == 0 { 2.0 * v } else { -2.0 * v })
}

fn perlin(permute: impl Fn(i32) -> u8, x: f32, y: f32) -> f32 {
    let (left, top) = (x.floor(), y.floor());
    let (column, row) = (left as i32, top as i32);
    let (x, y) = (x - left, y - top);
    let corner = |dx: i32, dy: i32| {
        let hash = permute(i32::from(permute(column + dx)) + row + dy);
        gradient(hash, x - dx as f32, y - dy as f32)
    };
    let upper = lerp(corner(0, 0), corner(1, 0), fade(x));
    let lower = lerp(corner(0, 1), corner(1, 1), fade(x));
    lerp(upper, lower, fade(y))
}

#[kernel]
pub fn terrain_noise(permutation: &[u8; 256], fractal: Fractal, heights: OutGrid<f32>) {
    shared! { unsafe static TABLE: [u8; 256]; }
    for k in block::stride(256) {
        TABLE[k].set(permutation[k]);
    }
    sync_block();
    let Some(((x, y), height)) = heights.element() else {
        return;
    };
    let permute = |k: i32| TABLE[(k & 255) as usize].get();
    let (mut sum, mut frequency, mut amplitude) = (0.0, fractal.frequency, 1.0);
    for _ in 0..fractal.octaves {
        sum += amplitude * perlin(permute, x as f32 * frequency, y as f32 * frequency);
        frequency *= fractal.lacunarity;
        amplitude *= fractal.gain;
    }
    *height = sum;
}
