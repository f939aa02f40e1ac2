// RESULT: f64 within 1e-13
fn case(a: u64, _: u64) -> u64 {
    use core::intrinsics::{expf64, log2f64, log10f64, logf64};
    let x = (a % 4096) as f64 / 512.0 + 1.25;
    (expf64(x) + logf64(x) + log2f64(x) + log10f64(x)).to_bits()
}
