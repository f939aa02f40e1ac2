; RUN: ptxopt narrow-integers,dce %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; A length that goes up and down between two tests has 32 bits.
; CHECK-LABEL: @bounded(
; CHECK:       loop:
; CHECK-NEXT:  phi i32 [ 1, %entry ]
; CHECK-NOT:   sext
; VALUES: bounded 1 1 -> 3 0
; VALUES: bounded 1 0 0 -> 0 0
define ptx_kernel void @bounded(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %length = phi i64 [1, %entry], [%next, %latch]
  %at = phi ptr [%in, %entry], [%rest, %latch]
  %fits = icmp ult i64 %length, 3
  br i1 %fits, label %pop, label %done
pop:
  %less = add i64 %length, -1
  %rest = getelementptr i32, ptr %at, i64 1
  %pushes = load i32, ptr %at
  %branches = icmp ne i32 %pushes, 0
  br i1 %branches, label %push, label %latch
push:
  %more = add i64 %length, 1
  br label %latch
latch:
  %next = phi i64 [%less, %pop], [%more, %push]
  %again = icmp ne i64 %next, 0
  br i1 %again, label %loop, label %done
done:
  %last = phi i64 [%length, %loop], [%next, %latch]
  store i64 %last, ptr %out
  ret void
}

; If it may go below zero, it has a sign.
; CHECK-LABEL: @unbounded(
; CHECK:       sext i32
; VALUES: unbounded 0 0 -> ffffffff ffffffff
define ptx_kernel void @unbounded(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %length = phi i64 [1, %entry], [%next, %latch]
  %at = phi ptr [%in, %entry], [%rest, %latch]
  %fits = icmp ult i64 %length, 3
  br i1 %fits, label %pop, label %done
pop:
  %less = add i64 %length, -1
  %rest = getelementptr i32, ptr %at, i64 1
  %pushes = load i32, ptr %at
  %branches = icmp ne i32 %pushes, 0
  br i1 %branches, label %push, label %latch
push:
  %more = add i64 %length, 1
  br label %latch
latch:
  %next = phi i64 [%less, %pop], [%more, %push]
  %again = icmp ne i32 %pushes, 7
  br i1 %again, label %loop, label %done
done:
  %last = phi i64 [%length, %loop], [%next, %latch]
  store i64 %last, ptr %out
  ret void
}

; Without a test on the way, it may be anything.
; CHECK-LABEL: @untested(
; CHECK:       %length = phi i64
define ptx_kernel void @untested(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %length = phi i64 [1, %entry], [%next, %loop]
  %word = load volatile i32, ptr %in
  %more = zext i32 %word to i64
  %next = add i64 %length, %more
  %again = icmp ne i32 %word, 0
  br i1 %again, label %loop, label %done
done:
  store i64 %next, ptr %out
  ret void
}

; A length that must not reach the size has 32 bits too.
; CHECK-LABEL: @unequal(
; CHECK:       loop:
; CHECK-NEXT:  phi i32 [ 0, %entry ]
; VALUES: unequal 1 2 1 0 -> 1 0
; VALUES: unequal 1 1 1 1 0 -> 3 0
define ptx_kernel void @unequal(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %length = phi i64 [0, %entry], [%next, %latch]
  %at = phi ptr [%in, %entry], [%rest, %latch]
  %rest = getelementptr i32, ptr %at, i64 1
  %step = load i32, ptr %at
  switch i32 %step, label %done [i32 1, label %grow
                                 i32 2, label %shrink]
grow:
  %full = icmp eq i64 %length, 3
  br i1 %full, label %done, label %push
push:
  %more = add i64 %length, 1
  br label %latch
shrink:
  %empty = icmp eq i64 %length, 0
  br i1 %empty, label %done, label %pop
pop:
  %less = add i64 %length, -1
  br label %latch
latch:
  %next = phi i64 [%less, %pop], [%more, %push]
  br label %loop
done:
  store i64 %length, ptr %out
  ret void
}
