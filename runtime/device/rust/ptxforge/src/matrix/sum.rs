use super::machine::{self, Total};
use super::tile::{Panels, along_k};
use super::{A, Factor, View};
use crate::copy::machine::Address;
use crate::gpu::{Sm90a, Target};

/// The 64 × `8 * BLOCKS` results that a [warpgroup](super::warpgroup) is adding up:
/// `wgmma`. Its warp `w` has the rows from `16 * w` on, as `BLOCKS` blocks side by side.
///
/// `BLOCKS` is 1, 2, 4, 8, 12, 16, 24 or 32. All 128 threads make each call together.
/// Products run while they go on, so the numbers can be had only by
/// [`finish`](Self::finish), and a tile is in use until that or a
/// [`warpgroup::wait`](super::warpgroup::wait) has covered its product. The fences and
/// commits that the instruction needs are made here.
///
/// If the kernel may print or allocate, ptxas runs the instructions one at a time, and the
/// link warns. So here a panic prints nothing, and only the launcher tells of it.
pub struct Sum<S: Total, const BLOCKS: usize>(machine::Accumulator<S, BLOCKS>);

/// How `wgmma` is told of 32 bytes of K in shared memory.
#[derive(Clone, Copy)]
#[cfg_attr(not(target_feature = "sm_90a"), allow(dead_code))]
pub struct Descriptor {
    pub(crate) tile: Address,
    /// With the start counted from `tile`.
    pub(crate) bits: u64,
}

impl Descriptor {
    /// Of the `step`th 32 bytes of K, which runs along the tile's rows or down its columns.
    #[inline(always)]
    fn new(panels: Panels, step: usize, along_rows: bool) -> Self {
        let field = |bytes: u32, shift: u32| u64::from(bytes / 16) << shift;
        let (start, next_panel) = match along_rows {
            true => (panels.offset(0, 32 * step as u32), 16),
            false => (panels.offset(16 * step as u32, 0), panels.step),
        };
        let swizzle: u64 = match panels.width {
            128 => 1,
            64 => 2,
            _ => 3,
        };
        let next_eight_rows = 8 * panels.width;
        Self {
            tile: panels.start,
            bits: field(start, 0)
                | field(next_panel, 16)
                | field(next_eight_rows, 32)
                | swizzle << 62,
        }
    }
}

/// The left factor of one instruction.
#[derive(Clone, Copy)]
pub enum Source {
    Shared(Descriptor),
    Registers([u32; 4]),
}

mod sealed {
    pub trait Steps: Copy {
        /// Keeps the compiler from computing registers after the fence.
        #[inline(always)]
        fn settled(self) -> Self {
            self
        }
        fn source(&self, step: usize) -> super::Source;
    }
}

/// A left factor of 64 × `K`: a [`View`], or each warp's 16 rows as an array of [`A`]s.
pub trait Left<T, const K: usize, const TRANSPOSED: bool>: sealed::Steps {
    #[doc(hidden)]
    const CHECK: ();
}

impl<T: Factor, const K: usize, const TRANSPOSED: bool> Left<T, K, TRANSPOSED>
    for View<'_, T, 64, K, TRANSPOSED>
{
    const CHECK: () = along_k::<T>(!TRANSPOSED);
}

impl<T: Factor, const K: usize, const TRANSPOSED: bool> sealed::Steps
    for View<'_, T, 64, K, TRANSPOSED>
{
    #[inline(always)]
    fn source(&self, step: usize) -> Source {
        Source::Shared(Descriptor::new(self.panels, step, !TRANSPOSED))
    }
}

impl<T: Factor, const K: usize, const STEPS: usize> Left<T, K, false> for [A<T>; STEPS] {
    const CHECK: () = assert!(
        STEPS * T::K == K,
        "the left factor must have as many columns as the right has rows"
    );
}

impl<T: Factor, const STEPS: usize> sealed::Steps for [A<T>; STEPS] {
    #[inline(always)]
    fn settled(mut self) -> Self {
        for a in &mut self {
            machine::settle(&mut a.0);
        }
        self
    }

    #[inline(always)]
    fn source(&self, step: usize) -> Source {
        Source::Registers(self[step].0)
    }
}

impl<S: Total, const BLOCKS: usize> Sum<S, BLOCKS> {
    /// A sum that starts with these numbers.
    #[inline(always)]
    pub fn new(blocks: [[S; 4]; BLOCKS]) -> Self
    where
        for<'a> Target: Sm90a,
    {
        Self(machine::Accumulator::new(blocks))
    }

    /// Starts `a * b`, as [`add_product`](Self::add_product) would to zeros, but without
    /// writing those.
    #[inline(always)]
    #[track_caller]
    pub fn product<T, const K: usize, const N: usize, const AT: bool, const BT: bool>(
        a: impl Left<T, K, AT>,
        b: View<T, K, N, BT>,
    ) -> Self
    where
        T: Factor<Sum = S>,
        for<'a> Target: Sm90a,
    {
        let mut sum = Self(machine::Accumulator::unset());
        sum.start(a, b, false);
        sum
    }

    /// Starts to add `a * b`, which counts as one product for a wait. `N` is `8 * BLOCKS`,
    /// and `K` a multiple of [the instruction's](Factor::K). Unless `T` has 16 bits, `a`
    /// must be a plain view and `b` a transposed one.
    #[inline(always)]
    #[track_caller]
    pub fn add_product<T, const K: usize, const N: usize, const AT: bool, const BT: bool>(
        &mut self,
        a: impl Left<T, K, AT>,
        b: View<T, K, N, BT>,
    ) where
        T: Factor<Sum = S>,
        for<'a> Target: Sm90a,
    {
        self.start(a, b, true)
    }

    #[inline(always)]
    #[track_caller]
    fn start<T, L, const K: usize, const N: usize, const AT: bool, const BT: bool>(
        &mut self,
        a: L,
        b: View<T, K, N, BT>,
        adds: bool,
    ) where
        T: Factor<Sum = S>,
        L: Left<T, K, AT>,
    {
        const {
            assert!(
                matches!(BLOCKS, 1 | 2 | 4 | 8 | 12 | 16 | 24 | 32),
                "a sum has 1, 2, 4, 8, 12, 16, 24 or 32 blocks"
            );
            assert!(
                N == 8 * BLOCKS,
                "the right factor must have 8 columns for each block of the sum"
            );
            assert!(
                K > 0 && K.is_multiple_of(T::K),
                "K must be a multiple of 32 bytes"
            );
            along_k::<T>(BT);
            L::CHECK
        }
        let a = a.settled();
        machine::fence();
        for step in 0..K / T::K {
            let b = Descriptor::new(b.panels, step, BT);
            T::by_warpgroup::<BLOCKS, AT, BT>(&mut self.0, a.source(step), b, adds || step > 0);
        }
        machine::commit();
    }

    /// Waits for all products that the warp has started, and gives the numbers.
    #[inline(always)]
    #[track_caller]
    pub fn finish(self) -> [[S; 4]; BLOCKS]
    where
        for<'a> Target: Sm90a,
    {
        // SAFETY: none is left.
        unsafe { self.finish_before::<0>() }
    }

    /// As [`finish`](Self::finish), but leaves the newest `PENDING` products running.
    ///
    /// # Safety
    ///
    /// Those must be of other sums.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn finish_before<const PENDING: usize>(self) -> [[S; 4]; BLOCKS]
    where
        for<'a> Target: Sm90a,
    {
        machine::wait::<PENDING>();
        self.0.into_blocks()
    }
}
