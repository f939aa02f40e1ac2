//! Runs one case on the CPU and prints `a b result` for 256 seeded inputs: the right answers.
#![feature(core_intrinsics, f16, f128, portable_simd, linkage)]
#![allow(internal_features, unused, stable_features)]

include!(env!("CASE"));

fn main() {
    let mut state = std::env::args()
        .nth(1)
        .map_or(1, |seed| seed.parse::<u64>().unwrap());
    let mut next = || {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        state ^ (state >> 29)
    };
    for _ in 0..256 {
        let (a, b) = (next(), next());
        println!("{a} {b} {}", case(a, b));
    }
}
