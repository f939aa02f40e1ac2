; An undefined function is reported with its caller.
; RUN: rm -f %t.ptx
; RUN: %fails %ptxld %s --export-symbol k --target-cpu sm_80 -O3 -o %t.ptx 2>&1 | FileCheck %s --implicit-check-not='internal error'
; RUN: test ! -e %t.ptx
; CHECK-DAG: missing_helper
; CHECK-DAG: middle

target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

declare i32 @missing_helper()
define i32 @middle() noinline {
  %v = call i32 @missing_helper()
  ret i32 %v
}
define ptx_kernel void @k(ptr %out) {
  %v = call i32 @middle()
  store i32 %v, ptr %out
  ret void
}
