//! What ptxcc links when a program names no panic handler or no allocator.
#![no_std]

extern crate alloc;

ptxforge::panic_handler!(report);

#[global_allocator]
static HEAP: ptxforge::Heap = ptxforge::Heap;
