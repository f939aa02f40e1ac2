; An alias of a kernel is an entry.
; RUN: %ptxld %s --export-symbol k --target-cpu sm_80 -O3 -o %t.ptx
; RUN: %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck %s < %t.ptx
; CHECK-DAG: .entry k(

target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@k = alias void (ptr), ptr @body
define private ptx_kernel void @body(ptr %out) {
  store i32 1, ptr %out
  ret void
}
