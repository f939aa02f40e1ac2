//! Compares the crate's formatters of floats with core's, on the host.

#[allow(dead_code)]
#[path = "../../../../runtime/device/rust/ptxforge/src/decimal.rs"]
mod decimal;

use decimal::{Double, Single};

macro_rules! compare {
    ($x:expr, $ours:expr; $($format:literal)*) => {$(
        assert_eq!(format!($format, $ours), format!($format, $x), "{} of {:e}", $format, $x);
    )*};
}

macro_rules! check {
    ($wrapper:ident, $x:expr, $digits:expr) => {{
        let (x, digits): (_, usize) = ($x, $digits);
        compare!(x, $wrapper(x); "{}" "{:?}" "{:e}" "{:+E}" "{:.0}" "{:.2}" "{:.1?}" "{:.0e}"
            "{:9.3}" "{:é<12?}" "{:*^+15.2e}" "{:010.1}" "{:<+08}");
        assert_eq!(format!("{:.digits$}", $wrapper(x)), format!("{x:.digits$}"));
        assert_eq!(format!("{:.digits$e}", $wrapper(x)), format!("{x:.digits$e}"));
    }};
}

fn main() {
    let rounds: u32 = std::env::args().nth(1).unwrap().parse().unwrap();
    for x in [0.0, f64::INFINITY, f64::NAN, f64::MAX, f32::MAX.into()] {
        for x in [x, -x] {
            check!(Double, x, 1100);
            check!(Single, x as f32, 3);
        }
    }
    // Each power of two and of ten, with its neighbours.
    let twos = std::iter::successors(Some(5e-324), |x| Some(x * 2.0)).take(2098);
    let tens = (-323..309).map(|power| format!("1e{power}").parse::<f64>().unwrap());
    for (index, x) in twos.chain(tens).enumerate() {
        for x in [x.next_down(), x, x.next_up()] {
            check!(Double, x, index % 800);
        }
        let x = x as f32;
        for x in [x.next_down(), x, x.next_up()] {
            check!(Single, x, index % 160);
        }
    }
    let mut state = 1u64;
    for _ in 0..rounds {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        let bits = state ^ state >> 29;
        let digits = (state >> 59) as usize;
        check!(Double, f64::from_bits(bits), digits);
        check!(Single, f32::from_bits(bits as u32), digits);
        // These have few digits, and so many ties.
        let short = (bits % 4_000_000_000) as f64 / (1u64 << (state >> 60)) as f64;
        check!(Double, short, digits % 16);
        check!(Single, short as f32, digits % 16);
        check!(Double, (bits >> 11) as f64 / 8.0, digits % 4);
    }
    println!("all alike");
}
