//! Each thread adds its number to the bin that its key names. atomics.cu has the twins.

#![no_std]

use core::sync::atomic::Ordering::Relaxed;
use ptxforge::atomic::{AtomicBf16x2, AtomicF16x2, AtomicF32, AtomicF64};
use ptxforge::number::{bf16x2, f16x2};
use ptxforge::prelude::*;

macro_rules! scatters {
    ($($name:ident: $number:ty, $atomic:ty;)*) => {$(
        #[kernel]
        pub fn $name(keys: &[u32], x: &[$number], bins: &[$atomic]) {
            let i = global_idx().x;
            if i < keys.len() {
                bins[keys[i] as usize].fetch_add(x[i], Relaxed);
            }
        }
    )*};
}

scatters! {
    float32: f32, AtomicF32;
    float64: f64, AtomicF64;
    float16: f16x2, AtomicF16x2;
    bfloat16: bf16x2, AtomicBf16x2;
}

/// A block first adds up in shared memory.
#[kernel]
pub fn in_shared(keys: &[u32], x: &[f32], bins: &[AtomicF32]) {
    shared! { static OWN: [AtomicF32; 256]; }
    OWN.zeroed(|own| {
        for i in grid::stride(keys.len()) {
            own[keys[i] as usize].fetch_add(x[i], Relaxed);
        }
        sync_block();
        for bin in block::stride(own.len()) {
            bins[bin].fetch_add(own[bin].load(Relaxed), Relaxed);
        }
    })
}
