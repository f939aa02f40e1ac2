// rustc falls back to a response file when an argument is too long to pass.
// Its escaping leaves the quotes of these paths alone.

// REQUIRES: rust
// RUN: rm -rf %t && mkdir -p %t && cd %t && mkdir "o'brien's \"größe\" \\"
// RUN: %python -c "print('-Clink-arg=-L' + 'x' * 200000)" > long
// RUN: env RUSTC_BOOTSTRAP=1 rustc %s @long --target nvptx64-nvidia-cuda \
// RUN:   --sysroot "$(ptxcc --target-cpu=sm_90 --print=sysroot)" --crate-type cdylib \
// RUN:   -Ctarget-cpu=sm_90 -Clinker=ptxld -O --out-dir o\'*
// RUN: cat o\'*/*.ptx | FileCheck %s
// CHECK: .visible .entry kernel(

#![no_std]
#![feature(abi_ptx)]

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn kernel() {}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
