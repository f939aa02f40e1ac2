//! A stack that other threads can see.
//!
//! A GPU thread's own stack is private: the same address means other memory in
//! each thread. Scoped threads and channels hand such addresses around, so where
//! those are used, the linker moves variables into the frames that are kept here,
//! in a chain of chunks on the heap.

use crate::alloc;
use core::alloc::Layout;
use core::cell::Cell;
use core::ptr::null_mut;

/// A chunk's frames follow this.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Chunk {
    bytes: usize,
    /// The stack as it was before this chunk.
    below: Stack,
}

#[derive(Clone, Copy)]
struct Stack {
    chunk: *mut Chunk,
    top: *mut u8,
    end: *mut u8,
}

#[thread_local]
static STACK: Cell<Stack> = Cell::new(Stack {
    chunk: null_mut(),
    top: null_mut(),
    end: null_mut(),
});

/// The chunk that was last left, since a loop may soon need it again.
#[thread_local]
static SPARE: Cell<*mut Chunk> = Cell::new(null_mut());

/// Small at first, since a kernel has many threads.
const FIRST_BYTES: usize = 1 << 10;
const MOST_BYTES: usize = 1 << 20;

fn layout(bytes: usize, align: usize) -> Layout {
    unsafe { Layout::from_size_align_unchecked(bytes, align) }
}

/// Memory for a thread's own use; the linker keeps its thread-locals in such.
#[unsafe(export_name = "__ptxforge_allocate")]
#[inline(never)]
pub(crate) extern "C" fn allocate(bytes: usize, align: usize) -> *mut u8 {
    let block = alloc::alloc(layout(bytes, align));
    if block.is_null() {
        alloc::out_of_memory(bytes, align);
    }
    block
}

#[inline(never)]
unsafe fn replace_spare(new: *mut Chunk) {
    if let Some(old) = unsafe { SPARE.replace(new).as_mut() } {
        let layout = layout(old.bytes, align_of::<Chunk>());
        unsafe { alloc::dealloc((&raw mut *old).cast(), layout) };
    }
}

/// Frees the block of thread-locals, and the stack, of a thread that ends.
#[unsafe(export_name = "__ptxforge_release")]
pub(crate) unsafe extern "C" fn release(locals: *mut u8, bytes: usize, align: usize) {
    unsafe {
        replace_spare(null_mut());
        alloc::dealloc(locals, layout(bytes, align));
    }
}

#[cold]
#[inline(never)]
unsafe fn grow(frame: usize) {
    let below = STACK.get();
    let size = |chunk: *mut Chunk| unsafe { chunk.as_ref().map_or(0, |chunk| chunk.bytes) };
    let needed = size_of::<Chunk>() + frame;
    let mut bytes = size(SPARE.get());
    let chunk = if bytes >= needed {
        SPARE.replace(null_mut())
    } else {
        bytes = (size(below.chunk) * 4).clamp(FIRST_BYTES, MOST_BYTES);
        bytes = bytes.max(needed);
        allocate(bytes, align_of::<Chunk>()).cast()
    };
    unsafe {
        chunk.write(Chunk { bytes, below });
        let (top, end) = (chunk.add(1).cast(), chunk.cast::<u8>().add(bytes));
        STACK.set(Stack { chunk, top, end });
    }
}

/// `bytes` is a multiple of 16 and not 0. The frame is aligned to 16.
#[unsafe(export_name = "__ptxforge_push_frame")]
pub(crate) unsafe extern "C" fn push(bytes: usize) -> *mut u8 {
    let stack = STACK.as_ptr();
    unsafe {
        if bytes > (*stack).end.addr() - (*stack).top.addr() {
            grow(bytes);
        }
        let frame = (*stack).top;
        (*stack).top = frame.add(bytes);
        frame
    }
}

#[unsafe(export_name = "__ptxforge_pop_frame")]
pub(crate) unsafe extern "C" fn pop(frame: *mut u8) {
    let stack = STACK.as_ptr();
    unsafe {
        let chunk = (*stack).chunk;
        if frame == chunk.add(1).cast() {
            *stack = (*chunk).below;
            replace_spare(chunk);
        } else {
            (*stack).top = frame;
        }
    }
}
