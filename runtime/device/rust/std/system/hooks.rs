//! Brings into the link what the linker itself may come to call. It knows these
//! by their names, in `passes/utils/StdNames.h`, and drops the table.

use crate::{alloc, frames, heap, host, panic, thread, tls};

struct Table(#[allow(dead_code)] [*const (); 11]);

unsafe impl Sync for Table {}

#[used(compiler)]
#[unsafe(export_name = "__ptxforge_hooks")]
static HOOKS: Table = Table([
    panic::handle as _,
    alloc::out_of_memory as _,
    frames::allocate as _,
    frames::release as _,
    frames::push as _,
    frames::pop as _,
    heap::malloc as _,
    heap::free as _,
    host::ports as _,
    thread::start as _,
    tls::drop_locals as _,
]);
