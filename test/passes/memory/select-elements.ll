; RUN: ptxopt select-elements,sroa %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; Four elements are held in registers, for a store and a load by index.
; CHECK-LABEL: @four(
; CHECK-NOT:   alloca
; CHECK-COUNT-7: select i1
; CHECK:       ret void
; VALUES: four 2 2 a b c d -> 63
; VALUES: four 0 3 a b c d -> d
; VALUES: four 3 0 a b c d -> a
define ptx_kernel void @four(ptr %in, ptr %out) {
  %a = alloca [4 x i32], align 4
  %values = getelementptr i32, ptr %in, i64 2
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %a, ptr align 4 %values, i64 16, i1 false)
  %i = load i32, ptr %in
  %in.1 = getelementptr i32, ptr %in, i64 1
  %j = load i32, ptr %in.1
  %to = getelementptr i32, ptr %a, i32 %i
  store i32 99, ptr %to
  %from = getelementptr i32, ptr %a, i32 %j
  %read = load i32, ptr %from
  store i32 %read, ptr %out
  ret void
}

; Sixteen are too many.
; CHECK-LABEL: @sixteen(
; CHECK:       alloca
; CHECK-NOT:   select
define ptx_kernel void @sixteen(ptr %in, ptr %out) {
  %a = alloca [16 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %a, ptr align 4 %in, i64 64, i1 false)
  %i = load i32, ptr %in
  %from = getelementptr i32, ptr %a, i32 %i
  %read = load i32, ptr %from
  store i32 %read, ptr %out
  ret void
}

; An access that is not aligned may be to parts of two elements.
; CHECK-LABEL: @between(
; CHECK:       alloca
; CHECK-NOT:   select
; VALUES: between 33221101 77665544 -> 44332211
define ptx_kernel void @between(ptr %in, ptr %out) {
  %a = alloca [2 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %a, ptr align 4 %in, i64 8, i1 false)
  %i = load i8, ptr %in
  %from = getelementptr i8, ptr %a, i8 %i
  %read = load i32, ptr %from, align 1
  store i32 %read, ptr %out
  ret void
}
