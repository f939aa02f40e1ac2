//! Physics and finance.

use crate::geometry::Vec3;
use core::array;
use ptxforge::Float;
use ptxforge::thread::global_idx;

// An Asian option by Monte Carlo, with Philox 4x32-10 and Box-Muller.

struct Philox {
    counter: [u32; 4],
    key: [u32; 2],
}

impl Iterator for Philox {
    type Item = [u32; 4];
    fn next(&mut self) -> Option<[u32; 4]> {
        let (mut c, mut key) = (self.counter, self.key);
        self.counter[0] += 1;
        for _ in 0..10 {
            let (a, b) = (u64::from(c[0]) * 0xD2511F53, u64::from(c[2]) * 0xCD9E8D57);
            c = [
                (b >> 32) as u32 ^ c[1] ^ key[0],
                b as u32,
                (a >> 32) as u32 ^ c[3] ^ key[1],
                a as u32,
            ];
            key = [
                key[0].wrapping_add(0x9E3779B9),
                key[1].wrapping_add(0xBB67AE85),
            ];
        }
        Some(c)
    }
}

fn normals(bits: [u32; 4]) -> [f32; 4] {
    let [a, b, c, d] = bits.map(|x| ((x >> 8) as f32 + 0.5) * (1.0 / 16777216.0));
    let pair = |u: f32, v: f32| {
        let (radius, (sin, cos)) = (
            (-2.0 * u.ln()).sqrt(),
            (core::f32::consts::TAU * v).sin_cos(),
        );
        (radius * sin, radius * cos)
    };
    let ((p, q), (r, s)) = (pair(a, b), pair(c, d));
    [p, q, r, s]
}

#[repr(C)]
pub struct Market {
    spot: f32,
    strike: f32,
    drift: f32,
    shock: f32,
    steps: u32,
    seed: u32,
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn monte_carlo(market: Market, payoffs: &mut [f32]) {
    let i = global_idx().x;
    let Some(payoff) = payoffs.get_mut(i) else {
        return;
    };
    let random = Philox {
        counter: [0, i as u32, 0, 0],
        key: [market.seed, 1],
    };
    let (mut price, mut sum) = (market.spot, 0.0);
    for z in random.take(market.steps as usize / 4).flat_map(normals) {
        price *= (market.drift + market.shock * z).exp();
        sum += price;
    }
    *payoff = (sum / market.steps as f32 - market.strike).max(0.0);
}

// Particles as an array of structs, moved in place by a list of forces.

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Particle {
    position: Vec3,
    mass: f32,
    velocity: Vec3,
    age: f32,
}

#[repr(C, u32)]
pub enum Force {
    Gravity(Vec3),
    Drag(f32),
    Attractor { centre: Vec3, strength: f32 },
}

impl Force {
    fn on(&self, p: &Particle) -> Vec3 {
        match *self {
            Force::Gravity(g) => g * p.mass,
            Force::Drag(k) => p.velocity * -k,
            Force::Attractor { centre, strength } => {
                let to = centre - p.position;
                let square = to.dot(to) + 0.01;
                to * (strength * p.mass / (square * square.sqrt()))
            }
        }
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn particles(all: &mut [Particle], forces: &[Force], dt: f32) {
    let Some(p) = all.get_mut(global_idx().x) else {
        return;
    };
    let force = forces.iter().fold(
        Vec3 {
            x: 0.0,
            y: 0.0,
            z: 0.0,
        },
        |sum, force| sum + force.on(p),
    );
    p.velocity = p.velocity + force * (dt / p.mass);
    p.position = p.position + p.velocity * dt;
    if p.position.y < 0.0 {
        p.position.y = -p.position.y;
        p.velocity.y *= -0.8;
    }
    p.age += dt;
}

// The Lorenz system, by a Runge-Kutta step that takes any system.

fn runge_kutta<const N: usize>(
    y: [f32; N],
    h: f32,
    slope: impl Fn([f32; N]) -> [f32; N],
) -> [f32; N] {
    let ahead = |k: [f32; N], by: f32| slope(array::from_fn(|i| y[i] + by * k[i]));
    let a = slope(y);
    let b = ahead(a, 0.5 * h);
    let c = ahead(b, 0.5 * h);
    let d = ahead(c, h);
    array::from_fn(|i| y[i] + h / 6.0 * (a[i] + 2.0 * (b[i] + c[i]) + d[i]))
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn lorenz(states: &mut [[f32; 3]], h: f32, steps: u32) {
    let Some(state) = states.get_mut(global_idx().x) else {
        return;
    };
    let slope = |[x, y, z]: [f32; 3]| [10.0 * (y - x), x * (28.0 - z) - y, x * y - 2.5 * z];
    *state = (0..steps).fold(*state, |y, _| runge_kutta(y, h, slope));
}

// Lennard-Jones forces, over a list of each atom's neighbours.

#[repr(C, align(16))]
pub struct Atom {
    position: Vec3,
    kind: u32,
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn molecules(
    atoms: &[Atom],
    neighbours: &[u32],
    counts: &[u32],
    strengths: &[[f32; 4]; 4],
    forces: &mut [Vec3],
) {
    let i = global_idx().x;
    let Some(me) = atoms.get(i) else { return };
    let mut force = Vec3 {
        x: 0.0,
        y: 0.0,
        z: 0.0,
    };
    for k in 0..counts[i] as usize {
        let other = &atoms[neighbours[k * atoms.len() + i] as usize];
        let apart = me.position - other.position;
        let square = apart.dot(apart) + 0.05;
        if square > 0.8 {
            continue;
        }
        let inverse = 1.0 / square;
        let sixth = inverse * inverse * inverse;
        force = force
            + apart
                * (strengths[me.kind as usize][other.kind as usize]
                    * sixth
                    * (sixth - 0.5)
                    * inverse);
    }
    forces[i] = force;
}
