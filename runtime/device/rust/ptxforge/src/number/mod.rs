//! Floats of 16 and 8 bits.
//!
//! Every operation rounds once, to the nearest, and keeps subnormals, so the
//! CPU gives the GPU's bits, but for those of a NaN. A pair is computed by one
//! instruction. Where a GPU lacks one, the result is the same, and slower.
//!
//! ```
//! use ptxforge::number::{bf16, e4m3, f16x2};
//!
//! let pair = f16x2::from_f32s([1.5, 2049.0]);
//! assert_eq!((pair + pair).to_f32s(), [3.0, 4096.0]);
//! assert_eq!(bf16::from_f32(257.0).to_f32(), 256.0);
//! assert_eq!(e4m3::from_f32(1000.0).to_f32(), 448.0);
//! ```
//!
//! With the feature `half`, [`f16`](struct@f16) and [`bf16`] convert to and from
//! the types of that crate at no cost. Those can be a kernel's parameters as they
//! are, but compute as `f32`.

#![allow(non_camel_case_types)]

/// Has a small float compare, convert and print as the `f32` of its value.
macro_rules! through_f32 {
    ($name:ident) => {
        impl PartialEq for $name {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                self.to_f32() == other.to_f32()
            }
        }

        impl PartialOrd for $name {
            #[inline(always)]
            fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> {
                self.to_f32().partial_cmp(&other.to_f32())
            }
        }

        impl From<$name> for f32 {
            #[inline(always)]
            fn from(value: $name) -> f32 {
                value.to_f32()
            }
        }

        impl core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Debug::fmt(&self.to_f32(), f)
            }
        }
    };
}

mod bytes;
mod halves;
mod software;

pub use bytes::{e4m3, e5m2};
pub use halves::{bf16, bf16x2, f16, f16x2};

macro_rules! dot_products {
    ($($(#[$doc:meta])* $name:ident: $byte:ty => $sum:ty, $ptx:literal;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(a: [$byte; 4], b: [$byte; 4], sum: $sum) -> $sum {
            on_gpu!(=> {
                let [a, b] = [a, b].map(|bytes| u32::from_le_bytes(bytes.map(|byte| byte as u8)));
                let result;
                unsafe {
                    lone_asm!(concat!("dp4a.", $ptx, ".", $ptx, " {}, {}, {}, {};"), lateout(reg32) result,
                        in(reg32) a, in(reg32) b, in(reg32) sum, options(pure, nomem));
                }
                result
            }, else (0..4).fold(sum, |sum, i| sum.wrapping_add(<$sum>::from(a[i]) * <$sum>::from(b[i]))))
        }
    )*};
}

dot_products! {
    /// `sum` plus the dot product of `a` and `b`, wrapping, in one instruction.
    dp4a: i8 => i32, "s32";
    /// The same for bytes without a sign.
    dp4a_unsigned: u8 => u32, "u32";
}
