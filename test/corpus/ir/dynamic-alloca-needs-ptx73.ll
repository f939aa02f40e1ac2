; A dynamic alloca raises the PTX version.
; RUN: %ptxld %s --export-symbol k --target-cpu sm_80 -O3 -o %t.ptx
; RUN: %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck %s < %t.ptx
; CHECK-DAG: .version 7.3

target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr %out, i64 %n) {
  %buffer = alloca i32, i64 %n
  store volatile i32 1, ptr %buffer
  %v = load volatile i32, ptr %buffer
  store i32 %v, ptr %out
  ret void
}
