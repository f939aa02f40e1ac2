; RUN: ptxopt step-pointers,adce %s | FileCheck %s
; RUN: ptxopt reverse-counters,orient-back-edges %s | FileCheck --check-prefix=LATCH %s
; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

; Three rows of one array share a pointer, and no index is left. The counter
; that only ends the loop is turned to fall.
; CHECK-LABEL: @rows(
; CHECK:       loop:
; CHECK-NEXT:    %pointer = phi ptr [ %x, %entry ], [ [[NEXT:%.*]], %loop ]
; CHECK-NOT:     mul
; CHECK:         [[BESIDE:%.*]] = getelementptr i8, ptr %pointer, i64 4
; CHECK-NEXT:    [[BELOW:%.*]] = getelementptr i8, ptr %pointer, i64 [[ROW:%.*]]
; CHECK-NEXT:    load volatile i32, ptr %pointer
; CHECK-NEXT:    load volatile i32, ptr [[BESIDE]]
; CHECK-NEXT:    load volatile i32, ptr [[BELOW]]
; CHECK:         br i1 %end
; LATCH-LABEL: @rows(
; LATCH:         %count = phi i32 [ %n, %entry ], [ %counted, %loop ]
; LATCH:         %counted = add i32 %count, -1
; LATCH-NEXT:    %end = icmp ne i32 %counted, 0
; LATCH-NEXT:    br i1 %end, label %loop, label %done
define ptx_kernel void @rows(ptr %x, i64 %width, i32 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %loop]
  %count = phi i32 [0, %entry], [%counted, %loop]
  %i = mul i64 %k, %width
  %p = getelementptr i32, ptr %x, i64 %i
  load volatile i32, ptr %p
  %beside = getelementptr i32, ptr %p, i64 1
  load volatile i32, ptr %beside
  %below = getelementptr i32, ptr %p, i64 %width
  load volatile i32, ptr %below
  %next = add i64 %k, 1
  %counted = add nuw i32 %count, 1
  %end = icmp eq i32 %counted, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}

; An `int` index that cannot overflow steps evenly; one that may wrap does not.
; A counter that has other uses keeps rising.
; CHECK-LABEL: @int_index(
; CHECK:         load volatile i32, ptr %pointer
; CHECK:         load volatile i32, ptr %q
; LATCH-LABEL: @int_index(
; LATCH:         %k = phi i32 [ 0, %entry ]
; LATCH:         %end = icmp ne i32 %next, %n
define ptx_kernel void @int_index(ptr %x, ptr %y, i32 %column, i32 %n) {
entry:
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%next, %loop]
  %row = mul nsw i32 %k, %n
  %i = add nsw i32 %row, %column
  %wide = sext i32 %i to i64
  %p = getelementptr i32, ptr %x, i64 %wide
  load volatile i32, ptr %p
  %wraps = mul i32 %k, %column
  %also.wide = sext i32 %wraps to i64
  %q = getelementptr i32, ptr %y, i64 %also.wide
  load volatile i32, ptr %q
  %next = add nuw nsw i32 %k, 1
  %end = icmp eq i32 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}

; The address of an access that may be skipped is the source of no other.
; CHECK-LABEL: @skipped(
; CHECK-COUNT-2: phi ptr
define ptx_kernel void @skipped(ptr %x, i1 %some, i64 %offset, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %rest]
  %p = getelementptr i32, ptr %x, i64 %k
  br i1 %some, label %maybe, label %rest
maybe:
  %q = getelementptr i32, ptr %p, i64 %offset
  load volatile i32, ptr %q
  br label %rest
rest:
  load volatile i32, ptr %p
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}

; An iterator's pointer serves what steps with it, but not what steps faster.
; CHECK-LABEL: @iterator(
; CHECK:         %pointer = phi ptr
; CHECK-NOT:     %pointer{{[0-9]+}} = phi
; CHECK:         load volatile i32, ptr %row
; CHECK-NEXT:    load volatile i32, ptr %pointer
define ptx_kernel void @iterator(ptr %x, i64 %width, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %loop]
  %row = phi ptr [%x, %entry], [%below, %loop]
  %diagonal = getelementptr i32, ptr %row, i64 %k
  load volatile i32, ptr %row
  load volatile i32, ptr %diagonal
  %below = getelementptr i32, ptr %row, i64 %width
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}

; A row steps, though the place in it varies unevenly.
; CHECK-LABEL: @gathered(
; CHECK:       %pointer = phi ptr
; CHECK:       %at = getelementptr i32, ptr %pointer, i32 %column
; VALUES: gathered 1 2 0 4 1 6 -> c
define ptx_kernel void @gathered(ptr %in, ptr %out) {
entry:
  %second = getelementptr i32, ptr %in, i64 1
  %narrow = load i32, ptr %second
  %width = zext i32 %narrow to i64
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%new, %loop]
  %odd = and i32 %sum, 1
  %column = xor i32 %odd, 1
  %start = mul i64 %k, %width
  %row = getelementptr i32, ptr %in, i64 %start
  %at = getelementptr i32, ptr %row, i32 %column
  %v = load i32, ptr %at
  %new = add i32 %sum, %v
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  store i32 %new, ptr %out
  ret void
}
