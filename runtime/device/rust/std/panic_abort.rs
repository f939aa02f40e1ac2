//! What `std` calls once it has printed a panic. Nothing can unwind on a GPU, so
//! the program ends, and the host is told the message.

#![no_std]
#![panic_runtime]
#![feature(panic_runtime, rustc_attrs, std_internals)]
#![allow(internal_features, clippy::missing_safety_doc)]

extern crate alloc;

use alloc::string::String;
use core::panic::PanicPayload;

#[rustc_std_internal_symbol]
pub unsafe fn __rust_start_panic(payload: &mut dyn PanicPayload) -> u32 {
    let payload = payload.get();
    moto_rt::process::panicked(match payload.downcast_ref::<&str>() {
        Some(text) => text,
        None => payload.downcast_ref::<String>().map_or("", String::as_str),
    })
}
