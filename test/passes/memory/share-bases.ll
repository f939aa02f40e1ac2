; RUN: ptxopt share-bases,dce %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; Two addresses are a constant from the first, and one a variable.
; CHECK-LABEL: @neighbours(
; CHECK:       [[B:%.*]] = getelementptr i8, ptr %p.a, i64 4
; CHECK-NEXT:  %b = load i32, ptr [[B]]
; CHECK:       [[C:%.*]] = getelementptr i8, ptr %p.a, i64 -4
; CHECK-NEXT:  %c = load i32, ptr [[C]]
; CHECK:       %d = load i32, ptr %p.d
; VALUES: neighbours 3 0 10 20 40 0 80 -> f0
define ptx_kernel void @neighbours(ptr %in, ptr %out) {
  %i = load i64, ptr %in
  %p.a = getelementptr i32, ptr %in, i64 %i
  %a = load i32, ptr %p.a
  %after = add i64 %i, 1
  %p.b = getelementptr i32, ptr %in, i64 %after
  %b = load i32, ptr %p.b
  %before = add i64 %i, -1
  %p.c = getelementptr i32, ptr %in, i64 %before
  %c = load i32, ptr %p.c
  %twice = shl i64 %i, 1
  %p.d = getelementptr i32, ptr %in, i64 %twice
  %d = load i32, ptr %p.d
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  store i32 %sum, ptr %out
  ret void
}

; An index of 32 bits may wrap, and an address on one way is not there on another.
; CHECK-LABEL: @left_alone(
; CHECK-NOT:   getelementptr i8
; VALUES: left_alone 1 10 20 -> 20
define ptx_kernel void @left_alone(ptr %in, ptr %out) {
entry:
  %short = load i32, ptr %in
  %i = zext i32 %short to i64
  %first = icmp eq i32 %short, 1
  br i1 %first, label %one, label %other
one:
  %p.a = getelementptr i32, ptr %in, i64 %i
  %a = load volatile i32, ptr %p.a
  %sum = add i32 %short, 1
  %wrapped = zext i32 %sum to i64
  %p.b = getelementptr i32, ptr %in, i64 %wrapped
  %b = load i32, ptr %p.b
  store i32 %b, ptr %out
  ret void
other:
  %after = add i64 %i, 1
  %p.c = getelementptr i32, ptr %in, i64 %after
  %c = load volatile i32, ptr %p.c
  %twice = shl i64 %i, 1
  %p.d = getelementptr i32, ptr %in, i64 %twice
  %d = load volatile i32, ptr %p.d
  ret void
}
