//! Photographs and video.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use ptxforge::prelude::*;

struct Image<'a, T> {
    pixels: &'a [T],
    width: i32,
    height: i32,
}

impl<'a, T: Copy> Image<'a, T> {
    /// An image of the same size as `output`.
    fn like<U>(pixels: &'a [T], output: &OutGrid<U>) -> Self {
        Self {
            pixels,
            width: output.width() as i32,
            height: output.rows() as i32,
        }
    }

    fn at(&self, x: i32, y: i32) -> T {
        self.pixels[(y * self.width + x) as usize]
    }

    fn clamped(&self, x: i32, y: i32) -> T {
        self.at(x.clamp(0, self.width - 1), y.clamp(0, self.height - 1))
    }

    fn is_inside(&self, x: i32, y: i32, margin: i32) -> bool {
        (margin..self.width - margin).contains(&x) && (margin..self.height - margin).contains(&y)
    }
}

/// The offsets of a square around a pixel, row after row.
fn square(radius: i32) -> impl Iterator<Item = (i32, i32)> {
    (-radius..=radius).flat_map(move |dy| (-radius..=radius).map(move |dx| (dx, dy)))
}

const PATCH: i32 = 1;

/// Denoising by a mean of the pixels nearby, weighted by how alike their patches are.
#[kernel]
pub fn nonlocal_means(noisy: &[f32], search: i32, sharpness: f32, denoised: OutGrid<f32>) {
    let image = Image::like(noisy, &denoised);
    let Some(((x, y), out)) = denoised.element() else {
        return;
    };
    let (x, y) = (x as i32, y as i32);
    let (mut total, mut weights) = (0.0, 0.0);
    for v in y - search..=y + search {
        for u in x - search..=x + search {
            let distance: f32 = square(PATCH)
                .map(|(dx, dy)| image.clamped(x + dx, y + dy) - image.clamped(u + dx, v + dy))
                .map(|difference| difference * difference)
                .sum();
            let weight = (-sharpness * distance).exp();
            total += weight * image.clamped(u, v);
            weights += weight;
        }
    }
    *out = total / weights;
}

const WINDOW: i32 = 2;

fn lucas_kanade(before: &Image<u8>, after: &Image<u8>, x: i32, y: i32) -> Option<[f32; 2]> {
    if !before.is_inside(x, y, WINDOW + 1) {
        return None;
    }
    let level = |u, v| i32::from(before.at(u, v));
    let (mut xx, mut xy, mut yy, mut xt, mut yt) = (0, 0, 0, 0, 0);
    for dy in -WINDOW..=WINDOW {
        for dx in -WINDOW..=WINDOW {
            let (u, v) = (x + dx, y + dy);
            let across = level(u + 1, v) - level(u - 1, v);
            let down = level(u, v + 1) - level(u, v - 1);
            let change = i32::from(after.at(u, v)) - level(u, v);
            xx += across * across;
            xy += across * down;
            yy += down * down;
            xt += across * change;
            yt += down * change;
        }
    }
    let [xx, xy, yy, xt, yt] = [xx, xy, yy, xt, yt].map(i64::from);
    let determinant = xx * yy - xy * xy;
    (determinant > 0).then(|| {
        // The differences span two pixels.
        let scale = 2.0 / determinant as f32;
        [xy * yt - yy * xt, xy * xt - xx * yt].map(|minor| minor as f32 * scale)
    })
}

/// Dense Lucas-Kanade flow between two frames, which is zero where it cannot be told.
#[kernel]
pub fn optical_flow(before: &[u8], after: &[u8], flow: OutGrid<[f32; 2]>) {
    let (before, after) = (Image::like(before, &flow), Image::like(after, &flow));
    if let Some(((x, y), motion)) = flow.element() {
        *motion = lucas_kanade(&before, &after, x as i32, y as i32).unwrap_or_default();
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Rgba([u8; 4]);

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Blend {
    Normal,
    Multiply,
    Screen,
    Overlay,
    Difference,
}

/// The product of two fractions of 255.
fn times(a: u32, b: u32) -> u32 {
    (a * b + 127) / 255
}

impl Blend {
    fn apply(self, below: u32, above: u32) -> u32 {
        match self {
            Self::Normal => above,
            Self::Multiply => times(below, above),
            Self::Screen => 255 - times(255 - below, 255 - above),
            Self::Overlay if below < 128 => times(2 * below, above),
            Self::Overlay => 255 - times(2 * (255 - below), 255 - above),
            Self::Difference => below.abs_diff(above),
        }
    }
}

#[repr(C)]
pub struct Layer {
    left: u32,
    top: u32,
    width: u32,
    height: u32,
    start: u32,
    opacity: u32,
    blend: Blend,
}

impl Layer {
    fn sample(&self, atlas: &[Rgba], x: u32, y: u32) -> Option<Rgba> {
        let (u, v) = (x.checked_sub(self.left)?, y.checked_sub(self.top)?);
        (u < self.width && v < self.height)
            .then(|| atlas[(self.start + v * self.width + u) as usize])
    }
}

/// A stack of layers, each with its place and blend mode, flattened onto white.
#[kernel]
pub fn flatten_layers(layers: &[Layer], atlas: &[Rgba], canvas: OutGrid<Rgba>) {
    let Some(((x, y), pixel)) = canvas.element() else {
        return;
    };
    let mut colour = [255; 3];
    for layer in layers {
        let Some(Rgba([paint @ .., alpha])) = layer.sample(atlas, x as u32, y as u32) else {
            continue;
        };
        let cover = times(alpha.into(), layer.opacity);
        for (below, above) in colour.iter_mut().zip(paint) {
            let blended = layer.blend.apply(*below, above.into());
            *below = (blended * cover + *below * (255 - cover) + 127) / 255;
        }
    }
    let [red, green, blue] = colour.map(|channel| channel as u8);
    *pixel = Rgba([red, green, blue, 255]);
}

const LEVELS: usize = 256;
const TILE: usize = 64;

/// The tone curves of contrast-limited equalization: a block a tile, a thread a level.
#[kernel]
pub fn tone_curves(image: &[u8], width: usize, limit: u32, curves: OutGrid<u8>) {
    shared! { static COUNTS: [AtomicU32; LEVELS]; }
    let (tile, level, across) = (block_idx().y, thread_idx().x, width / TILE);
    let corner = tile / across * TILE * width + tile % across * TILE;
    let count = COUNTS.zeroed(|counts| {
        for k in (level..TILE * TILE).step_by(LEVELS) {
            let pixel = image[corner + k / TILE * width + k % TILE];
            counts[usize::from(pixel)].fetch_add(1, Relaxed);
        }
        sync_block();
        counts[level].load(Relaxed)
    });
    let excess = block::sum(count.saturating_sub(limit));
    let below = block::scan(count.min(limit) + excess / LEVELS as u32, |a, b| a + b);
    if let Some((_, tone)) = curves.element() {
        *tone = (below * 255 / (TILE * TILE) as u32) as u8;
    }
}
