use super::Barrier;
use super::machine::{self, Address};
use crate::gpu::{Sm90, Target};
use core::cell::Cell;

/// Tells the copy engine of sm_90 (TMA) the shape of a tensor in global memory, and
/// of the box that one copy moves. The host makes it from a `Layout`.
///
/// A kernel takes it as `&TensorMap`, spelled so. A launch passes its 128 bytes by
/// value, as for a `const __grid_constant__ CUtensorMap` of CUDA C++.
///
/// A box is named by the indices of its first element, outermost first, as in
/// `[row, column]`. The last must fall on a multiple of 16 bytes. What lies outside
/// the tensor is loaded as zeros, which count as bytes, and is not stored.
#[repr(C, align(64))]
pub struct TensorMap(pub(crate) machine::Map);

/// Boxes that lie side by side in a tensor, and `step` bytes apart in shared memory.
#[derive(Clone, Copy)]
pub struct Boxes {
    pub(crate) start: Address,
    pub(crate) count: usize,
    pub(crate) step: usize,
    /// Of each, in elements.
    pub(crate) width: usize,
    /// What a launch on the CPU holds against the map: the bytes of each, and the
    /// width of its swizzle.
    #[cfg_attr(target_arch = "nvptx64", expect(dead_code))]
    pub(crate) shape: (usize, usize),
}

/// The side of a tensor copy that is in shared memory.
///
/// | | for a map whose `Layout` has |
/// | --- | --- |
/// | `&Tile<T, R, C>`, or a [`View`](crate::matrix::View) of its rows | `tiles(R, C)` |
/// | `&[Cell<T>]` that starts at a multiple of 128 bytes | `boxes(…)` of so many elements |
pub trait Buffer {
    #[doc(hidden)]
    fn boxes(self) -> Boxes;
}

impl<T: Copy> Buffer for &[Cell<T>] {
    #[inline(always)]
    #[track_caller]
    fn boxes(self) -> Boxes {
        assert!(
            self.as_ptr().addr().is_multiple_of(128),
            "a box must start at a multiple of 128 bytes in shared memory"
        );
        Boxes {
            start: Address::of(self.as_ptr()),
            count: 1,
            step: 0,
            width: 0,
            shape: (size_of_val(self), 0),
        }
    }
}

impl Boxes {
    /// Box `number`, and its place in the tensor if the first is `at`.
    #[inline(always)]
    fn nth<const RANK: usize>(self, number: usize, mut at: [i32; RANK]) -> (Self, [i32; RANK]) {
        const { assert!(matches!(RANK, 1..=5), "a tensor has from 1 to 5 dimensions") };
        at[RANK - 1] = at[RANK - 1].wrapping_add((number * self.width) as i32);
        let start = self.start.plus((number * self.step) as u32);
        (Self { start, ..self }, at)
    }
}

impl TensorMap {
    /// A map for a launch on the CPU, of the tensor that `layout` finds in `elements`.
    ///
    /// # Errors
    ///
    /// If the driver would refuse the layout, or `elements` is too short for it.
    #[cfg(not(target_arch = "nvptx64"))]
    pub fn on_cpu<T: Copy, const RANK: usize>(
        elements: *const [T],
        layout: super::Layout<RANK>,
    ) -> Result<Self, super::LayoutError> {
        let tensor = layout.describe::<T>(elements.addr(), elements.len())?;
        let start = elements.cast::<u8>().cast_mut();
        Ok(Self(machine::Map { start, tensor }))
    }

    /// Has the map itself fetched, so that the first copy need not wait for it.
    #[inline(always)]
    pub fn prefetch(&self)
    where
        for<'a> Target: Sm90,
    {
        machine::prefetch(&self.0)
    }

    /// Starts to copy the box `at` to `to`, and counts its bytes at `barrier`.
    ///
    /// # Safety
    ///
    /// The map must be of a live tensor with `RANK` dimensions, and of [boxes that
    /// fit](Buffer) `to`, which must be in this block's shared memory. Nothing may use
    /// `to`, or write the box, until the phase that expects these bytes has ended.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn load<const RANK: usize>(
        &self,
        to: impl Buffer,
        at: [i32; RANK],
        barrier: &Barrier,
    ) where
        for<'a> Target: Sm90,
    {
        let boxes = to.boxes();
        for number in 0..boxes.count {
            let (to, at) = boxes.nth(number, at);
            unsafe { machine::load_box(&self.0, to, &at, barrier.address(), None) }
        }
    }

    /// As [`load`](Self::load), but to the twins of `to` and of `barrier` in each block
    /// of the cluster whose rank is a bit of `blocks`. It reads the box once.
    ///
    /// # Safety
    ///
    /// As for `load`, in each of those blocks. None of them may end before then.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn multicast<const RANK: usize>(
        &self,
        to: impl Buffer,
        at: [i32; RANK],
        barrier: &Barrier,
        blocks: u16,
    ) where
        for<'a> Target: Sm90,
    {
        let boxes = to.boxes();
        for number in 0..boxes.count {
            let (to, at) = boxes.nth(number, at);
            unsafe { machine::load_box(&self.0, to, &at, barrier.address(), Some(blocks)) }
        }
    }

    /// Starts to copy `from` to the box `at`, none of whose indices may be negative.
    /// It joins the next [`bulk::commit`](super::bulk::commit).
    ///
    /// # Safety
    ///
    /// The map must fit as for [`load`](Self::load), and be of a tensor that may be
    /// written. The rest is as for [`bulk::store`](super::bulk::store).
    #[inline(always)]
    #[track_caller]
    pub unsafe fn store<const RANK: usize>(&self, at: [i32; RANK], from: impl Buffer)
    where
        for<'a> Target: Sm90,
    {
        let boxes = from.boxes();
        for number in 0..boxes.count {
            let (from, at) = boxes.nth(number, at);
            unsafe { machine::store_box(&self.0, from, &at) }
        }
    }
}
