//! The size of a launch, for a GPU or for the CPU.

use crate::thread::Dim3;
use core::fmt;
use std::format;
use std::string::String;

const MAX_THREADS: u32 = 1024;
const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
/// The block of a kernel that states no `max_threads`.
const USUAL_THREADS: u32 = 256;

/// How many threads a launch has.
///
/// A number `n` converts to "at least `n` threads", and `(width, height)` to
/// the same in two dimensions. Their blocks have the kernel's `max_threads`, or
/// else 256.
///
/// ```
/// # use ptxforge::{Launch, Limits};
/// let shape = Launch::from(1000).shape(&Limits::default())?;
/// assert_eq!((shape.grid, shape.block), ([4, 1, 1], [256, 1, 1]));
///
/// let tiles = Launch::new((8, 8), (16, 16)).shared_bytes(4096);
/// # Ok::<(), ptxforge::ShapeError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    size: Size,
    shared_bytes: usize,
    cooperative: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Size {
    Line(usize),
    Plane(usize, usize),
    Blocks { grid: Dim3, block: Dim3 },
}

/// What a kernel asks of its launches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// The most threads in a block.
    pub max_threads: Option<u32>,
    /// The blocks in a cluster.
    pub cluster: Option<[u32; 3]>,
}

/// A [`Launch`] as the driver takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// May hold a zero. The driver refuses that, and launchers do nothing.
    pub grid: [u32; 3],
    /// The threads in a block.
    pub block: [u32; 3],
    /// The dynamic shared memory of a block.
    pub shared_bytes: u32,
    /// Whether all blocks must run at once.
    pub cooperative: bool,
}

/// Why no GPU would take a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShapeError(String);

impl fmt::Display for ShapeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl core::error::Error for ShapeError {}

impl From<usize> for Launch {
    #[inline]
    fn from(threads: usize) -> Self {
        Self::of(Size::Line(threads))
    }
}

impl From<(usize, usize)> for Launch {
    #[inline]
    fn from((width, height): (usize, usize)) -> Self {
        Self::of(Size::Plane(width, height))
    }
}

impl Launch {
    #[inline]
    fn of(size: Size) -> Self {
        Self {
            size,
            shared_bytes: 0,
            cooperative: false,
        }
    }

    /// `grid` blocks of `block` threads. Each is a number, or two or three.
    #[inline]
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        Self::of(Size::Blocks {
            grid: grid.into(),
            block: block.into(),
        })
    }

    /// Gives each block this much [dynamic shared memory](crate::shared::dynamic).
    #[inline]
    #[must_use]
    pub fn shared_bytes(mut self, bytes: usize) -> Self {
        self.shared_bytes = bytes;
        self
    }

    /// Runs all blocks at once, as [`grid::sync`](crate::grid::sync) needs. A GPU
    /// refuses more blocks than it has room for.
    #[inline]
    #[must_use]
    pub fn cooperative(mut self) -> Self {
        self.cooperative = true;
        self
    }

    /// Works out the grid, and checks it against `limits` and those of all GPUs.
    #[inline]
    pub fn shape(self, limits: &Limits) -> Result<Shape, ShapeError> {
        let cluster = limits.cluster.unwrap_or([1; 3]).map(|size| size.max(1));
        let threads = limits.max_threads.unwrap_or(USUAL_THREADS).max(1) as usize;
        let cover = |wanted: [usize; 3], block: [usize; 3]| {
            let blocks = |axis: usize| {
                let cluster = cluster[axis] as usize;
                let clusters = wanted[axis].div_ceil(block[axis] * cluster);
                clusters.saturating_mul(cluster)
            };
            ([0, 1, 2].map(blocks), block)
        };
        let (grid, block) = match self.size {
            Size::Line(count) => cover([count, 1, 1], [threads, 1, 1]),
            Size::Plane(width, height) => {
                // As square as can be, and wider than high: rows are contiguous.
                let across = threads.isqrt().next_power_of_two();
                cover([width, height, 1], [across, threads / across, 1])
            }
            Size::Blocks { grid, block } => ([grid.x, grid.y, grid.z], [block.x, block.y, block.z]),
        };
        let grid = within("grid", grid, 0, MAX_GRID)?;
        let block = within("block", block, 1, MAX_BLOCK)?;

        let threads: u32 = block.iter().product();
        let most = limits.max_threads.unwrap_or(MAX_THREADS);
        if threads > most {
            return Err(ShapeError(format!(
                "a block has {threads} threads, but the kernel takes at most {most}"
            )));
        }
        if (0..3).any(|axis| !grid[axis].is_multiple_of(cluster[axis])) {
            return Err(ShapeError(format!(
                "a grid of {grid:?} blocks is not made of the kernel's clusters of {cluster:?}"
            )));
        }
        let Ok(shared_bytes) = self.shared_bytes.try_into() else {
            return Err(ShapeError(format!(
                "no GPU has {} bytes of shared memory",
                self.shared_bytes
            )));
        };
        Ok(Shape {
            grid,
            block,
            shared_bytes,
            cooperative: self.cooperative,
        })
    }
}

#[inline]
fn within(
    what: &str,
    sizes: [usize; 3],
    least: usize,
    most: [u32; 3],
) -> Result<[u32; 3], ShapeError> {
    for ((size, most), axis) in sizes.into_iter().zip(most).zip(['x', 'y', 'z']) {
        if size < least || size > most as usize {
            return Err(ShapeError(format!(
                "a {what}'s size in {axis} must be from {least} to {most}, not {size}"
            )));
        }
    }
    Ok(sizes.map(|size| size as u32))
}
