//! The instructions that the system needs. None is inline PTX, so that linked IR
//! can also run on a CPU.

unsafe extern "C" {
    #[link_name = "llvm.nvvm.read.ptx.sreg.ctaid.x"]
    pub safe fn block() -> u32;
    #[link_name = "llvm.nvvm.read.ptx.sreg.nctaid.x"]
    pub safe fn blocks() -> u32;
    #[link_name = "llvm.nvvm.read.ptx.sreg.tid.x"]
    pub safe fn thread() -> u32;
    #[link_name = "llvm.nvvm.read.ptx.sreg.ctaid.y"]
    safe fn block_y() -> u32;
    #[link_name = "llvm.nvvm.read.ptx.sreg.ctaid.z"]
    safe fn block_z() -> u32;
    #[link_name = "llvm.nvvm.read.ptx.sreg.tid.y"]
    safe fn thread_y() -> u32;
    #[link_name = "llvm.nvvm.read.ptx.sreg.tid.z"]
    safe fn thread_z() -> u32;
    #[link_name = "llvm.nvvm.read.ptx.sreg.globaltimer"]
    pub safe fn nanoseconds() -> u64;
    /// Also lets the other threads of the warp run.
    #[link_name = "llvm.nvvm.nanosleep"]
    pub safe fn nap(nanoseconds: u32);
    /// The one operation here that the host takes part in: ptxcc gives this
    /// crate's atomics the scope of the device.
    #[link_name = "llvm.nvvm.membar.sys"]
    pub safe fn fence_with_host();
    #[link_name = "llvm.nvvm.exit"]
    pub safe fn end_thread() -> !;
}

pub fn block_index() -> [u32; 3] {
    [block(), block_y(), block_z()]
}

pub fn thread_index() -> [u32; 3] {
    [thread(), thread_y(), thread_z()]
}

pub fn trap() -> ! {
    unsafe { core::arch::nvptx::trap() }
}

/// Has the driver print `message`, and fails the launch. It needs no host library.
#[cold]
pub fn fail(message: &core::ffi::CStr) -> ! {
    unsafe extern "C" {
        fn __assertfail(text: *const u8, file: *const u8, line: u32, within: *const u8, one: usize);
    }
    let (file, within) = (c"ptxforge".as_ptr(), c"std".as_ptr());
    unsafe { __assertfail(message.as_ptr().cast(), file.cast(), 0, within.cast(), 1) };
    trap()
}
