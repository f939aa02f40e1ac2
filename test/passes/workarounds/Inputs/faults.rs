//! Plain Rust that LLVM's backend or ptxas, left alone, compiles wrongly.
#![no_std]
#![feature(abi_ptx, portable_simd)]
#![allow(improper_ctypes_definitions, clippy::missing_safety_doc)]
use core::cell::Cell;
use core::simd::u32x32;
use core::sync::atomic::{AtomicBool, Ordering::*};
use ptxforge::thread::{sync_block, thread_idx};

ptxforge::shared! { unsafe static ROWS: [[f32; 32]; 8]; }

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn flip(out: &mut [[f32; 32]], rows: &[[f32; 32]]) {
    let t = thread_idx().x;
    ROWS[t].set(rows[t]);
    sync_block();
    out[t] = ROWS[7 - t].get();
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn pick(out: &mut [[f32; 32]], rows: &[&[f32; 32]]) {
    let t = thread_idx().x;
    out[t] = *rows[t];
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn gather(out: *mut u32, rows: *const *const u32, n: usize) {
    unsafe { core::ptr::copy(*rows, out, n) }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Material([u32; 32]);

#[unsafe(no_mangle)]
#[unsafe(link_section = ".const")]
pub static mut MATERIALS: [Material; 2] = [Material([3; 32]), Material([9; 32])];

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn copy_from_constant(input: *const usize, out: *mut Material) {
    unsafe { *out = MATERIALS[*input & 1] }
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Row([u32; 64]);

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn copy_large_record(input: *const Row, out: *mut Row) {
    unsafe { *out = *input }
}

#[inline(never)]
fn exchange(left: &mut u32x32, right: &mut u32x32) {
    core::mem::swap(left, right);
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn swap_wide_vectors(input: &u32, out: &mut [u32x32; 2]) {
    let [front, back] = out;
    *back = u32x32::splat(*input);
    exchange(back, front);
}

ptxforge::shared! { unsafe static TILE: [u32; 64]; }

#[inline(never)]
fn or_nine(found: Option<&Cell<u32>>) -> u32 {
    found.map_or(9, Cell::get)
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn largest(out: *mut u32, x: *const u32) {
    let t = thread_idx().x;
    TILE[t].set(t as u32 + 100);
    sync_block();
    let mut best: Option<&Cell<u32>> = None;
    for i in 0..t {
        if unsafe { *x.add(i) } > 5 && best.is_none_or(|b| b.get() < TILE[i].get()) {
            best = Some(&TILE[i]);
        }
    }
    unsafe { *out.add(t) = or_nine(best) };
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn bit_of_far_index(input: &u64, out: &mut u64) {
    *out = if *input < 64 { 1 << *input } else { 0 };
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn negate_i16(input: &i16, out: &mut i16) {
    *out = input.saturating_neg();
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn max_of_negated(input: &[i32; 3], out: &mut i32) {
    *out = (-input[0]).max(input[1]).max(input[2]);
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn sign_of_nan(input: &[f64; 2], out: &mut [f64; 2]) {
    *out = [-input[0], input[1].abs()];
}

struct FromOne(*const u32);
unsafe impl Sync for FromOne {}

static EVEN: [u32; 3] = [2, 4, 6];
static RISING: [u32; 3] = [5, 6, 7];
static TABLES: [FromOne; 2] = [
    FromOne(EVEN.as_ptr().wrapping_sub(1)),
    FromOne(RISING.as_ptr().wrapping_sub(1)),
];

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn pointer_before_table(input: &[u32; 2], out: &mut u32) {
    *out = unsafe {
        *TABLES[input[0] as usize & 1]
            .0
            .wrapping_add(input[1] as usize)
    };
}

ptxforge::shared! { unsafe static WORDS: [u32; 64]; }

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn count(out: *mut u32) {
    let t = thread_idx().x;
    WORDS[t].set(0);
    sync_block();
    let lock = unsafe { AtomicBool::from_ptr(WORDS.as_ptr().cast()) };
    for _ in 0..5 {
        while lock.swap(true, Acquire) {}
        WORDS[1].set(WORDS[1].get() + 1);
        lock.store(false, Release);
    }
    sync_block();
    unsafe { *out.add(t) = WORDS[1].get() };
}
