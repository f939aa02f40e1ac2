#[unsafe(export_name = "my.crate::helper<u64>")]
#[inline(never)]
pub extern "C" fn helper(x: u64) -> u64 {
    x.rotate_left(3)
}
#[inline(never)]
fn größe(x: u64) -> u64 {
    x.reverse_bits()
}
fn case(a: u64, b: u64) -> u64 {
    helper(a) ^ größe(b)
}
