struct Hasher(u64);
impl core::fmt::Write for Hasher {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        text.bytes()
            .for_each(|c| self.0 = self.0.wrapping_mul(131).wrapping_add(c as u64));
        Ok(())
    }
}
fn case(a: u64, b: u64) -> u64 {
    use core::fmt::Write;
    let mut hasher = Hasher(0);
    write!(
        hasher,
        "{a:>24} {b:#x} {:.3} {:?}",
        a as f64 / 7.0,
        Some((b as i8, "x"))
    )
    .unwrap();
    hasher.0
}
