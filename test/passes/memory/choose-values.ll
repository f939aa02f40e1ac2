; RUN: ptxopt choose-values %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; Each link of the chain chooses among values.
; CHECK-LABEL: @least(
; CHECK:       [[FIRST:%.*]] = select i1 %less1, i32 %v1, i32 %v0
; CHECK:       [[SECOND:%.*]] = select i1 %less2, i32 %v2, i32 [[FIRST]]
; CHECK-NEXT:  store i32 [[SECOND]]
; VALUES: least 1 2 3 -> 1
; VALUES: least 5 2 3 -> 2
; VALUES: least 5 4 3 -> 3
define ptx_kernel void @least(ptr %in, ptr %out) {
  %p1 = getelementptr i32, ptr %in, i64 1
  %p2 = getelementptr i32, ptr %in, i64 2
  %v0 = load i32, ptr %in
  %v1 = load i32, ptr %p1
  %less1 = icmp ult i32 %v1, %v0
  %best1 = select i1 %less1, ptr %p1, ptr %in
  %least1 = load i32, ptr %best1
  %v2 = load i32, ptr %p2
  %less2 = icmp ult i32 %v2, %least1
  %best2 = select i1 %less2, ptr %p2, ptr %best1
  %least2 = load i32, ptr %best2
  store i32 %least2, ptr %out
  ret void
}

; Not if an element may have changed.
; CHECK-LABEL: @written(
; CHECK:       %least2 = load i32, ptr %best2
; VALUES: written 5 2 3 -> 9
define ptx_kernel void @written(ptr %in, ptr %out) {
  %p1 = getelementptr i32, ptr %in, i64 1
  %p2 = getelementptr i32, ptr %in, i64 2
  %v0 = load i32, ptr %in
  %v1 = load i32, ptr %p1
  %less1 = icmp ult i32 %v1, %v0
  %best1 = select i1 %less1, ptr %p1, ptr %in
  %least1 = load i32, ptr %best1
  %v2 = load i32, ptr %p2
  %less2 = icmp ult i32 %v2, %least1
  %best2 = select i1 %less2, ptr %p2, ptr %best1
  store i32 9, ptr %p1
  %least2 = load i32, ptr %best2
  store i32 %least2, ptr %out
  ret void
}

; Nor from two buffers that take turns, where each round reads what the last
; has written.
; CHECK-LABEL: @turns(
; CHECK:       %old = load i32, ptr %from
; VALUES: turns 5 -> a
define ptx_kernel void @turns(ptr noalias %in, ptr noalias %out) {
entry:
  %rounds = load i32, ptr %in
  %zero = load i32, ptr %out
  br label %loop
loop:
  %i = phi i32 [%zero, %entry], [%next, %loop]
  %odd = trunc i32 %i to i1
  %from = select i1 %odd, ptr %out, ptr %in
  %to = select i1 %odd, ptr %in, ptr %out
  %old = load i32, ptr %from
  %new = add i32 %old, 1
  store i32 %new, ptr %to
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %rounds
  br i1 %again, label %loop, label %done
done:
  ret void
}
