//! What a renderer works out before it draws.

use core::array;
use core::f32::consts::{FRAC_PI_2, PI, TAU};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use glam::{Mat3, Vec3};
use ptxforge::prelude::*;

/// A sphere around some triangles, and a cone around their normals.
#[repr(C, align(16))]
pub struct Meshlet {
    centre: Vec3,
    radius: f32,
    axis: Vec3,
    /// The sine of the cone's half angle.
    spread: f32,
}

#[repr(C)]
pub struct Instance {
    rotation: Mat3,
    origin: Vec3,
    scale: f32,
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Draw {
    instance: u32,
    meshlet: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Plane {
    inward: Vec3,
    offset: f32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Camera {
    frustum: [Plane; 6],
    eye: Vec3,
    pixel_angle: f32,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Verdict {
    Outside,
    TooSmall,
    FacesAway,
    Visible,
}

impl Camera {
    fn judge(&self, meshlet: &Meshlet, instance: &Instance) -> Verdict {
        let centre = instance.rotation * meshlet.centre * instance.scale + instance.origin;
        let radius = meshlet.radius * instance.scale;
        let excludes = |plane: &Plane| plane.inward.dot(centre) + plane.offset < -radius;
        if self.frustum.iter().any(excludes) {
            return Verdict::Outside;
        }
        let sight = centre - self.eye;
        let distance = sight.length();
        if radius < self.pixel_angle * distance {
            Verdict::TooSmall
        } else if sight.dot(instance.rotation * meshlet.axis) > meshlet.spread * distance + radius {
            Verdict::FacesAway
        } else {
            Verdict::Visible
        }
    }
}

/// Decides which meshlets the camera can see, and counts those of each instance.
#[kernel]
pub fn meshlet_culling(
    camera: Camera,
    meshlets: &[Meshlet],
    instances: &[Instance],
    draws: &[Draw],
    counts: &[AtomicU32],
    verdicts: Out<Verdict>,
) {
    let Some((i, verdict)) = verdicts.element() else {
        return;
    };
    let Draw { instance, meshlet } = draws[i];
    *verdict = camera.judge(&meshlets[meshlet as usize], &instances[instance as usize]);
    if *verdict == Verdict::Visible {
        counts[instance as usize].fetch_add(1, Relaxed);
    }
}

/// Lengths are in kilometres.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Atmosphere {
    ground: f32,
    top: f32,
    air_height: f32,
    haze_height: f32,
    air_scattering: [f32; 3],
    haze_scattering: f32,
    haze_asymmetry: f32,
    view_steps: u32,
    sun_steps: u32,
}

/// Starts at `radius` from the planet's centre, with this cosine to the zenith.
#[derive(Clone, Copy)]
struct Ray {
    radius: f32,
    cosine: f32,
}

impl Ray {
    fn radius_at(self, t: f32) -> f32 {
        (self.radius * self.radius + t * (2.0 * self.radius * self.cosine + t)).sqrt()
    }

    fn discriminant(self, sphere: f32) -> f32 {
        let along = self.radius * self.cosine;
        along * along + (sphere - self.radius) * (sphere + self.radius)
    }

    fn exit(self, sphere: f32) -> f32 {
        self.discriminant(sphere).max(0.0).sqrt() - self.radius * self.cosine
    }
}

impl Atmosphere {
    /// How much air and haze a step at this radius goes through.
    fn matter(&self, radius: f32, step: f32) -> (f32, f32) {
        let depth = self.ground - radius;
        (
            (depth / self.air_height).exp() * step,
            (depth / self.haze_height).exp() * step,
        )
    }

    /// None in the planet's shadow.
    fn matter_to_sun(&self, ray: Ray) -> Option<(f32, f32)> {
        if ray.cosine < 0.0 && ray.discriminant(self.ground) > 0.0 {
            return None;
        }
        let step = ray.exit(self.top) / self.sun_steps as f32;
        let total = (0..self.sun_steps)
            .map(|k| self.matter(ray.radius_at((k as f32 + 0.5) * step), step))
            .fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
        Some(total)
    }

    fn phases(&self, cosine: f32) -> (f32, f32) {
        let g = self.haze_asymmetry;
        let base = 1.0 + g * g - 2.0 * g * cosine;
        (
            3.0 / (16.0 * PI) * (1.0 + cosine * cosine),
            (1.0 - g * g) / (4.0 * PI * base * base.sqrt()),
        )
    }
}

/// Makes a panorama of the sky from the sunlight that air and haze scatter once.
#[kernel]
pub fn sky_scattering(
    atmosphere: Atmosphere,
    altitude: f32,
    sun_elevation: f32,
    width: u32,
    height: u32,
    sky: Out<[f32; 3]>,
) {
    let Some((i, pixel)) = sky.element() else {
        return;
    };
    let azimuth = ((i as u32 % width) as f32 + 0.5) / width as f32 * TAU;
    let elevation = ((i as u32 / width) as f32 + 0.5) / height as f32 * FRAC_PI_2;
    let (up, level) = elevation.sin_cos();
    let (sun_up, sun_level) = sun_elevation.sin_cos();
    let towards_sun = level * sun_level * azimuth.cos() + up * sun_up;
    let (air_phase, haze_phase) = atmosphere.phases(towards_sun);
    let view = Ray {
        radius: atmosphere.ground + altitude,
        cosine: up,
    };
    let step = view.exit(atmosphere.top) / atmosphere.view_steps as f32;
    let (mut air_so_far, mut haze_so_far, mut light) = (0.0, 0.0, [0.0; 3]);
    for k in 0..atmosphere.view_steps {
        let t = (k as f32 + 0.5) * step;
        let radius = view.radius_at(t);
        let (air, haze) = atmosphere.matter(radius, step);
        air_so_far += air;
        haze_so_far += haze;
        let cosine = (view.radius * sun_up + t * towards_sun) / radius;
        let Some((more_air, more_haze)) = atmosphere.matter_to_sun(Ray { radius, cosine }) else {
            continue;
        };
        let haze_depth = atmosphere.haze_scattering * (haze_so_far + more_haze);
        let from_haze = atmosphere.haze_scattering * haze * haze_phase;
        light = array::from_fn(|c| {
            let scattering = atmosphere.air_scattering[c];
            let depth = scattering * (air_so_far + more_air) + haze_depth;
            light[c] + (scattering * air * air_phase + from_haze) * (-depth).exp()
        });
    }
    *pixel = light;
}
