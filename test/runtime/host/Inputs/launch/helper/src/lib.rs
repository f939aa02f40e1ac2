#![no_std]

pub fn cell(x: usize, y: usize) -> u32 {
    (10 * y + x) as u32
}
