// rustc's jump threading copies a barrier into both arms of a branch. The linker
// warns, and the cure that it names works. Rust 1.99 runs the pass for a GPU only
// when asked to.
//
// REQUIRES: rust
// DEFINE: %{rustc} = env RUSTC_BOOTSTRAP=1 rustc %s --edition=2024 --crate-type=cdylib -O \
// DEFINE:   --target=nvptx64-nvidia-cuda -Ctarget-cpu=sm_90 -Clinker=ptxld -Wlinker-messages \
// DEFINE:   --sysroot="$(ptxcc --print=sysroot --target-cpu=sm_90)" -o %t.ptx
// RUN: %{rustc} -Zmir-enable-passes=+JumpThreading 2>&1 | FileCheck %s
// CHECK: warning: {{.*}}both arms of a thread-dependent branch hold the same barrier
// CHECK: in kernel staged
// CHECK: -Zmir-enable-passes=-JumpThreading
//
// RUN: %{rustc} -Zmir-enable-passes=-JumpThreading 2>&1 | count 0
// RUN: grep -c bar.sync %t.ptx | grep -x 1

#![no_std]
#![feature(abi_ptx, stdarch_nvptx)]
use core::arch::nvptx::{_syncthreads, _thread_idx_x, trap};

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { trap() }
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn staged(data: *mut u32, n: usize) {
    unsafe {
        let i = _thread_idx_x() as usize;
        let live = i < n;
        if live {
            *data.add(i) += 1;
        }
        _syncthreads();
        if live {
            *data.add(n + i) = *data.add(n - 1 - i);
        }
    }
}
