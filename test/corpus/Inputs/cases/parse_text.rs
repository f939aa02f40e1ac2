fn case(a: u64, b: u64) -> u64 {
    let digit = |n: u64| b'0' + (n % 10) as u8;
    let text = [digit(a), digit(a >> 8), b'.', digit(b), b'e', digit(b >> 8)];
    core::str::from_utf8(&text)
        .unwrap()
        .parse::<f64>()
        .unwrap()
        .to_bits()
}
