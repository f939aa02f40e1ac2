use super::machine::{self, Multiply};
use crate::gpu::{Sm80, Sm89, Target};
use crate::number::{bf16, e4m3, e5m2, f16};

/// An `f32` with ten bits of fraction, as the tensor cores take it.
#[allow(non_camel_case_types)]
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct tf32(u32);

impl tf32 {
    /// The nearest, and of two the one further from zero.
    #[inline(always)]
    pub fn from_f32(value: f32) -> Self
    where
        for<'a> Target: Sm80,
    {
        Self(machine::round_to_tf32(value))
    }

    /// Takes the bits of an `f32`, of which the last 13 will be ignored.
    #[inline(always)]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The same number.
    #[inline(always)]
    pub const fn to_f32(self) -> f32 {
        f32::from_bits(self.0 & !0x1fff)
    }
}

/// A number that the tensor cores of this GPU multiply.
#[diagnostic::on_unimplemented(
    message = "the tensor cores of this GPU do not multiply `{Self}`",
    note = "sm_80 takes f16, bf16, tf32, i8 and u8; e4m3 and e5m2 need sm_89"
)]
pub trait Factor: Multiply<Self::Sum> + Copy + 'static {
    /// What its products add up in.
    type Sum: machine::Total;
    /// How many products an instruction adds to each result: 32 bytes of them.
    const K: usize = 32 / size_of::<Self>();
}

macro_rules! factors {
    ($($gpu:ident: $($factor:ty),* => $sum:ty;)*) => {$($(
        impl Factor for $factor
        where
            for<'a> Target: $gpu,
        {
            type Sum = $sum;
        }
    )*)*};
}

factors! {
    Sm80: f16, bf16, tf32 => f32;
    Sm80: i8, u8 => i32;
    Sm89: e4m3, e5m2 => f32;
}
