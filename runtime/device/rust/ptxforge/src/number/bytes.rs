use super::f16x2;
use super::software::Format;

macro_rules! bytes {
    ($(#[$doc:meta])* $name:ident, $exponent_bits:literal, $greatest:literal, $infinite:literal) => {
        $(#[$doc])*
        ///
        /// It is for storage, and for tensor cores. From sm_89 on, one
        /// instruction converts two.
        #[derive(Clone, Copy, Default)]
        #[repr(transparent)]
        pub struct $name(u8);

        impl $name {
            #[allow(dead_code, reason = "newer GPUs have the instructions")]
            const FORMAT: Format = Format {
                exponent_bits: $exponent_bits,
                fraction_bits: 7 - $exponent_bits,
                greatest: $greatest,
                infinite: $infinite,
                saturates: true,
            };

            /// The greatest finite number.
            pub const MAX: Self = Self($greatest);

            /// The number with these bits.
            #[inline(always)]
            pub const fn from_bits(bits: u8) -> Self {
                Self(bits)
            }

            /// Its bits.
            #[inline(always)]
            pub const fn to_bits(self) -> u8 {
                self.0
            }

            /// The nearest finite number, or NaN for NaN.
            #[inline(always)]
            pub fn from_f32(value: f32) -> Self {
                Self::from_f32s([value, 0.0])[0]
            }

            /// The same number.
            #[inline(always)]
            pub fn to_f32(self) -> f32 {
                Self::to_f16x2([self, Self(0)]).to_array()[0].to_f32()
            }

            /// [`from_f32`](Self::from_f32) of each.
            #[inline(always)]
            pub fn from_f32s([low, high]: [f32; 2]) -> [Self; 2] {
                on_gpu!("sm_89" => {
                    let pair: u16;
                    unsafe {
                        lone_asm!(concat!("cvt.rn.satfinite.", stringify!($name), "x2.f32 {}, {}, {};"),
                            lateout(reg16) pair, in(reg32) high, in(reg32) low, options(pure, nomem));
                    }
                    pair.to_le_bytes().map(Self)
                }, else [low, high].map(|value| Self(Self::FORMAT.round(value.into()) as u8)))
            }

            /// The same numbers.
            #[inline(always)]
            pub fn to_f16x2([low, high]: [Self; 2]) -> f16x2 {
                on_gpu!("sm_89" => {
                    let pair = u16::from_le_bytes([low.0, high.0]);
                    let halves: u32;
                    unsafe {
                        lone_asm!(concat!("cvt.rn.f16x2.", stringify!($name), "x2 {}, {};"),
                            lateout(reg32) halves, in(reg16) pair, options(pure, nomem));
                    }
                    f16x2::from_bits(halves)
                }, else f16x2::from_f32s([low, high].map(|byte| Self::FORMAT.value(byte.0.into()) as f32)))
            }
        }

        through_f32!($name);
    };
}

bytes! {
    /// A float of 8 bits, with 4 of precision, up to 448, and without infinities.
    e4m3, 4, 0x7e, false
}
bytes! {
    /// A float of 8 bits, with 3 of precision, up to 57,344.
    e5m2, 5, 0x7b, true
}
