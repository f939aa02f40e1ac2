//! Splats and triangles.

use glam::{Mat3, Quat, Vec2, Vec3};
use ptxforge::prelude::*;

#[repr(C)]
pub struct Gaussian {
    rotation: Quat,
    centre: Vec3,
    scale: Vec3,
    colour: Vec3,
    /// How the brightness depends on the direction of view.
    sheen: Vec3,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Splat {
    centre: Vec2,
    depth: f32,
    radius: f32,
    conic: Vec3,
    colour: Vec3,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Camera {
    rotation: Mat3,
    position: Vec3,
    focal: f32,
    near: f32,
    /// The tangent of half of the field of view.
    spread: f32,
}

/// A variance that keeps a splat from falling between the pixels.
const BLUR: f32 = 0.3;

impl Camera {
    fn project(&self, gaussian: &Gaussian) -> Option<Splat> {
        let ray = gaussian.centre - self.position;
        let seen = self.rotation * ray;
        if seen.z < self.near || seen.truncate().abs().max_element() > self.spread * seen.z {
            return None;
        }
        let (slope, zoom) = (seen.truncate() / seen.z, self.focal / seen.z);
        let shape = self.rotation * Mat3::from_quat(gaussian.rotation);
        let across = (shape.row(0) - shape.row(2) * slope.x) * gaussian.scale * zoom;
        let down = (shape.row(1) - shape.row(2) * slope.y) * gaussian.scale * zoom;
        let (a, b, c) = (
            across.length_squared() + BLUR,
            across.dot(down),
            down.length_squared() + BLUR,
        );
        let widest = 0.5 * (a + c) + (0.25 * (a - c) * (a - c) + b * b).sqrt();
        Some(Splat {
            centre: slope * self.focal,
            depth: seen.z,
            radius: 3.0 * widest.sqrt(),
            conic: Vec3::new(c, -b, a) * (a * c - b * b).recip(),
            colour: (gaussian.colour + gaussian.sheen.dot(ray.normalize())).max(Vec3::ZERO),
        })
    }
}

/// The ellipses that Gaussians make on the screen, which are empty for those out of view.
#[kernel]
pub fn project_splats(gaussians: &[Gaussian], camera: Camera, splats: Out<Splat>) {
    if let Some((i, splat)) = splats.element() {
        *splat = camera.project(&gaussians[i]).unwrap_or_default();
    }
}

const BIN: usize = 16;
const SUBPIXELS: i32 = 16;
const BACKGROUND: u32 = u32::MAX;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Point {
    x: i32,
    y: i32,
}

impl Point {
    fn is_left_of(self, from: Self, to: Self) -> bool {
        (to.x - from.x) * (self.y - from.y) >= (to.y - from.y) * (self.x - from.x)
    }
}

#[repr(C)]
pub struct Triangle {
    corners: [Point; 3],
    /// At the first corner.
    depth: i32,
    gradient: Point,
}

impl Triangle {
    fn depth_at(&self, p: Point) -> Option<i32> {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
            .into_iter()
            .all(|(from, to)| p.is_left_of(from, to))
            .then(|| self.depth + self.gradient.x * (p.x - a.x) + self.gradient.y * (p.y - a.y))
    }
}

/// The nearest triangle at each pixel, among those that were binned to its tile.
#[kernel]
pub fn rasterize(triangles: &[Triangle], offsets: &[u32], binned: &[u32], visible: OutGrid<u32>) {
    let across = visible.width().div_ceil(BIN);
    let Some(((x, y), out)) = visible.element() else {
        return;
    };
    let bin = y / BIN * across + x / BIN;
    let [x, y] = [x, y].map(|pixel| pixel as i32 * SUBPIXELS + SUBPIXELS / 2);
    *out = binned[offsets[bin] as usize..offsets[bin + 1] as usize]
        .iter()
        .filter_map(|&id| Some((triangles[id as usize].depth_at(Point { x, y })?, id)))
        .min_by_key(|&(depth, _)| depth)
        .map_or(BACKGROUND, |(_, id)| id);
}
