//! A block's shared memory: a list that only grows, so that reading it takes no
//! lock.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::boxed::Box;
use std::sync::OnceLock;

/// Shows a read before the first write: it is NaN as a float, and far out of
/// bounds as an index. Miri would rather have the bytes uninitialized.
pub const UNWRITTEN: u8 = 0xff;

#[derive(Default)]
pub struct Memory(OnceLock<Box<Variable>>);

struct Variable {
    key: usize,
    bytes: *mut u8,
    layout: Layout,
    rest: Memory,
}

// SAFETY: whoever declares shared memory promises that its threads do not race.
unsafe impl Send for Variable {}
unsafe impl Sync for Variable {}

impl Memory {
    /// The bytes for `key`. A static of no size may have the address of another,
    /// so the layout counts too.
    pub fn find(&self, key: usize, layout: Layout) -> *mut u8 {
        let layout = Layout::from_size_align(layout.size().max(1), layout.align()).unwrap();
        let variable = self.0.get_or_init(|| Box::new(Variable::new(key, layout)));
        if (variable.key, variable.layout) == (key, layout) {
            variable.bytes
        } else {
            variable.rest.find(key, layout)
        }
    }

    /// The key and the layout of the variable that `pointer` points into, and how far.
    pub fn locate(&self, pointer: *const u8) -> Option<(usize, Layout, usize)> {
        let variable = self.0.get()?;
        match pointer.addr().checked_sub(variable.bytes.addr()) {
            Some(offset) if offset < variable.layout.size() => {
                Some((variable.key, variable.layout, offset))
            }
            _ => variable.rest.locate(pointer),
        }
    }
}

impl Variable {
    fn new(key: usize, layout: Layout) -> Self {
        // SAFETY: the size is not zero.
        let bytes = unsafe { alloc(layout) };
        if bytes.is_null() {
            handle_alloc_error(layout);
        }
        if !cfg!(miri) {
            // SAFETY: they were just allocated.
            unsafe { bytes.write_bytes(UNWRITTEN, layout.size()) };
        }
        Self {
            key,
            bytes,
            layout,
            rest: Memory::default(),
        }
    }
}

impl Drop for Variable {
    fn drop(&mut self) {
        // SAFETY: `new` allocated them so.
        unsafe { dealloc(self.bytes, self.layout) }
    }
}
