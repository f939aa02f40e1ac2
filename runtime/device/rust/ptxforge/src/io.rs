//! Printing to the host's standard output, which shows when the host next
//! synchronizes.

use crate::thread::{block_idx, thread_idx};
use core::fmt::{Arguments, Result, Write};
use core::panic::PanicInfo;

/// Text up to this long is printed in one piece, unmixed with other threads'.
const PIECE: usize = 255;

struct Printer {
    bytes: [u8; PIECE + 1],
    length: usize,
}

impl Printer {
    #[inline(never)]
    fn flush(&mut self) {
        self.bytes[self.length.min(PIECE)] = 0;
        self.length = 0;
        let arguments = [self.bytes.as_ptr()];
        unsafe { core::arch::nvptx::vprintf(c"%s".as_ptr().cast(), arguments.as_ptr().cast()) };
    }
}

impl Write for Printer {
    fn write_str(&mut self, text: &str) -> Result {
        // A zero byte would end the text early.
        for byte in text.bytes().filter(|&byte| byte != 0) {
            if self.length >= PIECE {
                self.flush();
            }
            self.bytes[self.length.min(PIECE)] = byte;
            self.length += 1;
        }
        Ok(())
    }
}

pub fn print(arguments: Arguments) {
    let mut printer = Printer {
        bytes: [0; PIECE + 1],
        length: 0,
    };
    let _ = printer.write_fmt(arguments);
    printer.flush();
}

#[macro_export]
macro_rules! print {
    ($($argument:tt)*) => {
        $crate::io::print(::core::format_args!($($argument)*))
    };
}

#[macro_export]
macro_rules! println {
    () => {
        $crate::print!("\n")
    };
    ($($argument:tt)*) => {
        $crate::print!("{}\n", ::core::format_args!($($argument)*))
    };
}

/// Prints which thread panicked, where, and the message.
pub fn print_panic(info: &PanicInfo) {
    let (block, thread) = (block_idx(), thread_idx());
    println!(
        "thread ({}, {}, {}) of block ({}, {}, {}) {info}",
        thread.x, thread.y, thread.z, block.x, block.y, block.z
    );
}
