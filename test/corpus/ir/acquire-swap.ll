; A swap keeps its ordering and scope.
; RUN: %ptxld %s --export-symbol k --target-cpu sm_80 -O3 -o %t.ptx
; RUN: %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck %s < %t.ptx
; CHECK-DAG: {{(acquire|acq_rel|fence\.sc)\.sys}}

target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr %lock, ptr %out) {
  %old = atomicrmw xchg ptr %lock, i32 1 acquire
  store i32 %old, ptr %out
  ret void
}
