//! Loops of every shape whose checks version-loops takes out. Each adds one to
//! the elements of `x` that it visits.

#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions, improper_gpu_kernel_arg, unknown_lints)]

// In place of a trap, which would end the CUDA context, the thread leaves a
// mark and exits. So one process can try thousands of ranges.
#[cfg(survive)]
mod survive {
    #[unsafe(no_mangle)]
    pub static mut PANICKED: u32 = 0;

    unsafe extern "C" {
        fn exit_thread() -> !;
    }

    #[panic_handler]
    fn panic(_: &core::panic::PanicInfo) -> ! {
        unsafe {
            PANICKED = 1;
            exit_thread()
        }
    }
}

#[cfg(not(survive))]
ptxforge::panic_handler!(trap);

macro_rules! kernels {
    ($($name:ident($x:ident, $a:ident, $s:ident, $n:ident) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "ptx-kernel" fn $name($x: &mut [u32], $a: usize, $s: usize, $n: usize) $body
    )*};
}

kernels! {
    strided(x, a, s, n) {
        for k in 0..n { x[a.wrapping_add(k.wrapping_mul(s))] += 1 }
    }
    falling(x, a, s, n) {
        for k in 0..n { x[a.wrapping_sub(k.wrapping_mul(s))] += 1 }
    }
    reversed(x, a, _s, n) {
        for k in (0..n).rev() { x[a.wrapping_add(k)] += 1 }
    }
    inclusive(x, a, _s, n) {
        for k in 0..=n { x[a.wrapping_add(k)] += 1 }
    }
    stepping(x, a, s, n) {
        for k in (a..n).step_by(s.max(1)) { x[k] += 1 }
    }
    leaping(x, a, s, n) {
        for k in (a..!n).step_by(s | 1 << 61) { x[k % 16] += 1 }
    }
    advancing(x, a, s, n) {
        let mut k = a;
        while k < n { x[k.wrapping_mul(2).wrapping_add(1)] += 1; k = k.wrapping_add(s % 64 + 1) }
    }
    narrow(x, a, s, n) {
        for k in 0..n as u32 { x[(a as u32).wrapping_add(k.wrapping_mul(s as u32)) as usize] += 1 }
    }
    signed_index(x, a, s, n) {
        for k in 0..n as i32 { x[(a as i32).wrapping_add(k.wrapping_mul(s as i32)) as usize] += 1 }
    }
    nested(x, a, s, n) {
        for i in 0..n { for j in 0..n { x[a.wrapping_add(i.wrapping_mul(s)).wrapping_add(j)] += 1 } }
    }
    window(x, a, s, n) {
        for k in 0..n {
            let start = a.wrapping_add(k.wrapping_mul(s));
            x[start..start.wrapping_add(2)][1] += 1
        }
    }
    masked(x, a, s, n) {
        for k in 0..n { x[a.wrapping_add(k.wrapping_mul(s)) % 16] += 1 }
    }
    unrolled(x, a, s, n) {
        // rustc itself unrolls a loop over an array of known length.
        static ONES: [u32; 1000] = [1; 1000];
        let ones = core::hint::black_box(&ONES);
        for k in 0..n { x[a.wrapping_add(k.wrapping_mul(s))] += ones[k] }
    }
    halved(x, a, _s, n) {
        for k in 0..n { x[a.wrapping_add(k) / 2] += 1 }
    }
}
