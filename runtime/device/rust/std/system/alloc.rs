//! The driver's device heap, as `no_std` code uses it, so that a kernel of either
//! kind can free what the other has allocated. A program's calls go to `heap.rs`.

#[path = "../../ptxforge/src/heap.rs"]
mod heap;

use crate::{Result, process, protocol::Ending};
use core::alloc::{GlobalAlloc, Layout};
use heap::Heap;

#[inline(never)]
pub fn alloc(layout: Layout) -> *mut u8 {
    unsafe { Heap.alloc(layout) }
}

pub fn alloc_zeroed(layout: Layout) -> *mut u8 {
    unsafe { Heap.alloc_zeroed(layout) }
}

#[inline(never)]
pub unsafe fn dealloc(block: *mut u8, layout: Layout) {
    unsafe { Heap.dealloc(block, layout) }
}

#[inline(never)]
pub unsafe fn realloc(block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
    unsafe { Heap.realloc(block, layout, bytes) }
}

/// The linker puts this in the place of the handler of failed allocations.
#[unsafe(export_name = "__ptxforge_out_of_memory")]
#[cold]
pub(crate) fn out_of_memory(bytes: usize, _align: usize) -> ! {
    process::end(Ending::OutOfMemory, bytes as u64, "")
}

/// Of a child process, which cannot be.
pub fn release_handle(_: u64) -> Result<()> {
    Ok(())
}
