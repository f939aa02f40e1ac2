//! The software for small floats, which the CPU and older GPUs use.

use ptxforge::number::*;

/// Tries each number of a format, the ties between them, and what is next to those.
fn rounds_to_nearest_even(values: &[f32], round: impl Fn(f32) -> u16, sign: u16) {
    for (bits, pair) in (0..).zip(values.windows(2)) {
        let tie = ((f64::from(pair[0]) + f64::from(pair[1])) / 2.0) as f32;
        let tries = [pair[0], tie.next_down(), tie, tie.next_up()];
        let wanted = [bits, bits, bits + bits % 2, bits + 1];
        assert_eq!(tries.map(&round), wanted, "{tie}");
        assert_eq!(tries.map(|x| round(-x) ^ sign), wanted, "-{tie}");
    }
}

/// The numbers from zero up, made by adding their steps.
fn counted(fraction_bits: u32, least_exponent: i32, count: usize) -> Vec<f32> {
    let step = |i: usize| {
        let doublings = (i >> fraction_bits).saturating_sub(1) as i32;
        2f64.powi(least_exponent + doublings)
    };
    let sums = (0..count).scan(0.0, |sum, i| Some(std::mem::replace(sum, *sum + step(i))));
    sums.map(|sum: f64| sum as f32).collect()
}

#[test]
fn conversions() {
    macro_rules! check {
        ($type:ident, $values:expr, $greatest:expr, $sign:expr, $beyond:expr) => {
            let values = $values;
            assert_eq!(values.last(), Some(&$greatest));
            for (bits, &value) in values.iter().enumerate() {
                assert_eq!($type::from_bits(bits as _).to_f32(), value);
            }
            rounds_to_nearest_even(&values, |x| $type::from_f32(x).to_bits().into(), $sign);
            assert_eq!($type::MAX.to_f32(), $greatest);
            assert_eq!($type::from_f32(f32::MAX).to_f32(), $beyond);
            assert_eq!($type::from_f32(f32::NEG_INFINITY).to_f32(), -$beyond);
            assert!($type::from_f32(f32::NAN).to_f32().is_nan());
        };
    }
    check!(
        f16,
        counted(10, -24, 0x7c00),
        65504.0,
        0x8000,
        f32::INFINITY
    );
    check!(
        bf16,
        counted(7, -133, 0x7f80),
        f32::from_bits(0x7f7f_0000),
        0x8000,
        f32::INFINITY
    );
    check!(e4m3, counted(3, -9, 0x7f), 448.0, 0x80, 448.0);
    check!(e5m2, counted(2, -16, 0x7c), 57344.0, 0x80, 57344.0);
    assert_eq!(f16::from_f32(65519.0), f16::MAX);
    assert_eq!(f16::from_f32(65520.0), f16::INFINITY);
    assert_eq!(e5m2::from_bits(0x7c).to_f32(), f32::INFINITY);
}

#[test]
fn a_fused_product_rounds_once() {
    // 17 * 19 = 323 lies midway between 322 and 324, so the least addend decides.
    let [a, b, tiny] = [17.0, 19.0, 1e-30].map(bf16::from_f32);
    let sums = [-tiny, bf16::ZERO, tiny].map(|c| a.mul_add(b, c).to_f32());
    assert_eq!(sums, [322.0, 324.0, 324.0]);
    assert_eq!(bf16::INFINITY.mul_add(a, b), bf16::INFINITY);
    assert!(bf16::INFINITY.mul_add(bf16::ZERO, b).is_nan());
}

#[test]
fn zeros_and_nans() {
    let (zero, nan) = (f16::ZERO, f16::from_f32(f32::NAN));
    assert_eq!(
        [zero.min(-zero), (-zero).min(zero)].map(f16::to_bits),
        [0x8000; 2]
    );
    assert_eq!(
        [zero.max(-zero), (-zero).max(zero)].map(f16::to_bits),
        [0; 2]
    );
    assert_eq!([nan.min(f16::ONE), f16::ONE.max(nan)], [f16::ONE; 2]);
    assert!(zero == -zero && nan != nan && -f16::ONE < zero);
}

#[test]
fn dot_products() {
    assert_eq!(dp4a([1, -2, 3, -128], [5, 6, 7, -128], 1), 16399);
    assert_eq!(dp4a_unsigned([255; 4], [255; 4], u32::MAX), 260_099);
}

#[test]
fn conversions_and_sums() {
    use ptxforge::memory::Vector;
    use ptxforge::number::{bf16, e4m3, e5m2, f16, f16x2};

    let four = Vector::from([1.0, 2048.0, 1.0, 4.0].map(f16::from_f32));
    assert_eq!(f64::from(four.into_iter().sum::<f16>()), 2052.0);
    assert_eq!(<[f16; 4]>::from(four)[0], f16::ONE);
    assert_eq!(
        [f16x2::ONE; 3].into_iter().sum::<f16x2>().to_f32s(),
        [3.0; 2]
    );
    assert_eq!([-bf16::ZERO].into_iter().sum::<bf16>().to_bits(), 0x8000);
    assert_eq!((f16::MIN.to_f32(), bf16::MIN), (-65504.0, -bf16::MAX));
    assert_eq!(f32::from(e5m2::MAX), 57344.0);
    assert!(e4m3::from_f32(-2.0) < e4m3::from_f32(-1.0));
    assert!(e4m3::from_f32(-0.0) == e4m3::default());
    assert!(e4m3::from_f32(f32::NAN) != e4m3::from_f32(f32::NAN));
}
