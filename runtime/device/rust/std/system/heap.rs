//! A program's `malloc` and `free`.
//!
//! The driver's are made for thousands of threads at once, and take one thread
//! up to a hundred microseconds. What they have handed out would also outlive a
//! failed test. So ptxrun gives a program one piece of memory, and this divides it.
//!
//! Blocks lie end to end, and a freed one joins its free neighbours. That takes a
//! lock, and so several trips to memory. Each thread therefore keeps some small
//! blocks at hand, which it takes and returns in batches.

use crate::futex::Patience;
use crate::{gpu, thread};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicBool, Ordering::*};

#[repr(C, align(16))]
struct Block {
    /// The size of the block before this one, or 0.
    before: usize,
    /// With the header, and with `FREE` if it is in a bin.
    bytes: usize,
    // The user's bytes start here.
    next: *mut Block,
    previous: *mut Block,
}

const HEADER: usize = 16;
const FREE: usize = 1;

/// Free blocks, in a list for each power of two.
struct Bins {
    first: [*mut Block; usize::BITS as usize],
    filled: usize,
}

static mut BINS: Bins = Bins {
    first: [null_mut(); _],
    filled: 0,
};

impl Bins {
    #[inline(never)]
    fn lock() -> Locked {
        let mut patience = Patience::new();
        while LOCKED.swap(true, Acquire) {
            patience.wait();
        }
        Locked(&raw mut BINS)
    }

    #[inline(never)]
    unsafe fn insert(&mut self, block: *mut Block, bytes: usize) {
        let bin = bin_of(bytes);
        unsafe {
            let next = core::mem::replace(&mut self.first[bin], block);
            ((*block).bytes, (*block).next, (*block).previous) = (bytes | FREE, next, null_mut());
            (*block.byte_add(bytes)).before = bytes;
            if !next.is_null() {
                (*next).previous = block;
            }
        }
        self.filled |= 1 << bin;
    }

    /// Returns the block's size.
    #[inline(never)]
    unsafe fn remove(&mut self, block: *mut Block) -> usize {
        unsafe {
            let (bytes, next, previous) = ((*block).bytes - FREE, (*block).next, (*block).previous);
            if !next.is_null() {
                (*next).previous = previous;
            }
            if previous.is_null() {
                self.first[bin_of(bytes)] = next;
                self.filled ^= usize::from(next.is_null()) << bin_of(bytes);
            } else {
                (*previous).next = next;
            }
            bytes
        }
    }

    /// The rest of a list is searched only when nothing larger is left.
    unsafe fn find(&self, bytes: usize) -> *mut Block {
        let bin = bin_of(bytes);
        let larger = self.filled & (!1 << bin);
        let mut block = self.first[bin];
        while block.is_null() || unsafe { (*block).bytes } < bytes {
            if larger != 0 {
                return self.first[larger.trailing_zeros() as usize];
            }
            if block.is_null() {
                break;
            }
            block = unsafe { (*block).next };
        }
        block
    }

    #[inline(never)]
    unsafe fn take(&mut self, bytes: usize) -> *mut Block {
        unsafe {
            let block = self.find(bytes);
            if block.is_null() {
                return block;
            }
            let whole = self.remove(block);
            (*block).bytes = whole;
            if whole - bytes >= size_of::<Block>() {
                let rest = block.byte_add(bytes);
                ((*block).bytes, (*rest).before) = (bytes, bytes);
                self.insert(rest, whole - bytes);
            }
            block
        }
    }

    #[inline(never)]
    unsafe fn give(&mut self, mut block: *mut Block) {
        unsafe {
            let mut bytes = (*block).bytes;
            let (before, after) = (block.byte_sub((*block).before), block.byte_add(bytes));
            if (*after).bytes & FREE != 0 {
                bytes += self.remove(after);
            }
            if (*before).bytes & FREE != 0 {
                bytes += self.remove(before);
                block = before;
            }
            self.insert(block, bytes);
        }
    }
}

fn bin_of(bytes: usize) -> usize {
    (bytes | 1).ilog2() as usize
}

static LOCKED: AtomicBool = AtomicBool::new(false);

struct Locked(*mut Bins);

impl Locked {
    fn bins(&mut self) -> &mut Bins {
        unsafe { &mut *self.0 }
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        LOCKED.store(false, Release);
    }
}

/// Blocks of one size that a thread keeps at hand. To the bins they are in use.
struct Shelf {
    first: *mut Block,
    count: usize,
}

const SHELF_SIZES: usize = 32;
const BATCH: usize = 8;

static mut SHELVES: [[Shelf; SHELF_SIZES]; thread::MAX_THREADS + 1] =
    unsafe { core::mem::zeroed() };

impl Shelf {
    /// This thread's, which no other touches.
    unsafe fn all() -> &'static mut [Shelf; SHELF_SIZES] {
        let all = (&raw mut SHELVES).cast::<[Shelf; SHELF_SIZES]>();
        unsafe { &mut *all.add(gpu::block() as usize) }
    }

    unsafe fn of(bytes: usize) -> Option<&'static mut Shelf> {
        unsafe { Self::all().get_mut((bytes - size_of::<Block>()) / HEADER) }
    }

    unsafe fn push(&mut self, block: *mut Block) {
        unsafe { (*block).next = self.first };
        (self.first, self.count) = (block, self.count + 1);
    }

    unsafe fn pop(&mut self) -> *mut Block {
        let block = self.first;
        (self.first, self.count) = (unsafe { (*block).next }, self.count - 1);
        block
    }

    #[inline(never)]
    unsafe fn leave(&mut self, count: usize, bins: &mut Bins) {
        while self.count > count {
            unsafe { bins.give(self.pop()) };
        }
    }
}

/// Later runs of the same module find the heap as the last one left it.
pub(crate) unsafe fn set_up(memory: *mut u8, bytes: usize) {
    static IS_SET_UP: AtomicBool = AtomicBool::new(false);
    // A header at the end stands for a block that is never free.
    let bytes = bytes.saturating_sub(HEADER) / HEADER * HEADER;
    if IS_SET_UP.swap(true, Relaxed) || bytes < size_of::<Block>() {
        return;
    }
    let block = memory.cast::<Block>();
    unsafe {
        ((*block).before, (*block.byte_add(bytes)).bytes) = (0, 0);
        Bins::lock().bins().insert(block, bytes);
    }
}

#[inline(never)]
unsafe fn take_from_bins(bytes: usize) -> *mut Block {
    let mut locked = Bins::lock();
    let bins = locked.bins();
    unsafe {
        let block = bins.take(bytes);
        if block.is_null() {
            for shelf in Shelf::all() {
                shelf.leave(0, bins);
            }
            return bins.take(bytes);
        }
        while let Some(shelf) = Shelf::of(bytes)
            && shelf.count < BATCH
            && let more = bins.take(bytes)
            && !more.is_null()
        {
            shelf.push(more);
        }
        block
    }
}

/// The linker puts this in the place of the driver's `malloc`. A module with a
/// `main` may also have kernels, which go on to the driver's.
#[unsafe(export_name = "__ptxforge_malloc")]
#[inline(never)]
pub(crate) unsafe extern "C" fn malloc(size: usize) -> *mut u8 {
    if !thread::in_program() {
        return unsafe { core::arch::nvptx::malloc(size).cast() };
    }
    let bytes = size.clamp(1, isize::MAX as usize).next_multiple_of(HEADER) + HEADER;
    unsafe {
        let block = match Shelf::of(bytes) {
            Some(shelf) if shelf.count > 0 => shelf.pop(),
            _ => take_from_bins(bytes),
        };
        if block.is_null() {
            return null_mut();
        }
        block.byte_add(HEADER).cast()
    }
}

#[unsafe(export_name = "__ptxforge_free")]
#[inline(never)]
pub(crate) unsafe extern "C" fn free(memory: *mut u8) {
    unsafe {
        if !thread::in_program() {
            return core::arch::nvptx::free(memory.cast());
        }
        if memory.is_null() {
            return;
        }
        let block = memory.sub(HEADER).cast::<Block>();
        let Some(shelf) = Shelf::of((*block).bytes) else {
            return Bins::lock().bins().give(block);
        };
        shelf.push(block);
        if shelf.count > 3 * BATCH {
            shelf.leave(BATCH, Bins::lock().bins());
        }
    }
}
