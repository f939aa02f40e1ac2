//! Tomography and computer vision.

use ptxforge::Float;
use ptxforge::thread::global_idx;

// Back-projection of a parallel-beam scan.

#[repr(C)]
pub struct Angle {
    cos: f32,
    sin: f32,
}

fn interpolate(samples: &[f32], at: f32) -> Option<f32> {
    if at < 0.0 {
        return None;
    }
    let whole = at.floor();
    let (left, right) = (
        samples.get(whole as usize)?,
        samples.get(whole as usize + 1)?,
    );
    Some(left + (right - left) * (at - whole))
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn backproject(
    sinogram: &[f32],
    detectors: usize,
    angles: &[Angle],
    side: usize,
    image: &mut [f32],
) {
    let (column, row) = (global_idx().x, global_idx().y);
    if column >= side || row >= side {
        return;
    }
    let middle = |count: usize| (count - 1) as f32 / 2.0;
    let (x, y) = (column as f32 - middle(side), row as f32 - middle(side));
    let total: f32 = sinogram
        .chunks_exact(detectors)
        .zip(angles)
        .filter_map(|(view, angle)| {
            interpolate(view, x * angle.cos + y * angle.sin + middle(detectors))
        })
        .sum();
    image[row * side + column] = total * core::f32::consts::PI / angles.len() as f32;
}

// The disparity of each pixel of a stereo pair, by matching blocks.

const RADIUS: usize = 3;

struct Picture<'a> {
    pixels: &'a [u8],
    width: usize,
}

impl Picture<'_> {
    fn block(&self, x: usize, y: usize) -> impl Iterator<Item = &[u8]> {
        (y - RADIUS..=y + RADIUS).map(move |row| {
            let centre = row * self.width + x;
            &self.pixels[centre - RADIUS..=centre + RADIUS]
        })
    }
}

fn difference(a: &[u8], b: &[u8]) -> u32 {
    a.iter()
        .zip(b)
        .map(|(a, &b)| u32::from(a.abs_diff(b)))
        .sum()
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn stereo(
    left: &[u8],
    right: &[u8],
    width: u32,
    height: u32,
    farthest: u32,
    out: &mut [u8],
) {
    let (x, y) = (global_idx().x, global_idx().y);
    let (width, height) = (width as usize, height as usize);
    if !(RADIUS..width - RADIUS).contains(&x) || !(RADIUS..height - RADIUS).contains(&y) {
        return;
    }
    let (left, right) = (
        Picture {
            pixels: left,
            width,
        },
        Picture {
            pixels: right,
            width,
        },
    );
    let cost = |shift: usize| -> u32 {
        left.block(x, y)
            .zip(right.block(x - shift, y))
            .map(|(a, b)| difference(a, b))
            .sum()
    };
    let limit = (farthest as usize).min(x - RADIUS);
    out[y * width + x] = (0..=limit).min_by_key(|&shift| cost(shift)).unwrap_or(0) as u8;
}
