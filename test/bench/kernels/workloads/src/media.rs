//! Pictures, volumes and sound.

use glam::{UVec3, Vec3, Vec4};
use ptxforge::thread::{global_idx, sync_block, thread_idx};
use ptxforge::{Float, shared};

// A bilateral filter, which smooths a picture and keeps its edges.

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Rgba([u8; 4]);

impl Rgba {
    fn colour(self) -> [f32; 3] {
        let [red, green, blue, _] = self.0;
        [red, green, blue].map(f32::from)
    }
}

#[repr(C)]
pub struct Smoothing {
    radius: i32,
    /// One over twice the variance, in space and in colour.
    spatial: f32,
    tonal: f32,
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn bilateral(
    pixels: &[Rgba],
    width: i32,
    height: i32,
    smoothing: Smoothing,
    out: &mut [Rgba],
) {
    let (x, y) = (global_idx().x as i32, global_idx().y as i32);
    if x >= width || y >= height {
        return;
    }
    let Smoothing {
        radius,
        spatial,
        tonal,
    } = smoothing;
    let index = |x: i32, y: i32| (y * width + x) as usize;
    let centre = pixels[index(x, y)];
    let (mut sums, mut total) = ([0.0; 3], 0.0);
    for dy in -radius..=radius {
        for dx in -radius..=radius {
            let at = index((x + dx).clamp(0, width - 1), (y + dy).clamp(0, height - 1));
            let colour = pixels[at].colour();
            let contrast: f32 = colour
                .iter()
                .zip(centre.colour())
                .map(|(a, b)| (a - b) * (a - b))
                .sum();
            let weight = (-((dx * dx + dy * dy) as f32) * spatial - contrast * tonal).exp();
            for (sum, channel) in sums.iter_mut().zip(colour) {
                *sum += weight * channel;
            }
            total += weight;
        }
    }
    let [red, green, blue] = sums.map(|sum| (sum / total + 0.5) as u8);
    out[index(x, y)] = Rgba([red, green, blue, centre.0[3]]);
}

// JPEG's cosine transform, quantization and zigzag order. A block of 32 by 8 threads
// takes four tiles, and the picture is a whole number of blocks.

#[repr(C)]
pub struct Tables {
    /// By sample, then by frequency.
    basis: [[f32; 8]; 8],
    steps: [[f32; 8]; 8],
    zigzag: [[u8; 8]; 8],
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn jpeg(
    luma: &[u8],
    width: usize,
    tables: &Tables,
    tiles: &mut [[i16; 64]],
) {
    const STRIP: usize = 32;
    shared! {
        unsafe static SAMPLES: [f32; 8 * STRIP];
        unsafe static ROWS: [f32; 8 * STRIP];
    }
    let (x, y) = (global_idx().x, global_idx().y);
    let (column, v) = (thread_idx().x, thread_idx().y);
    let (u, mine) = (column % 8, v * STRIP + column);
    SAMPLES[mine].set(f32::from(luma[y * width + x]) - 128.0);
    sync_block();
    let across = SAMPLES[mine - u..][..8].iter().zip(&tables.basis);
    ROWS[mine].set(across.map(|(sample, wave)| sample.get() * wave[u]).sum());
    sync_block();
    let down = ROWS.chunks_exact(STRIP).zip(&tables.basis);
    let coefficient: f32 = down.map(|(row, wave)| row[column].get() * wave[v]).sum();
    let tile = &mut tiles[y / 8 * (width / 8) + x / 8];
    tile[usize::from(tables.zigzag[v][u])] = (coefficient / tables.steps[v][u]).round() as i16;
}

// Volume rendering: rays through a cube of densities, blended from front to back.

#[repr(C)]
pub struct Volume<'a> {
    voxels: &'a [u8],
    side: usize,
}

impl Volume<'_> {
    /// The distances at which a ray enters and leaves.
    fn span(&self, origin: Vec3, direction: Vec3) -> (f32, f32) {
        let (low, high) = (
            -origin / direction,
            ((self.side - 1) as f32 - origin) / direction,
        );
        (
            low.min(high).max_element().max(0.0),
            low.max(high).min_element(),
        )
    }

    fn density(&self, point: Vec3) -> f32 {
        let cell = point.as_uvec3().min(UVec3::splat(self.side as u32 - 2));
        let part = point - cell.as_vec3();
        let (x, y, z) = (cell.x as usize, cell.y as usize, cell.z as usize);
        let mix = |a: f32, b: f32, t: f32| a + (b - a) * t;
        let line = |y: usize, z: usize| {
            let at = (z * self.side + y) * self.side + x;
            mix(self.voxels[at].into(), self.voxels[at + 1].into(), part.x)
        };
        let sheet = |z: usize| mix(line(y, z), line(y + 1, z), part.y);
        mix(sheet(z), sheet(z + 1), part.z)
    }
}

#[repr(C)]
pub struct Camera {
    eye: Vec3,
    /// The direction of the first pixel, and its change for each column and row.
    corner: Vec3,
    right: Vec3,
    down: Vec3,
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn ray_casting(
    volume: Volume,
    palette: &[Vec4; 256],
    camera: Camera,
    width: usize,
    height: usize,
    image: &mut [Vec4],
) {
    let (x, y) = (global_idx().x, global_idx().y);
    if x >= width || y >= height {
        return;
    }
    let direction = (camera.corner + camera.right * x as f32 + camera.down * y as f32).normalize();
    let (mut distance, end) = volume.span(camera.eye, direction);
    let mut colour = Vec4::ZERO;
    while distance < end && colour.w < 0.98 {
        let density = volume.density(camera.eye + direction * distance);
        colour += palette[usize::from(density as u8)] * (1.0 - colour.w);
        distance += 1.0;
    }
    image[y * width + x] = colour;
}

// An equalizer of six biquad filters in series, on each of many interleaved channels.

const BANDS: usize = 6;

#[repr(C)]
pub struct Biquad {
    b0: f32,
    b1: f32,
    b2: f32,
    a1: f32,
    a2: f32,
}

impl Biquad {
    fn filter(&self, delays: &mut [f32; 2], x: f32) -> f32 {
        let y = self.b0 * x + delays[0];
        *delays = [
            self.b1 * x - self.a1 * y + delays[1],
            self.b2 * x - self.a2 * y,
        ];
        y
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn equalizer(
    bands: &[Biquad; BANDS],
    states: &mut [[[f32; 2]; BANDS]],
    input: &[f32],
    output: &mut [f32],
) {
    let (channel, channels) = (global_idx().x, states.len());
    let Some(saved) = states.get_mut(channel) else {
        return;
    };
    let mut state = *saved;
    for (from, to) in input
        .chunks_exact(channels)
        .zip(output.chunks_exact_mut(channels))
    {
        to[channel] = bands
            .iter()
            .zip(&mut state)
            .fold(from[channel], |x, (band, delays)| band.filter(delays, x));
    }
    *saved = state;
}
