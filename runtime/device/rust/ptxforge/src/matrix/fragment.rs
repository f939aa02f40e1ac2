use super::Factor;
use crate::number::{bf16, bf16x2, f16, f16x2};
use core::marker::PhantomData;

macro_rules! fragments {
    ($($(#[$doc:meta])* $name:ident[$words:literal];)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<T>(pub(super) [u32; $words], PhantomData<T>);

        impl<T> $name<T> {
            /// From this lane's registers.
            #[inline(always)]
            pub const fn from_words(words: [u32; $words]) -> Self {
                Self(words, PhantomData)
            }

            /// This lane's registers.
            #[inline(always)]
            pub const fn to_words(self) -> [u32; $words] {
                self.0
            }
        }
    )*};
}

fragments! {
    /// A lane's share of a left factor of 16 × [`K`](Factor::K).
    ///
    /// Word `w` is of row `lane / 4 + w % 2 * 8`, and is word `lane % 4 + w / 2 * 4`
    /// of that row's eight.
    A[4];
    /// A lane's share of a right factor of [`K`](Factor::K) × 8.
    ///
    /// Word `w` is of column `lane / 4`, and is word `lane % 4 + w * 4` of that
    /// column's eight.
    B[2];
}

macro_rules! from_blocks {
    ($($half:ty, $pair:ty;)*) => {$(
        impl A<$half> {
            /// Rounds two blocks of results that lie side by side, to be the factor of
            /// another product or to be [stored](super::View::store_a). No number
            /// changes its lane.
            #[inline(always)]
            pub fn from_blocks([[a, b, c, d], [e, f, g, h]]: [[f32; 4]; 2]) -> Self {
                let word = |low, high| <$pair>::from_f32s([low, high]).to_bits();
                Self::from_words([word(a, b), word(c, d), word(e, f), word(g, h)])
            }
        }
    )*};
}

from_blocks! {
    f16, f16x2;
    bf16, bf16x2;
}

/// The row and the column, in a block of 16 × 8 results, of the number `index` of
/// `lane`'s four. The first two are neighbours in a row, and so are the others.
#[inline(always)]
pub const fn position(lane: usize, index: usize) -> (usize, usize) {
    (lane / 4 + index / 2 * 8, lane % 4 * 2 + index % 2)
}

/// `a * b + c`, by the whole warp: `mma.sync`.
#[inline(always)]
#[track_caller]
#[must_use]
pub fn mma<T: Factor>(a: A<T>, b: B<T>, c: [T::Sum; 4]) -> [T::Sum; 4] {
    T::by_warp(a.0, b.0, c)
}
