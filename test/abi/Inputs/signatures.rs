//! A kernel and a function for each type.
#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions)]

include!("types.rs");

macro_rules! define {
    ($($name:literal $type:ty),*) => {$(const _: () = {
        #[unsafe(export_name = concat!("function_", $name))]
        extern "C" fn function(x: $type) -> $type {
            x
        }
        #[unsafe(export_name = concat!("kernel_", $name))]
        extern "ptx-kernel" fn kernel(_: u8, x: $type, out: &mut $type) {
            *out = x
        }
    };)*};
}
each_type!(define);
