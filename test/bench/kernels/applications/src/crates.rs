//! Kernels on crates that were written for a CPU.

use core::f32::consts::PI;
use glam::Vec3;
use nalgebra::{Matrix2, Matrix2x4, Matrix4, Vector2, Vector4};
use num_complex::Complex32;
use ptxforge::thread::global_idx;

// A Kalman filter for each track, over frames that hold a detection for each.

#[repr(C)]
pub struct Model {
    transition: Matrix4<f32>,
    noise: Matrix4<f32>,
    observation: Matrix2x4<f32>,
}

#[repr(C)]
pub struct Detection {
    position: Vector2<f32>,
    variance: f32,
}

#[derive(Clone)]
#[repr(C)]
pub struct Track {
    state: Vector4<f32>,
    covariance: Matrix4<f32>,
}

impl Track {
    fn new() -> Self {
        Self {
            state: Vector4::zeros(),
            covariance: Matrix4::identity(),
        }
    }

    fn predict(&mut self, model: &Model) {
        self.state = model.transition * self.state;
        self.covariance =
            model.transition * self.covariance * model.transition.transpose() + model.noise;
    }

    fn correct(&mut self, model: &Model, detection: &Detection) {
        let h = model.observation;
        let cross = self.covariance * h.transpose();
        let spread = h * cross + Matrix2::identity() * detection.variance;
        if let Some(inverse) = spread.try_inverse() {
            let gain = cross * inverse;
            self.state += gain * (detection.position - h * self.state);
            self.covariance -= gain * (h * self.covariance);
        }
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn kalman(
    model: &Model,
    detections: &[Detection],
    gate: f32,
    tracks: &mut [Track],
) {
    let i = global_idx().x;
    if i >= tracks.len() {
        return;
    }
    let mut track = Track::new();
    for frame in detections.chunks_exact(tracks.len()) {
        track.predict(model);
        if frame[i].variance < gate {
            track.correct(model, &frame[i]);
        }
    }
    tracks[i] = track;
}

// Deferred shading with a microfacet model and three kinds of light.

#[repr(C, u32)]
pub enum Light {
    Sun {
        colour: Vec3,
        towards: Vec3,
    },
    Point {
        colour: Vec3,
        position: Vec3,
    },
    Spot {
        colour: Vec3,
        position: Vec3,
        axis: Vec3,
        cutoff: f32,
    },
}

impl Light {
    /// The direction to the light, and how much of it arrives.
    fn at(&self, point: Vec3) -> (Vec3, Vec3) {
        let from = |position: Vec3, colour: Vec3| {
            let offset = position - point;
            (offset.normalize(), colour / offset.length_squared())
        };
        match *self {
            Light::Sun { colour, towards } => (towards, colour),
            Light::Point { colour, position } => from(position, colour),
            Light::Spot {
                colour,
                position,
                axis,
                cutoff,
            } => {
                let (towards, radiance) = from(position, colour);
                let cone = (-towards.dot(axis) - cutoff) / (1.0 - cutoff);
                (towards, radiance * cone.clamp(0.0, 1.0))
            }
        }
    }
}

#[repr(C)]
pub struct Surface {
    position: Vec3,
    normal: Vec3,
    albedo: Vec3,
    roughness: f32,
    metallic: f32,
}

impl Surface {
    fn reflect(&self, view: Vec3, towards: Vec3) -> Vec3 {
        let lit = self.normal.dot(towards);
        if lit <= 0.0 {
            return Vec3::ZERO;
        }
        let halfway = (view + towards).normalize();
        let (seen, aligned) = (
            self.normal.dot(view).max(1e-4),
            self.normal.dot(halfway).max(0.0),
        );
        let alpha = self.roughness * self.roughness;
        let lobe = aligned * aligned * (alpha * alpha - 1.0) + 1.0;
        let facets = alpha * alpha / (PI * lobe * lobe);
        let shadow = |cosine: f32| cosine * (2.0 - alpha) + alpha;
        let base = Vec3::splat(0.04).lerp(self.albedo, self.metallic);
        let grazing = 1.0 - halfway.dot(view);
        let fresnel = base + (Vec3::ONE - base) * (grazing * grazing * grazing * grazing * grazing);
        let diffuse = (Vec3::ONE - fresnel) * self.albedo * ((1.0 - self.metallic) / PI);
        (diffuse + fresnel * (facets / (shadow(lit) * shadow(seen)))) * lit
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn shading(
    surfaces: &[Surface],
    lights: &[Light],
    eye: &Vec3,
    out: &mut [Vec3],
) {
    let i = global_idx().x;
    let Some(surface) = surfaces.get(i) else {
        return;
    };
    let view = (*eye - surface.position).normalize();
    let colour: Vec3 = lights
        .iter()
        .map(|light| light.at(surface.position))
        .map(|(towards, radiance)| surface.reflect(view, towards) * radiance)
        .sum();
    out[i] = colour / (colour + 1.0);
}

// A gate on two qubits of a state vector, where `low` is less than `high`.

fn insert_zero(index: usize, bit: u32) -> usize {
    let below = index & ((1 << bit) - 1);
    ((index - below) << 1) | below
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn quantum_gate(
    state: &mut [Complex32],
    gate: &[[Complex32; 4]; 4],
    low: u32,
    high: u32,
) {
    let i = global_idx().x;
    if i >= state.len() / 4 {
        return;
    }
    let base = insert_zero(insert_zero(i, low), high);
    let places = [0, 1 << low, 1 << high, (1 << low) | (1 << high)].map(|bits| base | bits);
    let before = places.map(|place| state[place]);
    for (row, place) in gate.iter().zip(places) {
        state[place] = row.iter().zip(&before).map(|(g, a)| g * a).sum();
    }
}
