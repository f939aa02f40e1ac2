//! A kernel for each item of the crate that CUDA C++ has too; twins.cu has
//! those. Each runs in one block of 64 threads, on 64 values.

#![no_std]

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use ptxforge::atomic::*;
use ptxforge::memory::*;
use ptxforge::number::*;
use ptxforge::prelude::*;
use ptxforge::{fast, warp::ALL};

ptxforge::panic_handler!(trap);

type Quad = Vector<u32, 4>;

fn bytes(word: i32) -> [i8; 4] {
    word.to_le_bytes().map(u8::cast_signed)
}

fn streamed<T: Copy>(value: T, out: Out<T>) -> T {
    if let Some((_, out)) = out.element() {
        store_streaming(out, value);
    }
    value
}

/// A result for each thread, from an expression; or from a body, in `out`.
macro_rules! kernels {
    ($x:ident, $i:ident, $out:ident;
     $($name:ident: $from:ty => $to:ty = $value:expr;)*
     @atomics $(fn $other:ident($input:ty, $output:ty) $body:block)*) => {
        $(
            #[kernel(max_threads = 64)]
            pub fn $name($x: &[$from; 64], #[allow(unused_mut)] mut $out: Out<$to>) {
                let $i = thread_idx().x;
                let value = $value;
                if let Some((_, out)) = $out.element() {
                    *out = value;
                }
            }
        )*
        $(
            #[kernel(max_threads = 64)]
            pub fn $other($x: &[$input; 64], $out: &[$output; 64]) {
                let $i = thread_idx().x;
                $body
            }
        )*

        /// Runs each on the CPU, with `x` and `out` as its buffers.
        ///
        /// # Safety
        ///
        /// `x` must be aligned to 16, and have 1,024 bytes; so must each `out`.
        #[cfg(not(target_arch = "nvptx64"))]
        pub unsafe fn run_all(x: *const u8, mut out: impl FnMut(&str, &dyn Fn(*mut u8))) {
            $(out(stringify!($name), &|out| unsafe {
                $name::on_cpu(64, &*x.cast(), &mut *out.cast::<[_; 64]>()).unwrap()
            });)*
            $(out(stringify!($other), &|out| unsafe {
                $other::on_cpu(64, &*x.cast(), &*out.cast()).unwrap()
            });)*
        }
    };
}

kernels! {
    x, i, out;
    half_add: f16 => f16 = x[i] + x[i ^ 1];
    half_fma: f16 => f16 = x[i].mul_add(x[i ^ 1], x[i ^ 2]);
    pair_mul: f16x2 => f16x2 = x[i] * x[i ^ 1];
    pair_sub: f16x2 => f16x2 = x[i] - x[i ^ 1];
    pair_max: f16x2 => f16x2 = x[i].max(x[i ^ 1]);
    pair_narrow: f32 => f16x2 = f16x2::from_f32s([x[i], x[i ^ 1]]);
    half_widen: f16 => f32 = x[i].to_f32();
    bfloat_add: bf16x2 => bf16x2 = x[i] + x[i ^ 1];
    bfloat_fma: bf16x2 => bf16x2 = x[i].mul_add(x[i ^ 1], x[i ^ 2]);
    bfloat_min: bf16 => bf16 = x[i].min(x[i ^ 1]);
    bfloat_narrow: f32 => bf16x2 = bf16x2::from_f32s([x[i], x[i ^ 1]]);
    byte_narrow: f32 => u16 = u16::from_le_bytes(e4m3::from_f32s([x[i], x[i ^ 1]]).map(e4m3::to_bits));
    byte_widen: u16 => f16x2 = e5m2::to_f16x2((x[i] & 0xbfbf).to_le_bytes().map(e5m2::from_bits));
    dot: i32 => i32 = dp4a(bytes(x[i]), bytes(x[i ^ 1]), x[i ^ 2]);
    dot_unsigned: u32 => u32 = dp4a_unsigned(x[i].to_le_bytes(), x[i ^ 1].to_le_bytes(), 7);
    fast_rsqrt: f32 => f32 = fast::rsqrt(x[i].abs());
    fast_sqrt: f32 => f32 = fast::sqrt(x[i].abs());
    fast_exp: f32 => f32 = fast::exp(x[i]);
    fast_ln: f32 => f32 = fast::ln(x[i].abs());
    fast_waves: f32 => f32 = fast::sin(x[i]) - fast::cos(x[i]);
    fast_div: f32 => f32 = fast::div(x[i], 3.0 + x[i ^ 1]);
    fast_tanh: f32 => f32 = fast::tanh(x[i]);
    vector: Quad => Quad = x[i].map(|x| x ^ 1);
    stream_byte: u8 => u8 = load_streaming(&x[i]);
    stream_pair: u64 => u64 = load_streaming(&x[i]);
    read_only: Quad => Quad = unsafe { load_read_only(&x[i]) };
    stream_out_byte: u8 => u8 = streamed(x[i], out.reborrow());
    stream_out: Quad => Quad = streamed(x[i], out.reborrow());
    prefetched: u32 => u32 = { prefetch(&x[63 - i]); x[i] };
    votes: u32 => u32 = warp::any(ALL, x[i] > 1 << 31) as u32;
    matches: u32 => u32 = warp::match_any(ALL, x[i] & 3);
    warp_sum: u32 => u32 = warp::sum(x[i]);
    warp_min: i32 => i32 = warp::min(x[i]);
    warp_max: f32 => f32 = warp::max(x[i]);
    warp_scan: u32 => u32 = warp::scan(x[i], u32::wrapping_add);
    block_count: u32 => u32 = block::count(x[i] & 1 == 1) as u32;
    block_any: u32 => u32 = block::any(x[i] & 63 == 1) as u32;

    // Small whole numbers add up the same in any order.
    @atomics
    fn add_float(u32, AtomicF32) {
        out[i % 4].fetch_add((x[i] % 8) as f32, Relaxed);
    }
    fn add_double(u32, AtomicF64) {
        out[i % 4].fetch_add((x[i] % 8).into(), Relaxed);
    }
    fn add_halves(u32, AtomicF16x2) {
        out[i % 4].fetch_add(f16x2::from_bits(x[i] & 0x4000_4000 | 0x4000), Relaxed);
    }
    fn add_bfloats(u32, AtomicBf16x2) {
        out[i % 4].fetch_add(bf16x2::from_bits(x[i] & 0x4000_4000 | 0x4000), Relaxed);
    }
    fn add_in_block(u32, AtomicF32) {
        out[i % 4].scoped(Block).fetch_add((x[i] % 8) as f32, Relaxed);
    }
    fn count_in_shared(u32, AtomicU32) {
        shared! { static COUNTS: [AtomicU32; 64]; }
        COUNTS.zeroed(|counts| {
            counts[x[i] as usize % 64].scoped(Block).fetch_add(x[i], Relaxed);
            sync_block();
            out[i].scoped(Device).fetch_max(counts[i].scoped(Block).load(Relaxed), Relaxed);
        })
    }
}
