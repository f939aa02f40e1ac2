//! Exchanges among the 32 threads of a warp.
//!
//! Each takes a mask of the lanes that take part, and panics if the calling
//! lane is not in it. All of them that have not returned must make the same
//! call with the same mask. That cannot be checked on a GPU, which may then
//! hang or stop the kernel; a launch on the CPU fails with the places. A value
//! from a lane that takes no part is an arbitrary number.
//!
//! ```
//! use ptxforge::prelude::*;
//!
//! #[kernel]
//! fn warp_sums(sums: Out<usize>) {
//!     let mut sum = warp::lane();
//!     for bits in [16, 8, 4, 2, 1] {
//!         sum += warp::shuffle_xor(warp::ALL, sum, bits);
//!     }
//!     for (_, out) in sums {
//!         *out = sum;
//!     }
//! }
//!
//! let mut sums = [0; 32];
//! warp_sums::on_cpu(32, &mut sums)?;
//! assert_eq!(sums, [496; 32]);
//! # Ok::<(), ptxforge::cpu::Error>(())
//! ```

mod combine;

use crate::machine;
use crate::number::{bf16, bf16x2, f16, f16x2};
pub use combine::{Number, max, min, reduce, scan, scan_exclusive, sum};
use core::cell::Cell;

/// The threads in a warp.
pub const SIZE: usize = 32;
/// The mask of all lanes.
pub const ALL: u32 = u32::MAX;

/// What can travel between lanes, 32 bits at a time: numbers, and arrays and
/// tuples of them. For a struct, map each field in turn.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot travel between lanes",
    note = "take a tuple or an array of numbers, or implement `warp::Shuffle` by mapping each field"
)]
pub trait Shuffle: Copy {
    /// Puts `exchange` of each 32-bit word in its place.
    fn map_words(self, exchange: impl Fn(u32) -> u32) -> Self;
}

macro_rules! shuffle_as_words {
    ($($number:ty),*) => {$(
        impl Shuffle for $number {
            #[inline(always)]
            fn map_words(self, exchange: impl Fn(u32) -> u32) -> Self {
                let mut bytes = self.to_le_bytes();
                for word in bytes.as_chunks_mut::<4>().0 {
                    *word = exchange(u32::from_le_bytes(*word)).to_le_bytes();
                }
                Self::from_le_bytes(bytes)
            }
        }
    )*};
}
shuffle_as_words!(u32, i32, f32, u64, i64, f64, usize, isize);

macro_rules! shuffle_in_a_word {
    ($($type:ty: $to_word:expr, $from_word:expr;)*) => {$(
        impl Shuffle for $type {
            #[inline(always)]
            fn map_words(self, exchange: impl Fn(u32) -> u32) -> Self {
                $from_word(exchange($to_word(self)))
            }
        }
    )*};
}
shuffle_in_a_word! {
    bool: u32::from, |word| word != 0;
    u8: u32::from, |word| word as u8;
    i8: |byte| byte as u32, |word| word as i8;
    u16: u32::from, |word| word as u16;
    i16: |short| short as u32, |word| word as i16;
    f16: |half: f16| u32::from(half.to_bits()), |word| f16::from_bits(word as u16);
    bf16: |half: bf16| u32::from(half.to_bits()), |word| bf16::from_bits(word as u16);
    f16x2: f16x2::to_bits, f16x2::from_bits;
    bf16x2: bf16x2::to_bits, bf16x2::from_bits;
}

impl<T: Shuffle, const N: usize> Shuffle for [T; N] {
    #[inline(always)]
    fn map_words(mut self, exchange: impl Fn(u32) -> u32) -> Self {
        for element in &mut self {
            *element = element.map_words(&exchange);
        }
        self
    }
}

macro_rules! shuffle_tuples {
    ($(($($type:ident $field:tt),*))*) => {$(
        impl<$($type: Shuffle),*> Shuffle for ($($type,)*) {
            #[inline(always)]
            fn map_words(self, exchange: impl Fn(u32) -> u32) -> Self {
                ($(self.$field.map_words(&exchange),)*)
            }
        }
    )*};
}
shuffle_tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));

/// The index of this thread in its warp.
#[inline(always)]
#[cfg_attr(not(target_arch = "nvptx64"), track_caller)]
pub fn lane() -> usize {
    machine::lane() as usize
}

/// A lane that leaves itself out is an illegal instruction. [`ALL`] costs no test.
#[inline(always)]
#[track_caller]
fn checked(mask: u32) -> u32 {
    assert!(
        mask == ALL || mask.wrapping_shr(machine::lane()) & 1 != 0,
        "the mask must include the calling lane"
    );
    mask
}

/// The instructions take a distance modulo 32.
#[inline(always)]
fn within_warp(delta: u32) -> u32 {
    if delta < SIZE as u32 { delta } else { 0 }
}

/// Waits for the lanes of `mask`, and makes their earlier writes visible.
#[inline(always)]
#[track_caller]
pub fn sync(mask: u32) {
    machine::sync_warp(checked(mask))
}

/// The mask of the lanes whose `predicate` holds.
#[inline(always)]
#[track_caller]
pub fn ballot(mask: u32, predicate: bool) -> u32 {
    machine::ballot(checked(mask), predicate)
}

/// Whether `predicate` holds in some lane.
#[inline(always)]
#[track_caller]
pub fn any(mask: u32, predicate: bool) -> bool {
    machine::any_lane(checked(mask), predicate)
}

/// Whether `predicate` holds in every lane.
#[inline(always)]
#[track_caller]
pub fn all(mask: u32, predicate: bool) -> bool {
    !any(mask, !predicate)
}

/// The mask of the lanes whose `value` has the same bits as this one's.
#[inline(always)]
#[track_caller]
pub fn match_any<T: Shuffle>(mask: u32, value: T) -> u32 {
    let (equal_in, lanes) = (machine::equal_lanes(checked(mask)), Cell::new(mask));
    value.map_words(|word| {
        lanes.set(lanes.get() & equal_in(word));
        word
    });
    lanes.get()
}

/// Whether `value` has the same bits in every lane.
#[inline(always)]
#[track_caller]
pub fn match_all<T: Shuffle>(mask: u32, value: T) -> bool {
    match_any(mask, value) == ballot(mask, true)
}

/// The `value` of lane `lane % 32`.
#[inline(always)]
#[track_caller]
pub fn shuffle<T: Shuffle>(mask: u32, value: T, lane: u32) -> T {
    value.map_words(machine::from_lane(checked(mask), lane))
}

/// The `value` of the lane `delta` below, or this lane's if there is none.
#[inline(always)]
#[track_caller]
pub fn shuffle_up<T: Shuffle>(mask: u32, value: T, delta: u32) -> T {
    value.map_words(machine::from_below(checked(mask), within_warp(delta)))
}

/// The `value` of the lane `delta` above, or this lane's if there is none.
#[inline(always)]
#[track_caller]
pub fn shuffle_down<T: Shuffle>(mask: u32, value: T, delta: u32) -> T {
    value.map_words(machine::from_above(checked(mask), within_warp(delta)))
}

/// The `value` of the lane whose index differs from this one's in `bits % 32`.
#[inline(always)]
#[track_caller]
pub fn shuffle_xor<T: Shuffle>(mask: u32, value: T, bits: u32) -> T {
    value.map_words(machine::from_partner(checked(mask), bits))
}
