#![no_std]

use ptxforge::copy::TensorMap;
use ptxforge::prelude::*;

/// Hands back the bytes of two maps.
#[kernel(max_threads = 1)]
pub fn show_maps(first: &TensorMap, _: u8, second: &TensorMap, out: Out<[[u64; 16]; 2]>) {
    let bytes = |map: &TensorMap| unsafe { *core::ptr::from_ref(map).cast() };
    *out.element().unwrap().1 = [bytes(first), bytes(second)];
}
