//! Approximate math on `f32`, each one to three instructions of the GPU.
//!
//! Unless one says otherwise, they take a subnormal for zero, and give none. The
//! bounds are those of PTX's manual. The CPU computes the exact functions, so its
//! results differ within those bounds.
//!
//! ```
//! use ptxforge::fast;
//!
//! let sigmoid = |x: f32| fast::recip(1.0 + fast::exp(-x));
//! assert!((sigmoid(0.0) - 0.5).abs() < 1e-6);
//! ```

use core::f32::consts::{LN_2, LOG2_E};

#[cfg(not(target_arch = "nvptx64"))]
fn flush(x: f32) -> f32 {
    if x.is_subnormal() {
        0f32.copysign(x)
    } else {
        x
    }
}

#[cfg(target_arch = "nvptx64")]
macro_rules! instruction {
    ($ptx:literal, $x:expr) => {{
        let result;
        unsafe { lone_asm!(concat!($ptx, ".f32 {}, {};"), lateout(reg32) result, in(reg32) $x, options(pure, nomem)) };
        result
    }};
}

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident = $ptx:literal, $exact:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(x: f32) -> f32 {
            on_gpu!(=> instruction!($ptx, x), else flush($exact(flush(x))))
        }
    )*};
}

functions! {
    /// `1 / x`, within 1 unit in the last place.
    recip = "rcp.approx.ftz", f32::recip;
    /// The square root, within 2⁻²³ of its size.
    sqrt = "sqrt.approx.ftz", f32::sqrt;
    /// `1 / sqrt(x)`, within 2⁻²²·⁹ of its size.
    rsqrt = "rsqrt.approx.ftz", |x: f32| x.sqrt().recip();
    /// 2 to the power of `x`, within 2 units in the last place.
    exp2 = "ex2.approx.ftz", f32::exp2;
    /// The logarithm to base 2: within 2⁻²² from 0.5 to 2, and elsewhere 2⁻²² of its size.
    log2 = "lg2.approx.ftz", f32::log2;
    /// The sine, within 2⁻²⁰·⁵ from -2π to 2π, 2⁻¹⁴·⁷ up to ±100π, and with no bound beyond.
    sin = "sin.approx.ftz", f32::sin;
    /// The cosine, within the same.
    cos = "cos.approx.ftz", f32::cos;
}

/// e to the power of `x`. The error grows with `x`, which is scaled for [`exp2`].
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    exp2(x * LOG2_E)
}

/// The natural logarithm, by [`log2`].
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    log2(x) * LN_2
}

/// `x` to the power of `y`, for `x` above zero.
#[inline(always)]
pub fn powf(x: f32, y: f32) -> f32 {
    exp2(y * log2(x))
}

/// `x / y`, by [`recip`]: zero if `y` is above 2¹²⁶ in size. `x` and the result
/// may be subnormal.
#[inline(always)]
pub fn div(x: f32, y: f32) -> f32 {
    x * recip(y)
}

/// The hyperbolic tangent, within 2⁻¹¹ of its size. It keeps subnormals. On
/// sm_70 it is the math library's.
#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    on_gpu!("sm_75" => instruction!("tanh.approx", x), else crate::Float::tanh(x))
}
