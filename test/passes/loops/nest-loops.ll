; RUN: ptxopt 'nest-loops,print<loops>' %s 2>&1 >/dev/null | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; The loop that asks for each row goes around the loop over its items.
; CHECK-LABEL: 'flattened'
; CHECK-NEXT:  Loop at depth 1 containing: %ask<header>
; CHECK-NEXT:  Loop at depth 2 containing: %work<header>
; VALUES: flattened 3 -> 121321
; VALUES: flattened 0 -> 0
define ptx_kernel void @flattened(ptr %in, ptr %out) {
entry:
  %rows = load i32, ptr %in
  br label %loop
loop:
  %row = phi i32 [0, %entry], [%row.now, %work]
  %left = phi i32 [0, %entry], [%fewer, %work]
  %sum = phi i32 [0, %entry], [%new, %work]
  %empty = icmp eq i32 %left, 0
  br i1 %empty, label %ask, label %work
ask:
  %row.next = add i32 %row, 1
  %more = icmp ult i32 %row, %rows
  br i1 %more, label %work, label %done
work:
  %row.now = phi i32 [%row, %loop], [%row.next, %ask]
  %item = phi i32 [%left, %loop], [%row.next, %ask]
  %fewer = sub i32 %item, 1
  %shifted = shl i32 %sum, 4
  %new = or i32 %shifted, %item
  br label %loop
done:
  store i32 %sum, ptr %out
  ret void
}

; Not if the inner iterator may start with something in it.
; CHECK-LABEL: 'begun'
; CHECK-NEXT:  Loop at depth 1 containing: %loop<header>
; CHECK-NOT:   depth 2
; VALUES: begun 2 -> 21121
define ptx_kernel void @begun(ptr %in, ptr %out) {
entry:
  %rows = load i32, ptr %in
  br label %loop
loop:
  %row = phi i32 [0, %entry], [%row.now, %work]
  %left = phi i32 [%rows, %entry], [%fewer, %work]
  %sum = phi i32 [0, %entry], [%new, %work]
  %empty = icmp eq i32 %left, 0
  br i1 %empty, label %ask, label %work
ask:
  %row.next = add i32 %row, 1
  %more = icmp ult i32 %row, %rows
  br i1 %more, label %work, label %done
work:
  %row.now = phi i32 [%row, %loop], [%row.next, %ask]
  %item = phi i32 [%left, %loop], [%row.next, %ask]
  %fewer = sub i32 %item, 1
  %shifted = shl i32 %sum, 4
  %new = or i32 %shifted, %item
  br label %loop
done:
  store i32 %sum, ptr %out
  ret void
}

; Nor if threads must meet in each iteration.
; CHECK-LABEL: 'together'
; CHECK-NEXT:  Loop at depth 1 containing: %loop<header>
; CHECK-NOT:   depth 2
define ptx_kernel void @together(ptr %in, ptr %out) {
entry:
  %rows = load i32, ptr %in
  br label %loop
loop:
  %row = phi i32 [0, %entry], [%row.now, %work]
  %left = phi i32 [0, %entry], [%fewer, %work]
  %sum = phi i32 [0, %entry], [%new, %work]
  %empty = icmp eq i32 %left, 0
  br i1 %empty, label %ask, label %work
ask:
  %row.next = add i32 %row, 1
  %more = icmp ult i32 %row, %rows
  br i1 %more, label %work, label %done
work:
  %row.now = phi i32 [%row, %loop], [%row.next, %ask]
  %item = phi i32 [%left, %loop], [%row.next, %ask]
  %fewer = sub i32 %item, 1
  %shifted = shl i32 %sum, 4
  %new = or i32 %shifted, %item
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  br label %loop
done:
  store i32 %sum, ptr %out
  ret void
}
