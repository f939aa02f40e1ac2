//! Kernels that panic. Each takes the number of threads, and indexes by it.
//! check_panics.py finds a line by the name in its comment.

#![cfg_attr(not(with_std), no_std)]
#![feature(abi_ptx)]

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use ptxforge::thread::global_idx;

#[cfg(print)]
ptxforge::panic_handler!(print);

#[unsafe(no_mangle)]
pub static mut DATA: [u32; 64] = [1; 64];
#[unsafe(no_mangle)]
pub static SUM: AtomicU32 = AtomicU32::new(0);

/// A length that the optimizer cannot know.
fn data(length: u32) -> &'static [u32] {
    unsafe { core::slice::from_raw_parts((&raw const DATA).cast(), length as usize) }
}

macro_rules! kernels {
    ($(fn $name:ident($n:ident) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "ptx-kernel" fn $name($n: u32) {
            SUM.store($body, Relaxed);
        }
    )*};
}

#[track_caller]
#[inline(never)]
fn half(n: u32) -> u32 {
    assert!(n.is_multiple_of(2), "{n} is odd");
    n / 2
}

struct Twice;

impl core::fmt::Display for Twice {
    fn fmt(&self, _: &mut core::fmt::Formatter) -> core::fmt::Result {
        panic!("again")
    }
}

kernels! {
    fn last(n) {
        data(n - 1)[global_idx().x] // last
    }
    fn all(n) {
        data(3)[n as usize] // all
    }
    fn stencil(n) {
        let (x, i) = (data(n), data(1)[0] as usize * 4);
        let a = x[i - 1]; // left
        let b = x[i]; // middle
        let c = x[i + 1]; // right
        a + b + c
    }
    fn pair(n) {
        let i = data(1)[0] as usize;
        let a = data(n)[i]; // first
        let b = data(n / 2)[i]; // second
        a + b
    }
    fn sums(n) {
        let (x, y, mut sum) = (data(n), data(40 - n), 0);
        for k in 0..15 * data(1)[0] as usize {
            sum += x[k + 1]; // ahead
            sum += y[2 * k]; // strided
        }
        sum
    }
    fn gather(n) {
        unsafe { DATA[n as usize] = 20 + n };
        let mut sum = 0;
        for &index in data(15 * data(1)[0]) {
            sum += data(n + 1)[index as usize]; // gather
        }
        sum
    }
    fn range(n) {
        data(4)[2..n as usize].len() as u32 // range
    }
    fn text(n) {
        assert!(n > 9, "100%s %n\n\u{e9}"); // text
        0
    }
    fn values(n) {
        let (small, large, word) = (-(n as i8), u64::MAX, "%d");
        assert!(n > 9, "{small} {large:?} {word} {} {n}", n as f32); // values
        0
    }
    fn equal(n) {
        assert_eq!(n as i64 - 3, 7, "with {n}"); // equal
        0
    }
    fn none(n) {
        *data(n).get(50).expect("no fifty") // none
    }
    fn result(n) {
        u8::try_from(n << 8).unwrap().into()
    }
    fn divide(n) {
        7 / (n - 1) // divide
    }
    fn caller(n) {
        half(n) // caller
    }
    fn twice(n) {
        assert!(n > 9, "{Twice}"); // twice
        0
    }
    fn long(n) {
        let word = core::str::from_utf8(&[b'x'; 2000]).unwrap();
        assert!(n > 9, "{word}"); // long
        0
    }
}
