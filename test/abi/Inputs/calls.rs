//! The twin of calls.cu.
#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes, improper_ctypes_definitions)]

include!("types.rs");

trait Value: Sized {
    fn fill(seed: &mut u64) -> Self;
    fn digest(self, sum: &mut u64);
}

macro_rules! scalars {
    ($($type:ty),*) => {$(impl Value for $type {
        fn fill(seed: &mut u64) -> Self {
            *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (*seed >> 8) as Self
        }
        fn digest(self, sum: &mut u64) {
            *sum = sum.wrapping_mul(31).wrapping_add(self as u64);
        }
    })*};
}
scalars!(u8, u16, u32, u64, usize, i8, i16, i32, i64, *const u8);

macro_rules! floats {
    ($($type:ty),*) => {$(impl Value for $type {
        fn fill(seed: &mut u64) -> Self {
            u64::fill(seed) as Self
        }
        fn digest(self, sum: &mut u64) {
            self.to_bits().digest(sum);
        }
    })*};
}
floats!(f32, f64);

/// A type that is made from some fields, and taken apart into them.
macro_rules! composite {
    ($type:ty, ($($field:ident: $of:ty),*) => $make:expr, $x:ident => $parts:expr) => {
        impl Value for $type {
            fn fill(seed: &mut u64) -> Self {
                $(let $field = <$of>::fill(seed);)*
                $make
            }
            fn digest(self, sum: &mut u64) {
                let $x = self;
                let ($($field,)*): ($($of,)*) = $parts;
                $($field.digest(sum);)*
            }
        }
    };
}
composite!(u128, (a: u64, b: u64) => (b as u128) << 64 | a as u128, x => (x as u64, (x >> 64) as u64));
composite!(i128, (a: u128) => a as i128, x => (x as u128,));
composite!(Byte, (a: u8) => Byte(a), x => (x.0,));
composite!(Three, (a: u8, b: u8, c: u8) => Three(a, b, c), x => (x.0, x.1, x.2));
composite!(OneFloat, (a: f32) => OneFloat(a), x => (x.0,));
composite!(TwoFloats, (a: f32, b: f32) => TwoFloats(a, b), x => (x.0, x.1));
composite!(Padded, (a: u8, b: u32, c: u16) => Padded(a, b, c), x => (x.0, x.1, x.2));
composite!(Nested, (a: u8, b: Padded, c: f64) => Nested(a, b, c), x => (x.0, x.1, x.2));
composite!(Packed, (a: u8, b: u32, c: u64) => Packed(a, b, c), x => (x.0, x.1, x.2));
composite!(Aligned8, (a: u32, b: u32, c: u32) => Aligned8(a, b, c), x => (x.0, x.1, x.2));
composite!(Aligned16, (a: u8) => Aligned16(a), x => (x.0,));
composite!(Wide, (a: u8, b: u128) => Wide(a, b), x => (x.0, x.1));
composite!(Large, (a: [u64; 40]) => Large(a), x => (x.0,));
composite!(Union, (a: u64) => Union { a }, x => (unsafe { x.a },));
// The slice is never read.
composite!(&'static [u8], (a: *const u8, b: usize) => unsafe { core::slice::from_raw_parts(a, b) },
    x => (x.as_ptr(), x.len()));

impl Value for bool {
    fn fill(seed: &mut u64) -> Self {
        *seed = seed.wrapping_add(1);
        *seed & 1 == 1
    }
    fn digest(self, sum: &mut u64) {
        u8::from(self).digest(sum)
    }
}

impl<T: Value, const N: usize> Value for [T; N] {
    fn fill(seed: &mut u64) -> Self {
        core::array::from_fn(|_| T::fill(seed))
    }
    fn digest(self, sum: &mut u64) {
        self.into_iter().for_each(|element| element.digest(sum))
    }
}

fn made<T: Value>(mut seed: u64) -> T {
    T::fill(&mut seed)
}

fn digested<T: Value>(x: T) -> u64 {
    let mut sum = 0;
    x.digest(&mut sum);
    sum
}

fn step<T: Value>(a: u8, x: T, b: u64) -> T {
    made(digested(x).wrapping_add(a.into()).wrapping_add(b))
}

macro_rules! define {
    ($($name:literal $type:ty),*) => {
        $(const _: () = {
            #[unsafe(export_name = concat!("rust_", $name))]
            #[cfg_attr(never_inline, inline(never))]
            extern "C" fn callee(a: u8, x: $type, b: u64) -> $type {
                step(a, x, b)
            }
        };)*

        fn rust_calls_cpp<const INDIRECT: bool>(seed: u64) -> u64 {
            let mut wrong = 0;
            $({
                unsafe extern "C" {
                    #[link_name = concat!("cpp_", $name)]
                    safe fn callee(a: u8, x: $type, b: u64) -> $type;
                }
                let got = if INDIRECT {
                    let pointer: extern "C" fn(u8, $type, u64) -> $type = callee;
                    let pointer = unsafe { (&raw const pointer).read_volatile() };
                    pointer(200, made(seed), !seed)
                } else {
                    callee(200, made(seed), !seed)
                };
                let expected = step::<$type>(200, made(seed), !seed);
                wrong = wrong << 1 | u64::from(digested(got) != digested(expected));
            })*
            wrong
        }
    };
}
each_type!(define);

unsafe extern "C" {
    safe fn cpp_calls_rust(seed: u64) -> u64;
    #[cfg(not(on_cpu))]
    safe fn cpp_calls_pointers(seed: u64) -> u64;
}

#[cfg(not(on_cpu))]
#[unsafe(no_mangle)]
extern "ptx-kernel" fn calls(seed: u64, wrong: &mut [u64; 4]) {
    *wrong = [
        rust_calls_cpp::<false>(seed),
        cpp_calls_rust(seed),
        rust_calls_cpp::<true>(seed),
        cpp_calls_pointers(seed),
    ];
}

#[cfg(on_cpu)]
#[unsafe(no_mangle)]
extern "C" fn main(seed: u32) -> i32 {
    (rust_calls_cpp::<false>(seed.into()) | cpp_calls_rust(seed.into()) != 0).into()
}
