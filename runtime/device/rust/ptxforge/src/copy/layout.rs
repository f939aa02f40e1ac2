//! What the host makes a tensor map from, under the rules of `cuTensorMapEncodeTiled`.

use crate::matrix::PANEL_BYTES;
use core::fmt;
use std::{format, string::String, vec::Vec};

/// A tensor of `RANK` dimensions, and the box that a [`TensorMap`](super::TensorMap)
/// moves. Everything is in elements, and outermost first.
///
/// ```
/// # use ptxforge::copy::Layout;
/// // For a `Tile<T, 128, 64>`, from 1000 rows of 500 that start 512 apart.
/// let matrix = Layout::new([1000, 500]).strides([512, 1]).tiles(128, 64);
/// // For 512 cells.
/// let volume = Layout::new([64, 64, 64]).boxes([8, 8, 8]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout<const RANK: usize> {
    sizes: [usize; RANK],
    strides: [usize; RANK],
    boxes: [usize; RANK],
    is_tiled: bool,
}

/// A [`Layout`] as the driver takes it: innermost first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// 1, 2, 4 or 8.
    pub element_bytes: usize,
    /// Of the tensor, in elements.
    pub sizes: Vec<u64>,
    /// In bytes. The driver leaves out the first, which is one element.
    pub strides: Vec<u64>,
    /// Of a box, in elements.
    pub boxes: Vec<u32>,
    /// 32, 64 or 128; or 0 for none.
    pub swizzle_bytes: usize,
}

/// Why no tensor map can be made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayoutError(String);

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl core::error::Error for LayoutError {}

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err(LayoutError(format!($($message)*)));
        }
    };
}

impl<const RANK: usize> Layout<RANK> {
    /// A tensor without gaps, which is one box.
    pub fn new(sizes: [usize; RANK]) -> Self {
        const { assert!(matches!(RANK, 1..=5), "a tensor has from 1 to 5 dimensions") };
        let product = |product: usize, &size: &usize| product.saturating_mul(size);
        Self {
            sizes,
            strides: core::array::from_fn(|axis| sizes[axis + 1..].iter().fold(1, product)),
            boxes: sizes,
            is_tiled: false,
        }
    }

    /// How far apart neighbours are in each dimension. The last must be 1.
    #[must_use]
    pub fn strides(self, strides: [usize; RANK]) -> Self {
        Self { strides, ..self }
    }

    /// A copy moves a box of these sizes, to or from plain cells.
    #[must_use]
    pub fn boxes(self, boxes: [usize; RANK]) -> Self {
        Self {
            boxes,
            is_tiled: false,
            ..self
        }
    }

    /// A copy moves a [`Tile`](crate::matrix::Tile) of the last two dimensions.
    #[must_use]
    pub fn tiles(self, rows: usize, columns: usize) -> Self {
        const { assert!(RANK >= 2, "a tile has two dimensions") };
        let mut boxes = [1; RANK];
        boxes[RANK - 2..].copy_from_slice(&[rows, columns]);
        Self {
            boxes,
            is_tiled: true,
            ..self
        }
    }

    /// Checks the layout for a buffer of `len` elements at `address`.
    ///
    /// # Errors
    ///
    /// If the driver would refuse it, or the buffer is too short for it.
    pub fn describe<T>(self, address: usize, len: usize) -> Result<Description, LayoutError> {
        let element = size_of::<T>();
        let Self {
            sizes,
            strides,
            mut boxes,
            is_tiled,
        } = self;
        require!(
            matches!(element, 1 | 2 | 4 | 8),
            "a tensor's elements must have 1, 2, 4 or 8 bytes, not {element}"
        );
        require!(
            sizes
                .iter()
                .all(|&size| (1..=1 << 32).contains(&(size as u64))),
            "a tensor's sizes must be from 1 to 2^32, not {sizes:?}"
        );
        require!(
            address.is_multiple_of(16),
            "a tensor must start at a multiple of 16 bytes"
        );
        require!(
            strides[RANK - 1] == 1,
            "a tensor's last stride must be 1, not {}",
            strides[RANK - 1]
        );
        let bytes = |elements: usize| (elements as u64).saturating_mul(element as u64);
        for &stride in &strides[..RANK - 1] {
            require!(
                bytes(stride).is_multiple_of(16) && bytes(stride) < 1 << 40,
                "a tensor's strides must be multiples of 16 bytes below 2^40, but one has {}",
                bytes(stride)
            );
        }
        let reach = |(&size, &stride): (&usize, &usize)| (size as u128 - 1) * stride as u128;
        let needed = 1 + sizes.iter().zip(&strides).map(reach).sum::<u128>();
        require!(
            needed <= len as u128,
            "a tensor of {sizes:?} spans {needed} elements, but its buffer has {len}"
        );

        let row = bytes(boxes[RANK - 1]);
        if is_tiled {
            require!(
                matches!(row, 32 | 64) || row.is_multiple_of(PANEL_BYTES as u64),
                "a tile's rows must have 32 or 64 bytes, or a multiple of 128, not {row}"
            );
            boxes[RANK - 1] = boxes[RANK - 1].min(PANEL_BYTES / element);
        }
        require!(
            boxes.iter().all(|size| (1..=256).contains(size)),
            "a box's sizes must be from 1 to 256, not {boxes:?}"
        );
        require!(
            row.is_multiple_of(16),
            "a box's rows must have a multiple of 16 bytes, not {row}"
        );
        Ok(Description {
            element_bytes: element,
            sizes: sizes.iter().rev().map(|&size| size as u64).collect(),
            strides: strides.into_iter().rev().map(bytes).collect(),
            boxes: boxes.iter().rev().map(|&size| size as u32).collect(),
            swizzle_bytes: if is_tiled {
                boxes[RANK - 1] * element
            } else {
                0
            },
        })
    }
}
