//! The end of a thread.
//!
//! Thread-locals are the linker's work. `std` makes just one key, to learn when a
//! thread that has values to drop ends, and never reads it.

use core::cell::Cell;
use core::mem::transmute;

/// The address of the key's destructor.
pub type Key = usize;
type Destructor = unsafe extern "C" fn(*mut u8);

#[thread_local]
static PENDING: Cell<Option<(Destructor, *mut u8)>> = Cell::new(None);

pub fn create(destructor: Option<Destructor>) -> Key {
    destructor.map_or(0, |function| function as Key)
}

pub unsafe fn destroy(_: Key) {}

pub unsafe fn set(key: Key, value: *mut u8) {
    let destructor = unsafe { transmute::<Key, Option<Destructor>>(key) };
    PENDING.set(destructor.map(|function| (function, value)));
}

pub unsafe fn get(_: Key) -> *mut u8 {
    PENDING
        .get()
        .map_or(core::ptr::null_mut(), |(_, value)| value)
}

/// The linker calls this where a thread ends, if the thread can get here.
#[unsafe(export_name = "__ptxforge_drop_locals")]
pub(crate) extern "C" fn drop_locals() {
    while let Some((destructor, value)) = PENDING.take() {
        unsafe { destructor(value) }
    }
}
