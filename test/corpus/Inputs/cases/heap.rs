extern crate alloc;
unsafe extern "C" {
    fn malloc(size: usize) -> *mut u8;
    fn free(block: *mut u8);
}
struct DeviceHeap;
unsafe impl core::alloc::GlobalAlloc for DeviceHeap {
    unsafe fn alloc(&self, layout: core::alloc::Layout) -> *mut u8 {
        unsafe { malloc(layout.size()) }
    }
    unsafe fn dealloc(&self, block: *mut u8, _: core::alloc::Layout) {
        unsafe { free(block) }
    }
}
#[global_allocator]
static HEAP: DeviceHeap = DeviceHeap;
fn case(a: u64, b: u64) -> u64 {
    let items: alloc::vec::Vec<u64> = (0..b % 20).map(|i| a.rotate_left(i as u32)).collect();
    items
        .iter()
        .fold(alloc::format!("{a}").len() as u64, |sum, item| {
            sum.wrapping_add(*item)
        })
}
