//! Scenes, maps and video.

use crate::extent;
use core::array;
use ptxforge::prelude::*;

// Gaussian splatting. A block takes a tile of 16 by 16 pixels, and blends its list of
// splats from front to back.

const BATCH: usize = 256;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Splat {
    centre: [f32; 2],
    /// The inverse of the covariance: xx, xy and yy.
    conic: [f32; 3],
    opacity: f32,
    colour: [f32; 3],
}

impl Splat {
    /// None where it is too faint to see.
    fn alpha(&self, x: f32, y: f32) -> Option<f32> {
        let (dx, dy) = (self.centre[0] - x, self.centre[1] - y);
        let [xx, xy, yy] = self.conic;
        let power = -0.5 * (xx * dx * dx + yy * dy * dy) - xy * dx * dy;
        let alpha = (self.opacity * power.exp()).min(0.99);
        (alpha >= 1.0 / 255.0).then_some(alpha)
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Blend {
    colour: [f32; 3],
    transmittance: f32,
}

impl Blend {
    const CLEAR: Self = Self {
        colour: [0.0; 3],
        transmittance: 1.0,
    };

    fn is_opaque(&self) -> bool {
        self.transmittance < 1e-4
    }

    fn add_behind(&mut self, colour: [f32; 3], alpha: f32) {
        for (sum, channel) in self.colour.iter_mut().zip(colour) {
            *sum += channel * (alpha * self.transmittance);
        }
        self.transmittance *= 1.0 - alpha;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn splatting(
    splats: &[Splat],
    order: &[u32],
    offsets: &[u32],
    width: usize,
    height: usize,
    picture: &mut [Blend],
) {
    shared! { unsafe static STAGED: [Splat; BATCH]; }
    let (tile, rank) = (block_idx().y * grid_dim().x + block_idx().x, block::rank());
    let (column, row) = (global_idx().x, global_idx().y);
    let (x, y) = (column as f32 + 0.5, row as f32 + 0.5);
    let mut blend = Blend::CLEAR;
    for batch in order[extent(offsets, tile)].chunks(BATCH) {
        if block::all(blend.is_opaque()) {
            break;
        }
        if let Some(&id) = batch.get(rank) {
            STAGED[rank].set(splats[id as usize]);
        }
        sync_block();
        for staged in &STAGED[..batch.len()] {
            if blend.is_opaque() {
                break;
            }
            let splat = staged.get();
            if let Some(alpha) = splat.alpha(x, y) {
                blend.add_behind(splat.colour, alpha);
            }
        }
    }
    if column < width && row < height {
        picture[row * width + column] = blend;
    }
}

// The heights of an invented landscape, from a recipe of layers of gradient noise.

#[repr(C, align(8))]
pub struct Lattice {
    gradients: [[f32; 2]; 256],
    permutation: [u8; 256],
}

fn lerp(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

fn fade(t: f32) -> f32 {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

impl Lattice {
    fn noise(&self, x: f32, y: f32) -> f32 {
        let (left, top) = (x.floor(), y.floor());
        let (u, v) = (x - left, y - top);
        let corner = |dx: i32, dy: i32| {
            let column = self.permutation[((left as i32 + dx) & 255) as usize];
            let hash = (i32::from(column) + top as i32 + dy) & 255;
            let [gx, gy] = self.gradients[hash as usize];
            gx * (u - dx as f32) + gy * (v - dy as f32)
        };
        let [upper, lower] = [0, 1].map(|dy| lerp(corner(0, dy), corner(1, dy), fade(u)));
        lerp(upper, lower, fade(v))
    }
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Relief {
    Hills,
    Ridges,
    Dunes,
    /// Displaces the layers that follow.
    Warp,
}

#[repr(C)]
pub struct Octave {
    relief: Relief,
    frequency: f32,
    amplitude: f32,
}

#[kernel]
pub fn terrain(lattice: &Lattice, recipe: &[Octave], spacing: f32, heights: OutGrid<f32>) {
    let Some(((column, row), height)) = heights.element() else {
        return;
    };
    let (mut x, mut y) = (column as f32 * spacing, row as f32 * spacing);
    let mut total = 0.0;
    for octave in recipe {
        let (u, v) = (x * octave.frequency, y * octave.frequency);
        let noise = lattice.noise(u, v);
        match octave.relief {
            Relief::Hills => total += octave.amplitude * noise,
            Relief::Ridges => total += octave.amplitude * (1.0 - noise.abs()).powi(2),
            Relief::Dunes => total += octave.amplitude * noise.abs(),
            Relief::Warp => {
                x += octave.amplitude * noise;
                y += octave.amplitude * lattice.noise(u + 31.5, v + 17.5);
            }
        }
    }
    *height = total;
}

// A pass of jump flooding, which finds the nearest seed to each pixel.

#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Seed {
    x: i16,
    y: i16,
}

impl Seed {
    const UNKNOWN: Self = Self { x: -1, y: -1 };

    fn is_known(&self) -> bool {
        self.x >= 0
    }

    fn squared_distance(&self, x: i32, y: i32) -> i32 {
        (i32::from(self.x) - x).pow(2) + (i32::from(self.y) - y).pow(2)
    }
}

#[kernel]
pub fn jump_flood(seeds: &[Seed], jump: i32, nearest: OutGrid<Seed>) {
    let (width, height) = (nearest.width() as i32, nearest.rows() as i32);
    let Some(((x, y), nearest)) = nearest.element() else {
        return;
    };
    let (x, y) = (x as i32, y as i32);
    *nearest = (-1..=1)
        .flat_map(|dy| (-1..=1).map(move |dx| (x + dx * jump, y + dy * jump)))
        .filter(|(column, row)| (0..width).contains(column) && (0..height).contains(row))
        .map(|(column, row)| seeds[(row * width + column) as usize])
        .filter(Seed::is_known)
        .min_by_key(|seed| seed.squared_distance(x, y))
        .unwrap_or(Seed::UNKNOWN);
}

// Decoded video from NV12 to RGBA. A thread takes the four pixels that share a colour.

/// Two lumas side by side, or the blue and the red difference.
#[derive(Clone, Copy)]
#[repr(C, align(2))]
pub struct Samples([u8; 2]);

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Pixels([[u8; 4]; 2]);

/// The factors are in 65,536ths.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Standard {
    black: i32,
    gain: i32,
    by_blue: [i32; 3],
    by_red: [i32; 3],
}

/// `width` counts pairs of pixels, and `height` pairs of rows.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn video_colours(
    standard: Standard,
    luma: &[Samples],
    chroma: &[Samples],
    width: usize,
    height: usize,
    picture: &mut [Pixels],
) {
    let (x, y) = (global_idx().x, global_idx().y);
    if x >= width || y >= height {
        return;
    }
    let [blue, red] = chroma[y * width + x]
        .0
        .map(|sample| i32::from(sample) - 128);
    let tints: [i32; 3] =
        array::from_fn(|c| standard.by_blue[c] * blue + standard.by_red[c] * red + (1 << 15));
    for row in [2 * y, 2 * y + 1] {
        let at = row * width + x;
        picture[at] = Pixels(luma[at].0.map(|sample| {
            let grey = (i32::from(sample) - standard.black) * standard.gain;
            let [r, g, b] = tints.map(|tint| ((grey + tint) >> 16).clamp(0, 255) as u8);
            [r, g, b, u8::MAX]
        }));
    }
}
