"""Writes a seeded library of distinct, mid-sized Rust kernels."""

import random

HEAD = """#![no_std]
#![feature(abi_ptx, stdarch_nvptx)]
#![allow(warnings)]
use core::arch::nvptx::*;
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! { unsafe { trap() } }
"""

KERNEL = """
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn kernel_{index}(x: &[f32], keys: &[u32], y: &mut [f32], n: usize) {{
    let i = unsafe {{ _block_idx_x() * _block_dim_x() + _thread_idx_x() }} as usize;
    if i >= y.len() {{ return; }}
    let (mut sum, mut hash) = (y[i], keys[i]);
    for k in 0..n {{
        let v = x[k * y.len() + i];
        {steps}
    }}
    y[i] = sum + hash as f32;
}}
"""

STEPS = [
    "sum = sum * {f:.3f} + v;",
    "hash = (hash ^ hash >> {s}).wrapping_mul({n});",
    "hash = hash.rotate_left({s}).wrapping_add(v.to_bits());",
    "if v > {f:.3f} {{ sum -= v * v; }}",
    "sum = sum.max(x[i + k + {s}] / {f:.3f});",
    "sum += (keys[k] % {s}) as f32 * v;",
]


def kernel_library(count: int) -> str:
    rng = random.Random(1)

    def step() -> str:
        numbers = {"f": rng.uniform(0.5, 2), "s": rng.randrange(3, 29)}
        return rng.choice(STEPS).format(n=rng.getrandbits(31) | 1, **numbers)

    return HEAD + "".join(
        KERNEL.format(index=index, steps="\n        ".join(step() for _ in range(12)))
        for index in range(count)
    )
