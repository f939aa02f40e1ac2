//! Images and lattices.

use core::array;
use core::ops::Index;
use ptxforge::thread::global_idx;

#[repr(C)]
pub struct Image<'a, T> {
    pixels: &'a [T],
    width: u32,
    height: u32,
}

impl<T> Index<(u32, u32)> for Image<'_, T> {
    type Output = T;
    fn index(&self, (x, y): (u32, u32)) -> &T {
        &self.pixels[(y * self.width + x) as usize]
    }
}

impl<T: Copy> Image<'_, T> {
    fn here(&self) -> Option<(u32, u32)> {
        let (x, y) = (global_idx().x as u32, global_idx().y as u32);
        (x < self.width && y < self.height).then_some((x, y))
    }
    fn get(&self, x: i32, y: i32) -> Option<T> {
        let (x, y) = (u32::try_from(x).ok()?, u32::try_from(y).ok()?);
        (x < self.width && y < self.height).then(|| self[(x, y)])
    }
    fn clamped(&self, x: i32, y: i32) -> T {
        self[(
            x.clamp(0, self.width as i32 - 1) as u32,
            y.clamp(0, self.height as i32 - 1) as u32,
        )]
    }
}

// A generation of Conway's game of life.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn life(board: Image<u8>, next: &mut [u8]) {
    let Some((x, y)) = board.here() else { return };
    let around: u8 = (-1..=1)
        .flat_map(|dy| (-1..=1).map(move |dx| (dx, dy)))
        .filter(|&step| step != (0, 0))
        .filter_map(|(dx, dy)| board.get(x as i32 + dx, y as i32 + dy))
        .sum();
    next[(y * board.width + x) as usize] = matches!((board[(x, y)], around), (1, 2) | (_, 3)) as u8;
}

// The median of each pixel's neighbourhood.

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn median(image: Image<f32>, out: &mut [f32]) {
    let Some((x, y)) = image.here() else { return };
    let mut window: [f32; 9] =
        array::from_fn(|k| image.clamped(x as i32 + k as i32 % 3 - 1, y as i32 + k as i32 / 3 - 1));
    for i in 0..5 {
        for j in i + 1..9 {
            if window[j] < window[i] {
                window.swap(i, j);
            }
        }
    }
    out[(y * image.width + x) as usize] = window[4];
}

// Bilinear resizing of a picture with four channels.

#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Rgba([u8; 4]);

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn resize(image: Image<Rgba>, out: &mut [Rgba], width: u32, scale: f32) {
    let (x, y) = (global_idx().x, global_idx().y);
    let (u, v) = (x as f32 * scale, y as f32 * scale);
    let (left, top) = (u as i32, v as i32);
    let (across, down) = (u - left as f32, v - top as f32);
    let at = |dx, dy| image.clamped(left + dx, top + dy).0.map(f32::from);
    let mix = |a: [f32; 4], b: [f32; 4], t: f32| array::from_fn(|c| a[c] + (b[c] - a[c]) * t);
    let colour = mix(
        mix(at(0, 0), at(1, 0), across),
        mix(at(0, 1), at(1, 1), across),
        down,
    );
    out[y * width as usize + x] = Rgba(colour.map(|c| c as u8));
}

// A step of a lattice Boltzmann fluid on a torus.

const DIRECTIONS: [(i32, i32, f32); 9] = [
    (0, 0, 4.0 / 9.0),
    (1, 0, 1.0 / 9.0),
    (0, 1, 1.0 / 9.0),
    (-1, 0, 1.0 / 9.0),
    (0, -1, 1.0 / 9.0),
    (1, 1, 1.0 / 36.0),
    (-1, 1, 1.0 / 36.0),
    (-1, -1, 1.0 / 36.0),
    (1, -1, 1.0 / 36.0),
];

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn boltzmann(old: &[f32], new: &mut [f32], side: i32, rate: f32) {
    let (x, y) = (global_idx().x as i32, global_idx().y as i32);
    let cell = |q: usize, x: i32, y: i32| {
        ((q as i32 * side + (y & (side - 1))) * side + (x & (side - 1))) as usize
    };
    let mut f = [0.0; 9];
    let (mut density, mut u, mut v) = (0.0, 0.0, 0.0);
    for (q, &(dx, dy, _)) in DIRECTIONS.iter().enumerate() {
        f[q] = old[cell(q, x - dx, y - dy)];
        density += f[q];
        u += f[q] * dx as f32;
        v += f[q] * dy as f32;
    }
    let (u, v) = (u / density, v / density);
    for (q, (&(dx, dy, weight), f)) in DIRECTIONS.iter().zip(f).enumerate() {
        let along = dx as f32 * u + dy as f32 * v;
        let rest =
            weight * density * (1.0 + 3.0 * along + 4.5 * along * along - 1.5 * (u * u + v * v));
        new[cell(q, x, y)] = f + rate * (rest - f);
    }
}
