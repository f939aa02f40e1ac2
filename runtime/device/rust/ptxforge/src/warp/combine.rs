//! Reductions and scans over a whole warp. All 32 lanes must make the call, or
//! the result is arbitrary; on the CPU that panics.

use super::{ALL, Shuffle, lane, shuffle_up, shuffle_xor};
use crate::machine;
use crate::number::{bf16, bf16x2, f16, f16x2};
use core::ops::Add;

/// Combines the values of all 32 lanes, and gives each the result. `operation`
/// must be associative and commutative.
///
/// ```
/// use ptxforge::prelude::*;
///
/// #[kernel]
/// fn best(scores: &[f32], winner: Out<usize>) {
///     let own = (scores[warp::lane()], warp::lane());
///     let (_, lane) = warp::reduce(own, |a, b| if a > b { a } else { b });
///     winner.into_iter().for_each(|(_, winner)| *winner = lane);
/// }
///
/// let (mut scores, mut winner) = ([0.0; 32], [0]);
/// scores[17] = 1.0;
/// best::on_cpu(Launch::new(1, 32), &scores, &mut winner)?;
/// assert_eq!(winner, [17]);
/// # Ok::<(), ptxforge::cpu::Error>(())
/// ```
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn reduce<T: Shuffle>(mut value: T, operation: impl Fn(T, T) -> T) -> T {
    machine::require_whole_warp();
    for step in (0..5).rev() {
        value = operation(value, shuffle_xor(ALL, value, 1 << step));
    }
    value
}

/// Combines, in order, the values of the lanes up to and with this one. All 32
/// must make the call. `operation` must be associative.
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn scan<T: Shuffle>(mut value: T, operation: impl Fn(T, T) -> T) -> T {
    machine::require_whole_warp();
    for step in 0..5 {
        let below = shuffle_up(ALL, value, 1 << step);
        if lane() >= 1 << step {
            value = operation(below, value);
        }
    }
    value
}

/// The same without this lane's value, so the first lane gets `None`.
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn scan_exclusive<T: Shuffle>(value: T, operation: impl Fn(T, T) -> T) -> Option<T> {
    let below = shuffle_up(ALL, scan(value, operation), 1);
    (lane() != 0).then_some(below)
}

macro_rules! reductions {
    ($($(#[$doc:meta])* $name:ident = $of_two:ident, $across:ident;)*) => {
        /// What has a sum, a least and a greatest. Integers wrap, and a NaN
        /// is neither the least nor the greatest.
        pub trait Number: Shuffle {$(
            #[doc(hidden)]
            fn $of_two(self, other: Self) -> Self;

            #[doc(hidden)]
            #[inline(always)]
            #[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
            fn $across(self) -> Self {
                reduce(self, Self::$of_two)
            }
        )*}

        $(
            $(#[$doc])*
            /// From sm_80 on, it is one instruction for `u32` and `i32`.
            #[inline(always)]
            #[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
            pub fn $name<T: Number>(value: T) -> T {
                value.$across()
            }
        )*
    };
}

reductions! {
    /// The sum over all 32 lanes.
    sum = plus, sum_across;
    /// The least of all 32 lanes.
    min = lesser, min_across;
    /// The greatest of all 32 lanes.
    max = greater, max_across;
}

macro_rules! numbers {
    ($($($type:ty),*: $add:ident $instructions:tt;)*) => {$($(
        impl Number for $type {
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.$add(other)
            }

            #[inline(always)]
            fn lesser(self, other: Self) -> Self {
                self.min(other)
            }

            #[inline(always)]
            fn greater(self, other: Self) -> Self {
                self.max(other)
            }

            numbers!(@instructions $type $instructions);
        }
    )*)*};
    (@instructions $type:ty [$($across:ident = $name:literal),*]) => {$(
        #[cfg(all(target_arch = "nvptx64", target_feature = "sm_80"))]
        #[inline(always)]
        fn $across(self) -> Self {
            unsafe extern "unadjusted" {
                #[link_name = concat!("llvm.nvvm.redux.sync.", $name)]
                safe fn instruction(value: i32, mask: u32) -> i32;
            }
            instruction(self as _, ALL) as _
        }
    )*};
}

numbers! {
    u32: wrapping_add [sum_across = "add", min_across = "umin", max_across = "umax"];
    i32: wrapping_add [sum_across = "add", min_across = "min", max_across = "max"];
    u64, i64, usize, isize: wrapping_add [];
    f32, f64, f16, bf16, f16x2, bf16x2: add [];
}
