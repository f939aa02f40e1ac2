; RUN: ptxopt thread-iterators %s | FileCheck %s
; RUN: %ptxld -O3 %s --target-cpu=sm_90 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; An iterator whose item is assumed to be there has not ended.
; CHECK-LABEL: @assumed(
; CHECK:       unreachable
; CHECK-NOT:   [ null,
; CHECK:       ret void
; VALUES: assumed 3 4 5 -> c
define ptx_kernel void @assumed(ptr %in, ptr %out) {
entry:
  %count = load i32, ptr %in
  %end = getelementptr i32, ptr %in, i32 %count
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %use]
  %at = phi ptr [%in, %entry], [%rest, %use]
  %sum = phi i32 [0, %entry], [%new, %use]
  %ended = icmp eq ptr %at, %end
  br i1 %ended, label %use, label %step
step:
  %after = getelementptr i32, ptr %at, i64 1
  br label %use
use:
  %rest = phi ptr [%at, %loop], [%after, %step]
  %item = phi ptr [null, %loop], [%at, %step]
  call void @llvm.assume(i1 true) ["nonnull"(ptr %item)]
  %x = load i32, ptr %item
  %new = add i32 %sum, %x
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %new, ptr %out
  ret void
}

; Not so if the thread may end before the assumption.
; CHECK-LABEL: @exits_first(
; CHECK-NOT:   unreachable
; CHECK:       phi ptr [ null,
; VALUES: exits_first 0 -> 0
define ptx_kernel void @exits_first(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %left = load volatile i32, ptr %in
  %ended = icmp eq i32 %left, 0
  br i1 %ended, label %use, label %step
step:
  br label %use
use:
  %item = phi ptr [null, %loop], [%out, %step]
  call void @exit_if(i1 %ended)
  call void @llvm.assume(i1 true) ["nonnull"(ptr %item)]
  store i32 1, ptr %item
  br label %loop
}

define internal void @exit_if(i1 %ended) {
  br i1 %ended, label %leave, label %stay
leave:
  call void @llvm.nvvm.exit()
  unreachable
stay:
  ret void
}

; The same, said by a comparison that is not the pointer's first use.
; CHECK-LABEL: @compared(
; CHECK-NOT:   [ null,
; CHECK:       ret void
define ptx_kernel void @compared(ptr %p, i1 %ended, ptr %out) {
entry:
  br i1 %ended, label %use, label %step
step:
  %after = load volatile ptr, ptr %p
  br label %use
use:
  %item = phi ptr [null, %entry], [%after, %step]
  %bits = ptrtoint ptr %item to i64
  %there = icmp ne ptr %item, null
  call void @llvm.assume(i1 %there)
  store i64 %bits, ptr %out
  br label %done
done:
  ret void
}
