trait Step: Sync {
    fn step(&self, x: u64) -> u64;
}
struct Add(u64);
struct Rotate;
impl Step for Add {
    fn step(&self, x: u64) -> u64 {
        x.wrapping_add(self.0)
    }
}
impl Step for Rotate {
    fn step(&self, x: u64) -> u64 {
        x.rotate_left(9)
    }
}
static STEPS: [&dyn Step; 3] = [&Add(5), &Rotate, &Add(1 << 40)];
fn case(a: u64, b: u64) -> u64 {
    (0..8).fold(a, |x, i| STEPS[(b >> (4 * i)) as usize % 3].step(x))
}
