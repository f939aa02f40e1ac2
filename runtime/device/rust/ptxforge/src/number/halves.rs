use super::software::Format;
use core::fmt;
use core::iter::Sum;
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

/// What a number and a pair of them have alike. On the CPU, `each` applies a
/// function of `f32`s, which have enough bits for a second rounding to be right.
macro_rules! arithmetic {
    ($name:ident: $bits:ty, $signs:literal) => {
        impl $name {
            /// The value with these bits.
            #[inline(always)]
            pub const fn from_bits(bits: $bits) -> Self {
                Self(bits)
            }

            /// Its bits.
            #[inline(always)]
            pub const fn to_bits(self) -> $bits {
                self.0
            }

            /// Without its sign.
            #[inline(always)]
            pub const fn abs(self) -> Self {
                Self(self.0 & !$signs)
            }

            arithmetic!(@method $name: $bits,
                /// The lesser. A NaN loses to a number, and -0 is below 0.
                pub min = "min", |a: f32, b: f32| if a == b && b.is_sign_negative() { b } else if a == b { a } else { a.min(b) });
            arithmetic!(@method $name: $bits,
                /// The greater. A NaN loses to a number, and 0 is above -0.
                pub max = "max", |a: f32, b: f32| if a == b && b.is_sign_positive() { b } else if a == b { a } else { a.max(b) });
        }

        impl Neg for $name {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self(self.0 ^ $signs)
            }
        }

        impl Add for $name {
            type Output = Self;
            arithmetic!(@method $name: $bits, add = "fadd", f32::add);
        }

        impl Sub for $name {
            type Output = Self;
            arithmetic!(@method $name: $bits, sub = "fsub", f32::sub);
        }

        impl Mul for $name {
            type Output = Self;
            arithmetic!(@method $name: $bits, mul = "fmul", f32::mul);
        }

        /// No GPU has an instruction for this.
        impl Div for $name {
            type Output = Self;
            #[inline(always)]
            fn div(self, other: Self) -> Self {
                self.each(other, f32::div)
            }
        }

        /// Each addition rounds, so a long sum is better made of `f32`s.
        impl Sum for $name {
            #[inline(always)]
            fn sum<I: Iterator<Item = Self>>(numbers: I) -> Self {
                numbers.fold(-Self::ZERO, Self::add)
            }
        }

        arithmetic!(@assign $name: AddAssign add_assign add, SubAssign sub_assign sub,
            MulAssign mul_assign mul, DivAssign div_assign div);
    };
    (@method $name:ident: $bits:ty, $(#[$doc:meta])* $visibility:vis $method:ident = $operation:literal, $on_cpu:expr) => {
        $(#[$doc])*
        #[inline(always)]
        $visibility fn $method(self, other: Self) -> Self {
            on_gpu!(=> {
                let (a, b) = (self.0, other.0);
                Self(linked!([stringify!($name), $operation](a: $bits, b: $bits) -> $bits))
            }, else self.each(other, $on_cpu))
        }
    };
    (@assign $name:ident: $($trait:ident $method:ident $operation:ident),*) => {$(
        impl $trait for $name {
            #[inline(always)]
            fn $method(&mut self, other: Self) {
                *self = self.$operation(other);
            }
        }
    )*};
}

/// `fused` is the first supported GPU with a fused multiplication of them.
macro_rules! halves {
    ($(#[$doc:meta])* $name:ident, $pair:ident, $fused:literal, $exponent_bits:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        #[repr(transparent)]
        pub struct $name(u16);

        #[doc = concat!("Two [`", stringify!($name), "`](struct@", stringify!($name), ")s, the first in the low bits, as in an array.")]
        #[derive(Clone, Copy, Default)]
        #[repr(transparent)]
        pub struct $pair(u32);

        arithmetic!($name: u16, 0x8000);
        arithmetic!($pair: u32, 0x8000_8000);

        impl $name {
            const FORMAT: Format = Format {
                exponent_bits: $exponent_bits,
                fraction_bits: 15 - $exponent_bits,
                greatest: 0x7fff - (1 << (15 - $exponent_bits)),
                infinite: true,
                saturates: false,
            };

            /// Zero.
            pub const ZERO: Self = Self(0);
            /// One.
            pub const ONE: Self = Self::from_f64(1.0);
            /// The greatest finite number.
            pub const MAX: Self = Self(Self::FORMAT.greatest);
            /// The least finite number.
            pub const MIN: Self = Self(Self::MAX.0 | 0x8000);
            /// Infinity.
            pub const INFINITY: Self = Self::from_f64(f64::INFINITY);
            /// Less than every number.
            pub const NEG_INFINITY: Self = Self::from_f64(f64::NEG_INFINITY);

            /// The nearest, in software. It is meant for constants.
            #[inline]
            pub const fn from_f64(value: f64) -> Self {
                Self(Self::FORMAT.round(value))
            }

            /// The nearest.
            #[inline(always)]
            pub fn from_f32(value: f32) -> Self {
                on_gpu!(=> Self(linked!([stringify!($name), "narrow"](value: f32) -> u16)),
                    else Self::from_f64(value.into()))
            }

            /// The same number.
            #[inline(always)]
            pub fn to_f32(self) -> f32 {
                let bits = self.0;
                on_gpu!(=> linked!([stringify!($name), "widen"](bits: u16) -> f32),
                    else Self::FORMAT.value(bits) as f32)
            }

            /// Whether it is no number.
            #[inline(always)]
            pub const fn is_nan(self) -> bool {
                self.abs().0 > Self::INFINITY.0
            }

            /// `self * factor + addend`, rounded once.
            #[inline(always)]
            pub fn mul_add(self, factor: Self, addend: Self) -> Self {
                let (a, b, c) = (self.0, factor.0, addend.0);
                Self(on_gpu!($fused => linked!([stringify!($name), "fma"](a: u16, b: u16, c: u16) -> u16),
                    else Self::FORMAT.fma(a, b, c)))
            }

            #[inline(always)]
            fn each(self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self {
                Self::from_f32(function(self.to_f32(), other.to_f32()))
            }
        }

        impl $pair {
            /// Two zeros.
            pub const ZERO: Self = Self::splat($name::ZERO);
            /// Two ones.
            pub const ONE: Self = Self::splat($name::ONE);

            /// Puts two together.
            #[inline(always)]
            pub const fn new([low, high]: [$name; 2]) -> Self {
                Self(low.0 as u32 | (high.0 as u32) << 16)
            }

            /// The same twice.
            #[inline(always)]
            pub const fn splat(value: $name) -> Self {
                Self::new([value; 2])
            }

            /// Takes it apart.
            #[inline(always)]
            pub const fn to_array(self) -> [$name; 2] {
                [$name(self.0 as u16), $name((self.0 >> 16) as u16)]
            }

            /// The nearest to each.
            #[inline(always)]
            pub fn from_f32s([low, high]: [f32; 2]) -> Self {
                on_gpu!(=> Self(linked!([stringify!($pair), "narrow"](low: f32, high: f32) -> u32)),
                    else Self::new([low, high].map($name::from_f32)))
            }

            /// The same numbers.
            #[inline(always)]
            pub fn to_f32s(self) -> [f32; 2] {
                let [low, high] = self.to_array();
                [low.to_f32(), high.to_f32()]
            }

            /// `self * factor + addend`, each rounded once.
            #[inline(always)]
            pub fn mul_add(self, factor: Self, addend: Self) -> Self {
                on_gpu!($fused => {
                    let (a, b, c) = (self.0, factor.0, addend.0);
                    Self(linked!([stringify!($pair), "fma"](a: u32, b: u32, c: u32) -> u32))
                }, else {
                    let [a, b, c] = [self, factor, addend].map(Self::to_array);
                    Self::new([0, 1].map(|i| a[i].mul_add(b[i], c[i])))
                })
            }

            #[inline(always)]
            fn each(self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self {
                let (a, b) = (self.to_f32s(), other.to_f32s());
                Self::from_f32s([function(a[0], b[0]), function(a[1], b[1])])
            }
        }

        through_f32!($name);

        impl PartialEq for $pair {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                self.to_array() == other.to_array()
            }
        }

        impl From<$name> for f64 {
            #[inline(always)]
            fn from(value: $name) -> f64 {
                value.to_f32().into()
            }
        }

        impl fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.to_f32(), f)
            }
        }

        impl fmt::Debug for $pair {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.to_array().fmt(f)
            }
        }

        #[cfg(feature = "half")]
        impl From<half::$name> for $name {
            #[inline(always)]
            fn from(value: half::$name) -> Self {
                Self(value.to_bits())
            }
        }

        #[cfg(feature = "half")]
        impl From<$name> for half::$name {
            #[inline(always)]
            fn from(value: $name) -> Self {
                Self::from_bits(value.0)
            }
        }
    };
}

halves! {
    /// IEEE's half: 11 bits of precision, up to 65,504. CUDA's `__half`.
    f16, f16x2, "sm_70", 5
}
halves! {
    /// The upper half of an `f32`: 8 bits of precision. CUDA's `__nv_bfloat16`.
    bf16, bf16x2, "sm_80", 8
}
