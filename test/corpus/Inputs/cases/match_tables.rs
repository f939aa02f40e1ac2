fn case(a: u64, b: u64) -> u64 {
    let word = match a % 7 {
        0 => "zero",
        1 => "one",
        2 => "two",
        3 => "three",
        4 => "four",
        5 => "five",
        _ => "many",
    };
    let letter = char::from_u32((b % 0x500) as u32).unwrap_or('?');
    word.as_bytes()[b as usize % word.len()] as u64
        + letter.to_uppercase().map(|c| c as u64).sum::<u64>()
}
