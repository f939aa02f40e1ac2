; A pointer in a packed static raises the PTX version.
; RUN: %ptxld %s --export-symbol k --target-cpu sm_80 -O3 -o %t.ptx
; RUN: %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck %s < %t.ptx
; CHECK-DAG: .version 7.1

target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@value = global i64 9
@entry = global <{ i8, ptr }> <{ i8 1, ptr @value }>
define ptx_kernel void @k(ptr %out) {
  store ptr @entry, ptr %out
  ret void
}
