//! The panic handler of the code that calls the host.
//!
//! `std`'s own is more than half of a small program, for the sake of hooks,
//! backtraces and unwinding. It is linked only if the program sets a hook.

use crate::futex::Patience;
use crate::{FD_STDERR, fs, gpu, process, thread};
use collections::string::String;
use core::cell::Cell;
use core::fmt::Write;
use core::panic::PanicInfo;
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};

type Handler = unsafe fn(&PanicInfo) -> !;

static STD_HANDLER: AtomicPtr<()> = AtomicPtr::new(core::ptr::null_mut());

/// ptxcc has `std::panic::set_hook` call this.
#[unsafe(export_name = "__ptxforge_use_std_panic")]
extern "C" fn use_std_handler() {
    unsafe extern "Rust" {
        /// As ptxcc has renamed it.
        fn __ptxforge_std_panic(info: &PanicInfo) -> !;
    }
    STD_HANDLER.store(__ptxforge_std_panic as Handler as *mut (), Relaxed);
}

#[thread_local]
static LAST_ACT: Cell<Option<&dyn Fn()>> = Cell::new(None);

/// Has a panic of this thread call `act`, and end no other. Its locks then stay
/// held, so this is only for the crate `test`.
#[unsafe(export_name = "__ptxforge_contain_panic")]
fn contain(act: &'static dyn Fn()) {
    LAST_ACT.set(Some(act));
}

#[unsafe(export_name = "__ptxforge_panic")]
pub(crate) fn handle(info: &PanicInfo) -> ! {
    static SOME_THREAD_PANICS: AtomicBool = AtomicBool::new(false);
    #[thread_local]
    static THIS_THREAD_PANICS: Cell<bool> = Cell::new(false);

    let handler = STD_HANDLER.load(Relaxed);
    if !handler.is_null() {
        unsafe { core::mem::transmute::<*mut (), Handler>(handler)(info) }
    }
    if THIS_THREAD_PANICS.replace(true) {
        print("thread panicked while processing panic. aborting.\n");
        process::abort();
    }
    // The first thread ends them all, so it alone speaks.
    if LAST_ACT.get().is_none() && SOME_THREAD_PANICS.swap(true, Relaxed) {
        let mut patience = Patience::new();
        loop {
            patience.wait();
        }
    }

    let mut text = String::new();
    let _ = if thread::in_program() {
        write!(text, "\nthread '{}'", thread::name())
    } else {
        let ([x, y, z], [bx, by, bz]) = (gpu::thread_index(), gpu::block_index());
        write!(text, "\nthread ({x}, {y}, {z}) of block ({bx}, {by}, {bz})")
    };
    if let Some(place) = info.location() {
        let _ = writeln!(text, " panicked at {place}:");
    }
    let start = text.len();
    let _ = writeln!(text, "{}", info.message());
    print(&text);
    if let Some(act) = LAST_ACT.get() {
        act();
        gpu::end_thread();
    }
    process::panicked(text.get(start..text.len() - 1).unwrap_or(""))
}

#[inline(never)]
fn print(text: &str) {
    let mut rest = text.as_bytes();
    while let Ok(count @ 1..) = fs::write(FD_STDERR, rest) {
        rest = rest.get(count..).unwrap_or(&[]);
    }
}
