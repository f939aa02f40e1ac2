#![no_std]
#![feature(abi_ptx)]

#[unsafe(no_mangle)]
extern "ptx-kernel" fn in_rust(out: &mut usize) {
    *out = ptxforge::thread::thread_idx().x;
}
