static TABLE: [fn(u64, u64) -> u64; 2] = [even, odd];
fn even(x: u64, depth: u64) -> u64 {
    if depth == 0 {
        x
    } else {
        TABLE[(x & 1) as usize](x / 2, depth - 1) ^ depth
    }
}
fn odd(x: u64, depth: u64) -> u64 {
    if depth == 0 {
        !x
    } else {
        TABLE[(x >> 1 & 1) as usize](x.wrapping_mul(3), depth - 1) ^ 1
    }
}
fn case(a: u64, b: u64) -> u64 {
    even(a, b % 4)
}
