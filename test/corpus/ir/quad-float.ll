; Arithmetic on f128 with no runtime is refused.
; RUN: rm -f %t.ptx
; RUN: %fails %ptxld %s --target-cpu sm_80 -O3 -o %t.ptx 2>&1 | FileCheck %s --implicit-check-not='internal error'
; RUN: test ! -e %t.ptx
; CHECK-DAG: multiply_quads

target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @multiply_quads(ptr %p, ptr %q) {
  %x = load fp128, ptr %p
  %y = load fp128, ptr %q
  %product = fmul fp128 %x, %y
  store fp128 %product, ptr %p
  ret void
}
