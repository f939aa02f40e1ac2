; RUN: ptxopt orient-back-edges %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; The latch goes round when its condition holds. Another exit stays as it is.
; CHECK-LABEL: @search(
; CHECK:       br i1 %found, label %done, label %latch
; CHECK:       [[MORE:%.*]] = icmp ne i32 %next, 4
; CHECK:       br i1 [[MORE]], label %loop, label %done
; VALUES: search 2 3 0 -> 2
; VALUES: search 2 3 4 5 -> 3
define ptx_kernel void @search(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %at = getelementptr i32, ptr %in, i32 %i
  %v = load i32, ptr %at
  %found = icmp eq i32 %v, 0
  br i1 %found, label %done, label %latch
latch:
  %next = add i32 %i, 1
  %last = icmp eq i32 %next, 4
  br i1 %last, label %done, label %loop
done:
  store i32 %i, ptr %out
  ret void
}
