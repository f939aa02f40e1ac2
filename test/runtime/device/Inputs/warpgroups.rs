//! Products as they are first written: with the default panic handler, with checks while
//! they run, and with helpers that have no attributes.

#![no_std]

use ptxforge::copy::bulk;
use ptxforge::matrix::{Sum, Tile, warpgroup};
use ptxforge::number::bf16;
use ptxforge::prelude::*;

#[cfg(feature = "trap")]
ptxforge::panic_handler!(trap);
#[cfg(feature = "print")]
ptxforge::panic_handler!(print);

fn add_up(blocks: [[f32; 4]; 8], weights: &[f32]) -> f32 {
    let mut total = 0.0;
    for (j, block) in blocks.into_iter().enumerate() {
        for (i, number) in block.into_iter().enumerate() {
            total += number * weights[4 * j + i];
        }
    }
    total
}

/// Multiplies ones for each of `rounds`, and meanwhile looks up `weights[keys[thread]]`.
/// The first of the two warpgroups only looks, with the fewest registers that a thread can have.
#[kernel(max_threads = 256, min_blocks = 2)]
pub fn multiplies(rounds: &[u32], keys: &[u32], weights: &[f32], y: Out<f32>) {
    shared! { unsafe static ref X: Tile<bf16, 128, 64>; }
    for i in block::stride(128 * 64) {
        X.set(i / 64, i % 64, bf16::ONE);
    }
    bulk::fence();
    sync_block();
    let ((thread, y), x) = (y.element().unwrap(), X.view());
    if warpgroup::index() == 0 {
        unsafe { warpgroup::shrink_registers::<24>() };
        *y = weights[keys[thread] as usize];
        return;
    }
    unsafe { warpgroup::grow_registers::<232>() };
    let (mut sum, mut found) = (Sum::new([[0.0; 4]; 8]), 0.0);
    for &first in rounds {
        sum.add_product(x.rows::<64>(0), x.rows::<64>(first as usize).transposed());
        found += weights[keys[thread] as usize];
    }
    *y = found + add_up(sum.finish(), weights);
}

#[kernel]
pub fn looks(keys: &[u32], weights: &[f32], y: Out<f32>) {
    for (i, y) in y {
        *y = weights[keys[i] as usize];
    }
}
