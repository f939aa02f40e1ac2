; RUN: ptxopt orient-back-edges %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; Two latches that each end the loop come to share one branch.
; CHECK-LABEL: @search(
; CHECK:       %i = phi i32 [ 0, %entry ], [ %{{.*}}, %latch.guard ]{{$}}
; CHECK:       latch.guard:
; CHECK:       br i1 %{{.*}}, label %loop, label
; VALUES: search 2 3 b -> 9
; VALUES: search 2 3 4 0 -> 4
define ptx_kernel void @search(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %odd], [%next, %even]
  %at = getelementptr i32, ptr %in, i32 %i
  %v = load i32, ptr %at
  %next = add i32 %i, 1
  %is.odd = trunc i32 %v to i1
  br i1 %is.odd, label %odd, label %even
odd:
  %third = udiv i32 99, %v
  %found = icmp ult i32 %third, 10
  br i1 %found, label %hit, label %loop
even:
  %more = icmp ne i32 %v, 0
  br i1 %more, label %loop, label %miss
hit:
  store volatile i32 %third, ptr %out
  ret void
miss:
  store i32 %next, ptr %out
  ret void
}

; Not if the loop says where its threads meet.
; CHECK-LABEL: @together(
; CHECK-NOT:   guard
define ptx_kernel void @together(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %odd], [%next, %even]
  %at = getelementptr i32, ptr %in, i32 %i
  %v = load i32, ptr %at
  %next = add i32 %i, 1
  call void @llvm.nvvm.bar.warp.sync(i32 1)
  %is.odd = trunc i32 %v to i1
  br i1 %is.odd, label %odd, label %even
odd:
  %third = udiv i32 99, %v
  %found = icmp ult i32 %third, 10
  br i1 %found, label %hit, label %loop
even:
  %more = icmp ne i32 %v, 0
  br i1 %more, label %loop, label %miss
hit:
  store volatile i32 %third, ptr %out
  ret void
miss:
  store i32 %next, ptr %out
  ret void
}
