//! Calls to the host, through ports in its pinned memory.
//!
//! A thread takes any free port, writes a request, and waits for the answer of
//! the same number. Which ports are taken is kept on the device, so only plain
//! loads and stores cross the bus. The holder of a port waits for nothing but
//! the host, so there is no deadlock, however many threads call.

use crate::futex::Patience;
use crate::protocol::{Call, Link, MAX_SKEW, PORT_BYTES, PORTS, Port, VERSION};
use crate::{Error, Result, gpu};
use collections::{string::String, vec::Vec};
use core::sync::atomic::{AtomicU32, Ordering::*};

#[unsafe(export_name = "__ptxforge_host")]
static mut LINK: Link = Link {
    version: VERSION,
    ports: core::ptr::null_mut(),
};

/// Counts the takings and releases of each port, so it is odd while taken.
static TURNS: [AtomicU32; PORTS] = [const { AtomicU32::new(0) }; PORTS];

/// A port's index, and the number of the request.
fn take_port() -> (usize, u32) {
    let mut index = gpu::block().wrapping_add(gpu::thread()) as usize;
    let mut patience = Patience::new();
    loop {
        index %= PORTS;
        let number = TURNS[index].fetch_or(1, Acquire);
        if number & 1 == 0 {
            return (index, number | 1);
        }
        index += 1;
        patience.wait();
    }
}

/// `to` and `from` must have the same skew. A load from the host takes a
/// microsecond, so many are issued before the first is used.
#[inline(never)]
unsafe fn copy(to: *mut u8, from: *const u8, length: usize) {
    /// Volatile stores of these are not made into a loop. Volatile loads would
    /// wait for each other.
    #[derive(Clone, Copy)]
    #[repr(simd)]
    struct Wide([u64; 2]);
    type Burst = [Wide; 16];

    let mut done = 0;
    while done < length {
        let (to, from) = unsafe { (to.add(done), from.add(done)) };
        let aligned = if from.addr() & MAX_SKEW == 0 {
            length - done
        } else {
            0
        };
        done += unsafe {
            if aligned >= size_of::<Burst>() {
                let (to, from) = (to.cast::<Wide>(), from.cast::<Wide>());
                macro_rules! burst {
                    ($($index:literal)*) => {
                        let all: Burst = [$(from.add($index).read()),*];
                        $(to.add($index).write_volatile(all[$index]);)*
                    };
                }
                burst!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
                size_of::<Burst>()
            } else if aligned >= size_of::<Wide>() {
                to.cast::<Wide>().write(from.cast::<Wide>().read());
                size_of::<Wide>()
            } else {
                to.write(from.read());
                1
            }
        };
    }
}

/// The linker has each kernel that needs the host call this first, since without
/// the host the kernel's stack may be too small to get as far as a call.
#[unsafe(export_name = "__ptxforge_require_host")]
pub(crate) extern "C" fn ports() -> *mut Port {
    let ports = unsafe { (&raw const LINK.ports).read_volatile() };
    if ports.is_null() {
        gpu::fail(c"this module uses std and needs its host: start it with ptxrun, or call ptxforge_host_attach first");
    }
    ports
}

/// Sends as much of `sent` as a port holds, and fills `received` with as much as
/// the host answers.
#[inline(never)]
fn exchange(call: Call, first: u64, second: u64, sent: &[u8], received: &mut [u8]) -> i64 {
    let ports = ports();
    let (index, number) = take_port();
    let length = sent.len().min(PORT_BYTES);
    let skews = [sent.as_ptr(), received.as_ptr()].map(|data| data.addr() & MAX_SKEW);
    unsafe {
        let port: *mut Port = ports.add(index);
        let (request, answer) = (&raw mut (*port).request, &raw const (*port).answer);
        let data = (&raw mut (*port).data).cast::<u8>();
        copy(data.add(skews[0]), sent.as_ptr(), length);
        (*request).call = call as u32;
        (*request).arguments = [first, second];
        (*request).length = length as u32;
        (*request).skew = (skews[0] | skews[1] << 8) as u32;
        gpu::fence_with_host();
        (&raw mut (*request).number).write_volatile(number);

        let mut patience = Patience::new();
        while (&raw const (*answer).number).read_volatile() != number {
            patience.wait();
        }
        gpu::fence_with_host();
        let (result, length) = ((*answer).result, (*answer).length as usize);
        let length = length.min(received.len()).min(PORT_BYTES);
        copy(received.as_mut_ptr(), data.add(skews[1]), length);
        TURNS[index].store(number.wrapping_add(1), Release);
        result
    }
}

pub fn ask(call: Call, arguments: [u64; 2], sent: &[u8], received: &mut [u8]) -> Result<u64> {
    match exchange(call, arguments[0], arguments[1], sent, received) {
        error @ ..0 => Err(Error(error.wrapping_neg() as u16)),
        result => Ok(result as u64),
    }
}

/// A call that carries numbers alone.
pub fn plain(call: Call, first: u64, second: u64) -> Result<u64> {
    ask(call, [first, second], &[], &mut [])
}

/// The bytes of `name`, if a port holds them all.
pub fn whole(name: &str) -> Result<&[u8]> {
    if name.len() > PORT_BYTES {
        return Err(Error::InvalidFilename);
    }
    Ok(name.as_bytes())
}

/// A call whose answer is text of any length. The result is that length, and the
/// second argument says how much has been received.
#[inline(never)]
pub fn text(call: Call, first: u64, sent: &[u8]) -> Result<String> {
    let mut bytes = Vec::new();
    loop {
        let had = bytes.len();
        let room = bytes.spare_capacity_mut();
        let room = unsafe { core::slice::from_raw_parts_mut(room.as_mut_ptr().cast(), room.len()) };
        let length = ask(call, [first, had as u64], sent, room)? as usize;
        let come = length.saturating_sub(had).min(room.len()).min(PORT_BYTES);
        unsafe { bytes.set_len(had + come) };
        if bytes.len() >= length {
            // The host replaces what is not UTF-8.
            return Ok(unsafe { String::from_utf8_unchecked(bytes) });
        }
        if bytes.capacity() < length {
            bytes = Vec::with_capacity(length);
        }
    }
}
