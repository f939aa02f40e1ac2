use core::alloc::{GlobalAlloc, Layout};

// The driver has these, and so has the host's C library.
unsafe extern "C" {
    fn malloc(size: usize) -> *mut core::ffi::c_void;
    fn free(block: *mut core::ffi::c_void);
}

/// The driver's device heap, whose size the host sets (8 MiB by default). On
/// the CPU it is the C library's.
///
/// ```
/// #[global_allocator]
/// static HEAP: ptxforge::Heap = ptxforge::Heap;
/// # assert_eq!(*Box::new(7), 7);
/// ```
pub struct Heap;

const MALLOC_ALIGNMENT: usize = 16;

// A block that needs more alignment than `malloc` gives starts further in, and
// has the pointer to free just before it.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe {
            if layout.align() <= MALLOC_ALIGNMENT {
                return malloc(layout.size()).cast();
            }
            let whole = malloc(layout.size() + layout.align()).cast::<u8>();
            if whole.is_null() {
                return whole;
            }
            let block = whole.add(layout.align() - whole.addr() % layout.align());
            block.cast::<*mut u8>().sub(1).write(whole);
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe {
            if layout.align() <= MALLOC_ALIGNMENT {
                free(block.cast())
            } else {
                free(block.cast::<*mut u8>().sub(1).read().cast())
            }
        }
    }
}
