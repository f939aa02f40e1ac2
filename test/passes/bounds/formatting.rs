// Code is cold if it formats text, and not because a module of the user's is called `fmt`.
//
// REQUIRES: rust
// RUN: %ptxcc %s -arch=sm_90 --emit=llvm-ir -o - | FileCheck %s

#![no_std]
#![feature(abi_ptx)]
#![allow(improper_ctypes_definitions)]

use core::fmt::{Display, Formatter, Result, Write};

mod fmt {
    // CHECK-DAG: Function Attrs: {{(mustprogress |nofree )*}}noinline {{.*[[:space:]]}}define {{.*}}3fmt4grey
    #[inline(never)]
    pub fn grey(x: u32) -> u32 {
        x * x / 3
    }
}

struct Pixel(u32);

impl Display for Pixel {
    // CHECK-DAG: Function Attrs: {{(convergent )?}}minsize {{.*[[:space:]]}}define {{.*}}Pixel{{.*}}Display
    #[inline(never)]
    fn fmt(&self, to: &mut Formatter) -> Result {
        to.write_char(char::from(self.0 as u8))
    }
}

struct Count<'a>(&'a mut usize);

impl Write for Count<'_> {
    fn write_str(&mut self, text: &str) -> Result {
        *self.0 += text.len();
        Ok(())
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn k(x: u32, length: &mut usize) {
    let _ = write!(Count(length), "{}", Pixel(fmt::grey(x)));
}
