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

; A longer array is held if the loop reads all of it.
; CHECK-LABEL: @window(
; CHECK-NOT:   alloca
; CHECK-COUNT-6: select i1
; VALUES: window 3 -> 6
; VALUES: window 8 -> 21
define ptx_kernel void @window(ptr %in, ptr %out) {
entry:
  %a = alloca [6 x i32], align 4
  call void @llvm.memset.p0.i64(ptr align 4 %a, i8 0, i64 24, i1 false)
  %count = load i32, ptr %in
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw i32 %i, 1
  %at = urem i32 %i, 6
  %to = getelementptr i32, ptr %a, i32 %at
  store i32 %next, ptr %to
  %sum0 = load i32, ptr %a
  %a1 = getelementptr i32, ptr %a, i64 1
  %x1 = load i32, ptr %a1
  %sum1 = add i32 %sum0, %x1
  %a2 = getelementptr i32, ptr %a, i64 2
  %x2 = load i32, ptr %a2
  %sum2 = add i32 %sum1, %x2
  %a3 = getelementptr i32, ptr %a, i64 3
  %x3 = load i32, ptr %a3
  %sum3 = add i32 %sum2, %x3
  %a4 = getelementptr i32, ptr %a, i64 4
  %x4 = load i32, ptr %a4
  %sum4 = add i32 %sum3, %x4
  %a5 = getelementptr i32, ptr %a, i64 5
  %x5 = load i32, ptr %a5
  %sum5 = add i32 %sum4, %x5
  store i32 %sum5, ptr %out
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @corner(
; CHECK:       alloca
; CHECK-NOT:   select
define ptx_kernel void @corner(ptr %in, ptr %out) {
entry:
  %a = alloca [6 x i32], align 4
  call void @llvm.memset.p0.i64(ptr align 4 %a, i8 0, i64 24, i1 false)
  %count = load i32, ptr %in
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw i32 %i, 1
  %at = urem i32 %i, 6
  %to = getelementptr i32, ptr %a, i32 %at
  store i32 %next, ptr %to
  %sum0 = load i32, ptr %a
  %a1 = getelementptr i32, ptr %a, i64 1
  %x1 = load i32, ptr %a1
  %sum1 = add i32 %sum0, %x1
  store i32 %sum1, ptr %out
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
