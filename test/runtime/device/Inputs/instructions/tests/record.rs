//! Writes the input, and each kernel's result on the CPU, to the folder RECORD.

use ptxforge::memory::Vector;

#[test]
fn record() {
    let folder = std::env::var("RECORD").unwrap();
    let write = |name: &str, vectors: &[Vector<u8, 16>]| {
        let bytes: Vec<u8> = vectors.iter().flat_map(|vector| **vector).collect();
        std::fs::write(format!("{folder}/{name}"), bytes).unwrap();
    };
    // Read as any float, these are below 2 in size.
    let byte = |i: usize| {
        (i.wrapping_mul(i + 0x9e37_79b9) >> 11) as u8 & if i % 2 == 1 { 0xbf } else { 0xff }
    };
    let x: [_; 64] =
        std::array::from_fn(|i| Vector::new(std::array::from_fn(|j| byte(16 * i + j))));
    write("input", &x);
    let each = |name: &str, run: &dyn Fn(*mut u8)| {
        let mut out = [Vector::default(); 64];
        run(out.as_mut_ptr().cast());
        write(&format!("{name}.cpu"), &out);
    };
    unsafe { instructions::run_all(x.as_ptr().cast(), each) }
}
