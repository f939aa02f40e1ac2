/// The methods of `f32` and `f64` that `std` has and `core` lacks.
///
/// Those that are not exact come from the link's math library, or on
/// the CPU from the host's, so their last bits may differ.
#[allow(missing_docs)]
pub trait Float: Sized {
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn round(self) -> Self;
    fn trunc(self) -> Self;
    fn sqrt(self) -> Self;
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    fn cbrt(self) -> Self;
    fn hypot(self, other: Self) -> Self;
    fn powi(self, exponent: i32) -> Self;
    fn powf(self, exponent: Self) -> Self;
    fn exp(self) -> Self;
    fn exp2(self) -> Self;
    fn exp_m1(self) -> Self;
    fn ln(self) -> Self;
    fn ln_1p(self) -> Self;
    fn log2(self) -> Self;
    fn log10(self) -> Self;
    fn sin(self) -> Self;
    fn cos(self) -> Self;
    fn tan(self) -> Self;
    fn asin(self) -> Self;
    fn acos(self) -> Self;
    fn atan(self) -> Self;
    fn atan2(self, x: Self) -> Self;
    fn sinh(self) -> Self;
    fn cosh(self) -> Self;
    fn tanh(self) -> Self;
    fn erf(self) -> Self;

    #[inline]
    fn sin_cos(self) -> (Self, Self)
    where
        Self: Copy,
    {
        (self.sin(), self.cos())
    }
}

/// Defines each method as a call of `prefix` + `symbol` + `suffix`.
macro_rules! forward {
    ($abi:literal, $float:ty, $prefix:literal, $suffix:expr;
     $($method:ident($($arg:ident: $type:ty),*) = $symbol:literal),*) => {$(
        #[inline(always)]
        fn $method(self $(, $arg: $type)*) -> Self {
            unsafe extern $abi {
                #[link_name = concat!($prefix, $symbol, $suffix)]
                safe fn function(x: $float $(, $arg: $type)*) -> $float;
            }
            function(self $(, $arg)*)
        }
    )*};
}

#[cfg(target_arch = "nvptx64")]
macro_rules! instructions {
    ($float:ident, $c_suffix:literal) => {
        forward!("unadjusted", $float, "llvm.", concat!(".", stringify!($float));
            floor() = "floor", ceil() = "ceil", round() = "round",
            trunc() = "trunc", sqrt() = "sqrt",
            mul_add(factor: $float, addend: $float) = "fma");
        forward!("unadjusted", $float, "llvm.", concat!(".", stringify!($float), ".i32");
            powi(exponent: i32) = "powi");
    };
}

#[cfg(not(target_arch = "nvptx64"))]
macro_rules! instructions {
    ($float:ident, $c_suffix:literal) => {
        forward!("C", $float, "", $c_suffix;
            floor() = "floor", ceil() = "ceil", round() = "round",
            trunc() = "trunc", sqrt() = "sqrt",
            mul_add(factor: $float, addend: $float) = "fma");
        fn powi(self, exponent: i32) -> Self {
            <$float>::powi(self, exponent)
        }
    };
}

/// The linker finds C's function. Under C's own name, rustc would call a kernel
/// that is called `tanh`.
macro_rules! library {
    ($float:ident, $c_suffix:literal; $($methods:tt)*) => {
        #[cfg(target_arch = "nvptx64")]
        forward!("C", $float, "__ptxforge.math.", concat!(".", stringify!($float)); $($methods)*);
        #[cfg(not(target_arch = "nvptx64"))]
        forward!("C", $float, "", $c_suffix; $($methods)*);
    };
}

macro_rules! implement {
    ($float:ident, $c_suffix:literal) => {
        impl Float for $float {
            instructions!($float, $c_suffix);
            library!($float, $c_suffix;
                cbrt() = "cbrt", hypot(other: $float) = "hypot",
                powf(exponent: $float) = "pow", exp() = "exp", exp2() = "exp2",
                exp_m1() = "expm1", ln() = "log", ln_1p() = "log1p",
                log2() = "log2", log10() = "log10", sin() = "sin", cos() = "cos",
                tan() = "tan", asin() = "asin", acos() = "acos", atan() = "atan",
                atan2(x_part: $float) = "atan2", sinh() = "sinh", cosh() = "cosh",
                tanh() = "tanh", erf() = "erf");
        }
    };
}

implement!(f32, "f");
implement!(f64, "");
