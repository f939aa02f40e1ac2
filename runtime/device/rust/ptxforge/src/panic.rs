//! The panic handlers that tell where.
//!
//! The first thread to panic writes one line and prints it. The others wait for
//! it, since any trap ends the launch. ptxas compiles a copy of this code for
//! each kernel, and counts its registers as the kernel's, so it is kept small.

use crate::io;
use crate::thread::{block_idx, global_dim, global_idx, thread_idx};
use core::fmt::{self, Write};
use core::panic::{Location, PanicInfo};
use core::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

/// With the zero that ends it.
const LINE_BYTES: u32 = 1024;

/// The other half is in `runtime/host/Protocol.h`.
#[repr(C)]
struct Record {
    length: u32,
    text: [u8; LINE_BYTES as usize],
}

#[repr(C)]
struct Link {
    version: u32,
    record: *mut Record,
}

static mut RECORD: Record = Record {
    length: 0,
    text: [0; _],
};

/// The linker exports it. The host library points it to pinned memory, since
/// nothing on the device can be read after a trap.
static mut LINK: Link = Link {
    version: 1,
    record: &raw mut RECORD,
};

unsafe extern "C" {
    #[link_name = "llvm.nvvm.membar.sys"]
    safe fn fence_with_host();
    #[link_name = "llvm.nvvm.nanosleep"]
    safe fn nap(nanoseconds: u32);
}

/// What the first thread has written of the record.
struct Line(*mut Record, u32);

impl Line {
    #[inline(always)]
    fn new() -> Self {
        Line(unsafe { (&raw const LINK.record).read_volatile() }, 0)
    }

    #[inline(always)]
    fn text(&self) -> *mut u8 {
        unsafe { (&raw mut (*self.0).text).cast() }
    }

    /// What does not fit is dropped. The record starts out as zeros.
    #[inline(always)]
    fn push(&mut self, byte: u8) {
        if self.1 < LINE_BYTES - 1 {
            unsafe { *self.text().add(self.1 as usize) = byte };
            self.1 += 1;
        }
    }

    #[inline(always)]
    fn publish(&self) {
        fence_with_host();
        unsafe { (&raw mut (*self.0).length).write_volatile(self.1) };
    }
}

/// Sleeps until the trap of the thread that speaks.
#[inline(always)]
fn wait() -> ! {
    loop {
        nap(1000);
    }
}

#[inline(always)]
fn finish() -> ! {
    fence_with_host();
    crate::trap()
}

// In a message, these bytes, which UTF-8 lacks, stand for the next value. The
// other half is in `passes/messages/PanicMessage.cpp`.
const UNSIGNED: u8 = 0xf8;
const SIGNED: u8 = 0xf9;
/// It takes two: the address and the length.
const STRING: u8 = 0xfa;
/// The value is the rest of the message.
const REST: u8 = 0xfb;

/// Spells out `message`, which ends in a zero, with the values from `next` on.
#[inline(always)]
unsafe fn compose(line: &mut Line, mut message: *const u8, mut next: *const u64) {
    static mut DIGITS: [u8; 20] = [0; _];
    // What is left of a value's text.
    let (mut text, mut left) = (message, 0u32);
    loop {
        let byte = unsafe { *if left > 0 { text } else { message } };
        if left > 0 {
            (text, left) = (text.wrapping_add(1), left - 1);
        } else if byte == 0 {
            return;
        } else {
            message = message.wrapping_add(1);
        }
        if byte < UNSIGNED {
            line.push(if byte == 0 || byte == b'\n' {
                b' '
            } else {
                byte
            });
            continue;
        }
        let mut value = unsafe { *next };
        next = next.wrapping_add(1);
        if byte == REST {
            message = value as *const u8;
        } else if byte == STRING {
            (text, left) = (value as *const u8, unsafe { *next } as u32);
            next = next.wrapping_add(1);
        } else {
            if byte == SIGNED && (value as i64) < 0 {
                line.push(b'-');
                value = value.wrapping_neg();
            }
            let mut digit = (&raw mut DIGITS).wrapping_add(1).cast::<u8>();
            while left == 0 || value > 0 {
                // In cold code, a division would be a call.
                let tenth = ((u128::from(value) * 0xcccc_cccc_cccc_cccd) >> 67) as u64;
                digit = digit.wrapping_sub(1);
                unsafe { *digit = b'0' + (value - 10 * tenth) as u8 };
                (value, left) = (tenth, left + 1);
            }
            text = digit;
        }
    }
}

/// The linker has each panic call this in the place of `core`, with a `message`
/// that it has made of the panic's own. No formatter runs.
///
/// # Safety
///
/// The message ends in a zero, and the values are what it takes them for.
#[cold]
#[inline(never)]
pub unsafe fn stop(message: *const u8, place: &Location, a: u64, b: u64, c: u64, d: u64) -> ! {
    const HEAD: &[u8] =
        b"thread (\xf8, \xf8, \xf8) of block (\xf8, \xf8, \xf8) panicked at \xfa:\xf8:\xf8: \xfb";
    static IS_TAKEN: AtomicU32 = AtomicU32::new(0);
    static mut VALUES: [u64; 15] = [0; _];
    if IS_TAKEN.swap(1, Relaxed) != 0 {
        wait()
    }
    unsafe {
        // In this order, few are in registers at once.
        let values = (&raw mut VALUES).cast::<u64>();
        macro_rules! set {
            ($width:ty; $($index:literal = $value:expr),*) => {
                $(values.add($index).cast::<$width>().write_volatile($value as $width);)*
            };
        }
        set!(u64; 10 = message, 11 = a, 12 = b, 13 = c, 14 = d);
        set!(u64; 6 = place.file().as_ptr(), 7 = place.file().len());
        // The upper halves stay zero. Where this is inlined, ptxas would widen an
        // index at the kernel's start, and keep it in registers from there on.
        set!(u32; 8 = place.line(), 9 = place.column());
        set!(u32; 0 = thread_idx().x, 1 = thread_idx().y, 2 = thread_idx().z);
        set!(u32; 3 = block_idx().x, 4 = block_idx().y, 5 = block_idx().z);
        let mut line = Line::new();
        compose(&mut line, HEAD.as_ptr(), values);
        line.publish();
        io::print_c_string(c"%s\n", line.text());
    }
    finish()
}

/// The handler of `panic_handler!(report)`, and of a program that names none.
#[inline(never)]
pub fn report(info: &PanicInfo) -> ! {
    crate::decimal::offer();
    let text = info.message().as_str().unwrap_or("{}");
    let (start, length) = (text.as_ptr() as u64, text.len() as u64);
    let place = info.location().unwrap_or(Location::caller());
    unsafe { stop([STRING, 0].as_ptr(), place, start, length, 0, 0) }
}

/// Prints text, and keeps its start for the host.
struct Tee(io::Printer, Line);

impl Write for Tee {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| self.1.push(byte));
        self.0.write_str(text)
    }
}

/// The handler of `panic_handler!(print)`.
#[inline(never)]
pub fn print(info: &PanicInfo) -> ! {
    /// The first thread, by a number other than 0.
    static SPEAKER: AtomicUsize = AtomicUsize::new(0);
    let (at, size) = (global_idx(), global_dim());
    let row = at.z.wrapping_mul(size.y).wrapping_add(at.y);
    let me = row.wrapping_mul(size.x).wrapping_add(at.x).wrapping_add(1);
    let (Ok(speaker) | Err(speaker)) = SPEAKER.compare_exchange(0, me, Relaxed, Relaxed);
    if speaker != 0 && speaker != me {
        wait()
    }
    let mut tee = Tee(io::Printer::new(), Line::new());
    if speaker == 0 {
        io::write_panic(&mut tee, info);
    } else {
        let _ = tee.write_str("a thread panicked while it printed a panic");
    }
    tee.1.publish();
    let _ = tee.0.write_str("\n");
    tee.0.flush();
    finish()
}
