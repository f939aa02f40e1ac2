; RUN: ptxopt peel-loops %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; A loop that only advances runs its last iteration alone.
; CHECK-LABEL: @nth(
; CHECK:       llvm.umin.i32
; CHECK:       latch:
; CHECK-NOT:   label %loop
; CHECK:       ret void
; VALUES: nth 9 0 -> 0
; VALUES: nth 9 8 -> 8
; VALUES: nth 9 9 -> ffffffff
; VALUES: nth 0 0 -> ffffffff
define ptx_kernel void @nth(ptr %in, ptr %out) {
entry:
  %in.1 = getelementptr i32, ptr %in, i64 1
  %length = load i32, ptr %in
  %wanted = load i32, ptr %in.1
  br label %loop
loop:
  %at = phi i32 [0, %entry], [%next, %latch]
  %left = phi i32 [%wanted, %entry], [%fewer, %latch]
  %ends = icmp eq i32 %at, %length
  br i1 %ends, label %done, label %latch
latch:
  %next = add i32 %at, 1
  %fewer = add i32 %left, -1
  %more = icmp ne i32 %left, 0
  br i1 %more, label %loop, label %done
done:
  %found = phi i32 [-1, %loop], [%at, %latch]
  store i32 %found, ptr %out
  ret void
}

; CHECK-LABEL: @stores(
; CHECK:       br i1 %more, label %loop, label %done
define ptx_kernel void @stores(ptr %in, ptr %out) {
entry:
  %in.1 = getelementptr i32, ptr %in, i64 1
  %length = load i32, ptr %in
  %wanted = load i32, ptr %in.1
  br label %loop
loop:
  %at = phi i32 [0, %entry], [%next, %latch]
  %left = phi i32 [%wanted, %entry], [%fewer, %latch]
  %ends = icmp eq i32 %at, %length
  br i1 %ends, label %done, label %latch
latch:
  store volatile i32 %at, ptr %out
  %next = add i32 %at, 1
  %fewer = add i32 %left, -1
  %more = icmp ne i32 %left, 0
  br i1 %more, label %loop, label %done
done:
  %found = phi i32 [-1, %loop], [%at, %latch]
  store i32 %found, ptr %out
  ret void
}

; The first step differs from the others, and so the loop cannot be counted.
; CHECK-LABEL: @first_step(
; CHECK:       loop.peel:
; CHECK:       {{^}}loop:
; CHECK:       %next = add i32 %at, %stride
; VALUES: first_step 1 3 -> 1 0
; VALUES: first_step 6 3 -> 1 3 0 0 3 0 0
define ptx_kernel void @first_step(ptr %in, ptr %out) {
entry:
  %in.1 = getelementptr i32, ptr %in, i64 1
  %length = load i32, ptr %in
  %stride = load i32, ptr %in.1
  br label %loop
loop:
  %at = phi i32 [0, %entry], [%next, %loop]
  %step = phi i32 [1, %entry], [%stride, %loop]
  %to = getelementptr i32, ptr %out, i32 %at
  store i32 %step, ptr %to
  %next = add i32 %at, %step
  %more = icmp ult i32 %next, %length
  br i1 %more, label %loop, label %done
done:
  ret void
}

; This one can be, and is not copied.
; CHECK-LABEL: @first_value(
; CHECK-NOT:   peel
; CHECK:       ret void
define ptx_kernel void @first_value(ptr %in, ptr %out) {
entry:
  %in.1 = getelementptr i32, ptr %in, i64 1
  %length = load i32, ptr %in
  %stride = load i32, ptr %in.1
  br label %loop
loop:
  %at = phi i32 [0, %entry], [%next, %loop]
  %step = phi i32 [1, %entry], [%stride, %loop]
  %to = getelementptr i32, ptr %out, i32 %at
  store i32 %step, ptr %to
  %next = add i32 %at, 2
  %more = icmp ult i32 %next, %length
  br i1 %more, label %loop, label %done
done:
  ret void
}
