; A hidden kernel is a root.
; RUN: %ptxld %s --export-symbol k --target-cpu sm_80 -O3 -o %t.ptx
; RUN: %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck %s < %t.ptx
; CHECK-DAG: .entry second(

target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k() {
  ret void
}
define hidden ptx_kernel void @second(ptr %out) {
  store i32 2, ptr %out
  ret void
}
