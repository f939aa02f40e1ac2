//! Printing to the host's standard output, which shows when the host next
//! synchronizes.

use crate::thread::{block_idx, thread_idx};
use core::ffi::CStr;
use core::fmt::{Arguments, Result, Write};
use core::panic::PanicInfo;

/// Text up to this long is printed in one piece, unmixed with other threads'.
const PIECE: usize = 255;

/// `format` has one `%s`, for `text`, which ends in a zero.
#[inline(always)]
pub(crate) unsafe fn print_c_string(format: &CStr, text: *const u8) {
    unsafe { core::arch::nvptx::vprintf(format.as_ptr().cast(), (&raw const text).cast()) };
}

pub(crate) struct Printer {
    bytes: [u8; PIECE + 1],
    length: usize,
}

impl Printer {
    pub(crate) fn new() -> Self {
        Printer {
            bytes: [0; PIECE + 1],
            length: 0,
        }
    }

    #[inline(never)]
    pub(crate) fn flush(&mut self) {
        self.bytes[self.length.min(PIECE)] = 0;
        self.length = 0;
        unsafe { print_c_string(c"%s", self.bytes.as_ptr()) };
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

/// All formatting starts here. The linker knows this function by its name, and
/// sees to its stack and its registers.
#[inline(never)]
fn write(to: &mut dyn Write, arguments: Arguments) {
    crate::decimal::offer();
    let _ = core::fmt::write(to, arguments);
}

/// What `print!` calls.
pub fn print(arguments: Arguments) {
    let mut printer = Printer::new();
    write(&mut printer, arguments);
    printer.flush();
}

/// Prints on the host. Up to 255 bytes arrive in one piece.
#[macro_export]
macro_rules! print {
    ($($argument:tt)*) => {
        $crate::io::print(::core::format_args!($($argument)*))
    };
}

/// [`print!`], with a new line.
#[macro_export]
macro_rules! println {
    () => {
        $crate::print!("\n")
    };
    ($($argument:tt)*) => {
        $crate::print!("{}\n", ::core::format_args!($($argument)*))
    };
}

pub(crate) fn write_panic(to: &mut dyn Write, info: &PanicInfo) {
    let (block, thread) = (block_idx(), thread_idx());
    let line = format_args!(
        "thread ({}, {}, {}) of block ({}, {}, {}) {info}",
        thread.x, thread.y, thread.z, block.x, block.y, block.z
    );
    write(to, line);
}

/// Prints which thread panicked, where, and the message.
pub fn print_panic(info: &PanicInfo) {
    let mut printer = Printer::new();
    write_panic(&mut printer, info);
    let _ = printer.write_str("\n");
    printer.flush();
}
