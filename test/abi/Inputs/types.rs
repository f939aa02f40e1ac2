// The types of the ABI tests. types.h has their twins.

#[repr(C)]
pub struct Byte(u8);
#[repr(C)]
pub struct Three(u8, u8, u8);
#[repr(C)]
pub struct OneFloat(f32);
#[repr(C)]
pub struct TwoFloats(f32, f32);
#[repr(C)]
pub struct Padded(u8, u32, u16);
#[repr(C)]
pub struct Nested(u8, Padded, f64);
#[repr(C, packed)]
pub struct Packed(u8, u32, u64);
#[repr(C, align(8))]
pub struct Aligned8(u32, u32, u32);
#[repr(C, align(16))]
pub struct Aligned16(u8);
#[repr(C)]
pub struct Wide(u8, u128);
#[repr(C)]
pub struct Large([u64; 40]);
#[repr(C)]
pub union Union {
    a: u64,
    b: f32,
}

macro_rules! each_type {
    ($x:ident) => {
        $x! {
            "aligned16" Aligned16, "aligned8" Aligned8, "array" [u16; 3], "bool" bool,
            "byte" Byte, "f32" f32, "f64" f64, "i128" i128, "i16" i16,
            "i32" i32, "i64" i64, "i8" i8, "large" Large,
            "nested" Nested, "one_float" OneFloat, "packed" Packed, "padded" Padded,
            "pointer" *const u8, "slice" &'static [u8], "three" Three,
            "two_floats" TwoFloats, "u128" u128, "u16" u16,
            "u32" u32, "u64" u64, "u8" u8, "union" Union,
            "usize" usize, "wide" Wide
        }
    };
}
