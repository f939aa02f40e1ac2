; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck %s < %t.ptx

; A part of a parameter that is copied only to be indexed is read in place, and
; the parameter's layout stays.
; CHECK-LABEL: .entry indexed(
; CHECK:       .param .align 8 .b8 indexed_param_0[24],
; CHECK-NOT:   .local
; CHECK:       ld.param.b32 %r{{[0-9]+}}, [%rd{{[0-9]+}}+8];
; CHECK-NOT:   .local
define ptx_kernel void @indexed([3 x i64] %s, i64 %i, ptr %out) {
  %copy = alloca [4 x i32], align 16
  %low = extractvalue [3 x i64] %s, 1
  %high = extractvalue [3 x i64] %s, 2
  store i64 %low, ptr %copy
  %second = getelementptr i8, ptr %copy, i64 8
  store i64 %high, ptr %second
  %p = getelementptr i32, ptr %copy, i64 %i
  %v = load i32, ptr %p
  store i32 %v, ptr %out
  ret void
}

; A copy whose parts are in another order is no copy.
; CHECK-LABEL: .entry swapped(
; CHECK:       selp
define ptx_kernel void @swapped([2 x i64] %s, i64 %i, ptr %out) {
  %copy = alloca [4 x i32], align 8
  %low = extractvalue [2 x i64] %s, 1
  %high = extractvalue [2 x i64] %s, 0
  store i64 %low, ptr %copy
  %second = getelementptr i8, ptr %copy, i64 8
  store i64 %high, ptr %second
  %p = getelementptr i32, ptr %copy, i64 %i
  %v = load i32, ptr %p
  store i32 %v, ptr %out
  ret void
}

; Nor is one that the kernel changes.
; CHECK-LABEL: .entry written(
; CHECK:       selp
define ptx_kernel void @written([2 x i64] %s, i64 %i, i64 %j, ptr %out) {
  %copy = alloca [2 x i64], align 8
  store [2 x i64] %s, ptr %copy
  %q = getelementptr i32, ptr %copy, i64 %j
  store i32 0, ptr %q
  %p = getelementptr i32, ptr %copy, i64 %i
  %v = load i32, ptr %p
  store i32 %v, ptr %out
  ret void
}
