fn case(a: u64, b: u64) -> u64 {
    let n = (a as u128) << 40 | b as u128;
    (n as f64).to_bits()
        ^ (n as i128 as f32).to_bits() as u64
        ^ ((a as f64 * 1e9) as u128 >> 30) as u64
}
