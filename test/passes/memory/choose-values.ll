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
