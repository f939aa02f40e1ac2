; A cycle of initializers is refused.
; RUN: rm -f %t.ptx
; RUN: %fails %ptxld %s --export-symbol k --target-cpu sm_80 -O3 -o %t.ptx 2>&1 | FileCheck %s --implicit-check-not='internal error'
; RUN: test ! -e %t.ptx
; CHECK-DAG: static initializer forms a cycle involving
; CHECK-DAG: ring_a
; CHECK-DAG: ring_b

target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@ring_a = global ptr @ring_b
@ring_b = global { i64, ptr } { i64 0, ptr getelementptr (i8, ptr @ring_a, i64 4) }
define ptx_kernel void @k(ptr %out) {
  store ptr @ring_a, ptr %out
  ret void
}
