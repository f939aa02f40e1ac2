//! Textures and video.

use core::array;
use ptxforge::prelude::*;

// BC1 texture compression. A thread takes a tile, and spans its colours' bounding box.

#[derive(Clone, Copy)]
struct Colour([i32; 3]);

impl Colour {
    fn combine(self, other: Self, f: impl Fn(i32, i32) -> i32) -> Self {
        Self(array::from_fn(|k| f(self.0[k], other.0[k])))
    }

    fn distance(self, other: Self) -> i32 {
        self.combine(other, |a, b| (a - b) * (a - b)).0.iter().sum()
    }

    fn to_565(self) -> u16 {
        let [red, green, blue] = self.0;
        (((red >> 3) << 11) | ((green >> 2) << 5) | (blue >> 3)) as u16
    }

    fn from_565(packed: u16) -> Self {
        let packed = i32::from(packed);
        let (red, green, blue) = (packed >> 11, (packed >> 5) & 63, packed & 31);
        Self([
            (red << 3) | (red >> 2),
            (green << 2) | (green >> 4),
            (blue << 3) | (blue >> 2),
        ])
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Tile {
    ends: [u16; 2],
    choices: u32,
}

#[kernel]
pub fn texture_compression(pixels: &[[u8; 4]], width: usize, tiles: OutGrid<Tile>) {
    let Some(((x, y), tile)) = tiles.element() else {
        return;
    };
    let colours: [Colour; 16] = array::from_fn(|k| {
        let [red, green, blue, _] = pixels[(4 * y + k / 4) * width + 4 * x + k % 4];
        Colour([red, green, blue].map(i32::from))
    });
    let (mut low, mut high) = (Colour([255; 3]), Colour([0; 3]));
    for colour in colours {
        low = low.combine(colour, i32::min);
        high = high.combine(colour, i32::max);
    }
    let inset = |end: i32, other: i32| end + (other - end) / 16;
    let ends = [high.combine(low, inset), low.combine(high, inset)].map(Colour::to_565);
    let [first, last] = ends.map(Colour::from_565);
    let third = |near: i32, far: i32| (2 * near + far) / 3;
    let palette = [
        first,
        last,
        first.combine(last, third),
        last.combine(first, third),
    ];
    let mut choices = 0;
    for (k, colour) in colours.iter().enumerate() {
        let nearest = (0..4).min_by_key(|&entry| colour.distance(palette[entry]));
        choices |= (nearest.unwrap() as u32) << (2 * k);
    }
    *tile = Tile { ends, choices };
}

// A video encoder's full search for motion. A block takes a macroblock, and each of its
// 256 threads tries one displacement.

const MACROBLOCK: usize = 16;
const REACH: usize = 8;
const WINDOW: usize = MACROBLOCK + 2 * REACH;

struct Frame<'a> {
    luma: &'a [u8],
    width: usize,
    height: usize,
}

impl Frame<'_> {
    /// The edges go on for ever.
    fn sample(&self, x: isize, y: isize) -> u8 {
        let x = x.clamp(0, self.width as isize - 1) as usize;
        let y = y.clamp(0, self.height as isize - 1) as usize;
        self.luma[y * self.width + x]
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Movement {
    dx: i16,
    dy: i16,
    cost: u32,
}

fn displacement(candidate: usize) -> (i16, i16) {
    let (x, y) = (candidate % (2 * REACH), candidate / (2 * REACH));
    (x as i16 - REACH as i16, y as i16 - REACH as i16)
}

#[kernel]
pub fn motion_search(
    current: &[u8],
    previous: &[u8],
    width: usize,
    height: usize,
    penalty: u32,
    movements: OutGrid<Movement>,
) {
    shared! {
        unsafe static TARGET: [u8; MACROBLOCK * MACROBLOCK];
        unsafe static AROUND: [u8; WINDOW * WINDOW];
    }
    let previous = Frame {
        luma: previous,
        width,
        height,
    };
    let (t, index, across) = (thread_idx().x, block_idx().y, width / MACROBLOCK);
    let (left, top) = (index % across * MACROBLOCK, index / across * MACROBLOCK);
    TARGET[t].set(current[(top + t / MACROBLOCK) * width + left + t % MACROBLOCK]);
    for k in block::stride(AROUND.len()) {
        let (x, y) = (left + k % WINDOW, top + k / WINDOW);
        AROUND[k].set(previous.sample(x as isize - REACH as isize, y as isize - REACH as isize));
    }
    sync_block();

    let (dx, dy) = displacement(t);
    let mut cost = penalty * u32::from(dx.unsigned_abs() + dy.unsigned_abs());
    let (x, y) = (t % (2 * REACH), t / (2 * REACH));
    for (row, wanted) in TARGET.chunks_exact(MACROBLOCK).enumerate() {
        let found = &AROUND[(y + row) * WINDOW + x..][..MACROBLOCK];
        cost += wanted
            .iter()
            .zip(found)
            .map(|(a, b)| u32::from(a.get().abs_diff(b.get())))
            .sum::<u32>();
    }
    let best = block::min((cost << 8) | t as u32);
    if let Some((_, movement)) = movements.element() {
        let (dx, dy) = displacement(best as usize & 255);
        *movement = Movement {
            dx,
            dy,
            cost: best >> 8,
        };
    }
}
