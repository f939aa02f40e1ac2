; RUN: ptxopt unflag-countdowns %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
; RUN: ptxopt unflag-countdowns,indvars %s | FileCheck --check-prefix=RIGHT %s
; RUN: ptxopt indvars %s | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @far(
; CHECK:       %lower = add i32
; RIGHT-LABEL: @far(
; RIGHT:       store i32 4,
; RIGHT-LABEL: @to_zero(
; BUG-LABEL:   @far(
; BUG:         store i32 0,
; VALUES: far 0 -> 4
define ptx_kernel void @far(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %x = phi i32 [2000000000, %entry], [%lower, %again]
  %count = phi i32 [0, %entry], [%more, %again]
  %above = icmp sgt i32 %x, -2000000000
  br i1 %above, label %again, label %done
again:
  %lower = add nsw i32 %x, -1000000000
  %more = add i32 %count, 1
  br label %loop
done:
  store i32 %count, ptr %out
  ret void
}

; This bound leaves room for a step.
; CHECK-LABEL: @to_zero(
; CHECK:       %lower = add nsw i32
; VALUES: to_zero 0 -> 2
define ptx_kernel void @to_zero(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %x = phi i32 [2000000000, %entry], [%lower, %again]
  %count = phi i32 [0, %entry], [%more, %again]
  %above = icmp sgt i32 %x, 0
  br i1 %above, label %again, label %done
again:
  %lower = add nsw i32 %x, -1000000000
  %more = add i32 %count, 1
  br label %loop
done:
  store i32 %count, ptr %out
  ret void
}
