//! Geodesy and surveying.

use core::sync::atomic::{AtomicI32, AtomicU32, Ordering::Relaxed};
use ptxforge::prelude::*;

// The length of the shortest path between two places, by Vincenty's method.

/// In degrees.
#[repr(C)]
pub struct Place {
    latitude: f64,
    longitude: f64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Ellipsoid {
    radius: f64,
    flattening: f64,
}

/// An arc on the auxiliary sphere.
struct Arc {
    angle: f64,
    sin: f64,
    cos: f64,
    cos2_azimuth: f64,
    cos_middle: f64,
}

impl Ellipsoid {
    fn reduced_latitude(&self, place: &Place) -> (f64, f64) {
        let tan = (1.0 - self.flattening) * place.latitude.to_radians().tan();
        let cos = 1.0 / (1.0 + tan * tan).sqrt();
        (tan * cos, cos)
    }

    fn length(&self, arc: &Arc) -> f64 {
        let ratio = 1.0 - self.flattening;
        let u = arc.cos2_azimuth * (1.0 / (ratio * ratio) - 1.0);
        let a = 1.0 + u / 16384.0 * (4096.0 + u * (-768.0 + u * (320.0 - 175.0 * u)));
        let b = u / 1024.0 * (256.0 + u * (-128.0 + u * (74.0 - 47.0 * u)));
        let m = arc.cos_middle;
        let third = b / 6.0 * m * (4.0 * arc.sin * arc.sin - 3.0) * (4.0 * m * m - 3.0);
        let excess = b * arc.sin * (m + b / 4.0 * (arc.cos * (2.0 * m * m - 1.0) - third));
        self.radius * ratio * a * (arc.angle - excess)
    }

    /// Fails for places that are nearly opposite.
    fn distance(&self, from: &Place, to: &Place) -> Option<f64> {
        let f = self.flattening;
        let (sin1, cos1) = self.reduced_latitude(from);
        let (sin2, cos2) = self.reduced_latitude(to);
        let apart = (to.longitude - from.longitude).to_radians();
        let mut lambda = apart;
        for _ in 0..100 {
            let (sin_lambda, cos_lambda) = lambda.sin_cos();
            let (east, north) = (cos2 * sin_lambda, cos1 * sin2 - sin1 * cos2 * cos_lambda);
            let sin = (east * east + north * north).sqrt();
            if sin == 0.0 {
                return Some(0.0);
            }
            let cos = sin1 * sin2 + cos1 * cos2 * cos_lambda;
            let angle = sin.atan2(cos);
            let sin_azimuth = cos1 * east / sin;
            let cos2_azimuth = 1.0 - sin_azimuth * sin_azimuth;
            let m = if cos2_azimuth == 0.0 {
                0.0
            } else {
                cos - 2.0 * sin1 * sin2 / cos2_azimuth
            };
            let c = f / 16.0 * cos2_azimuth * (4.0 + f * (4.0 - 3.0 * cos2_azimuth));
            let series = angle + c * sin * (m + c * cos * (2.0 * m * m - 1.0));
            let next = apart + (1.0 - c) * f * sin_azimuth * series;
            if (next - lambda).abs() < 1e-12 {
                return Some(self.length(&Arc {
                    angle,
                    sin,
                    cos,
                    cos2_azimuth,
                    cos_middle: m,
                }));
            }
            lambda = next;
        }
        None
    }
}

#[kernel]
pub fn geodesics(earth: Ellipsoid, starts: &[Place], ends: &[Place], distances: Out<f64>) {
    if let Some((i, distance)) = distances.element() {
        *distance = earth.distance(&starts[i], &ends[i]).unwrap_or(f64::NAN);
    }
}

// A map of heights from the last echoes of an airborne laser scan.

const LOW_NOISE: u8 = 7;
const HIGH_NOISE: u8 = 18;

/// In millimetres.
#[repr(C)]
pub struct Echo {
    x: i32,
    y: i32,
    z: i32,
    intensity: u16,
    /// This echo's number in the low half, and the pulse's count of them in the high.
    numbers: u8,
    class: u8,
}

impl Echo {
    fn is_last(&self) -> bool {
        self.numbers & 15 == self.numbers >> 4
    }

    fn is_noise(&self) -> bool {
        matches!(self.class, LOW_NOISE | HIGH_NOISE)
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Raster {
    west: i32,
    south: i32,
    spacing: u32,
    columns: u32,
    rows: u32,
}

impl Raster {
    fn locate(&self, echo: &Echo) -> Option<usize> {
        let column = u32::try_from(echo.x - self.west).ok()? / self.spacing;
        let row = u32::try_from(echo.y - self.south).ok()? / self.spacing;
        (column < self.columns && row < self.rows).then(|| (row * self.columns + column) as usize)
    }
}

#[repr(C)]
pub struct Plot {
    echoes: AtomicU32,
    intensity: AtomicU32,
    lowest: AtomicI32,
    highest: AtomicI32,
}

#[kernel]
pub fn elevation(echoes: &[Echo], raster: Raster, plots: &[Plot]) {
    for i in grid::stride(echoes.len()) {
        let echo = &echoes[i];
        if echo.is_noise() || !echo.is_last() {
            continue;
        }
        if let Some(at) = raster.locate(echo) {
            let plot = &plots[at];
            plot.echoes.fetch_add(1, Relaxed);
            plot.intensity.fetch_add(echo.intensity.into(), Relaxed);
            plot.lowest.fetch_min(echo.z, Relaxed);
            plot.highest.fetch_max(echo.z, Relaxed);
        }
    }
}
