; A range holds only for a value that is defined.

; RUN: ptxopt narrow-integers,dce %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; The bits that are set in an undefined number count.
; CHECK-LABEL: @tagged(
; CHECK:       %is.set = icmp eq i64
; VALUES: tagged 3 -> 3 0
define ptx_kernel void @tagged(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %old = phi i64 [undef, %entry], [%new, %loop]
  %byte = load volatile i8, ptr %in
  %tag = zext i8 %byte to i64
  %high = shl i64 %tag, 40
  %rest = and i64 %old, 4294967295
  %new = or i64 %rest, %high
  %field = and i64 %new, -4294967296
  %is.set = icmp eq i64 %field, 3298534883328
  br i1 %is.set, label %done, label %loop
done:
  store i64 %tag, ptr %out
  ret void
}

; A frozen word may have been poison, so it is made a word before it counts as
; one.
; CHECK-LABEL: @frozen(
; CHECK:       [[FIXED:%.*]] = freeze i32
; CHECK:       udiv i32 [[FIXED]], 7
define i64 @frozen(i32 %a, i32 %b) {
  %wide.a = zext i32 %a to i64
  %wide.b = zext i32 %b to i64
  %gap = sub nuw i64 %wide.a, %wide.b
  %fixed = freeze i64 %gap
  %quotient = udiv i64 %fixed, 7
  ret i64 %quotient
}

; What has been taken for zero is made zero.
; CHECK-LABEL: @undefined(
; CHECK:       phi i32 [ 0, %entry ], [ 0, %a ]
define i1 @undefined(i1 %c, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %v = phi i32 [undef, %entry], [0, %a]
  %w = zext i32 %v to i64
  %x = add i64 %w, 1
  %y = freeze i64 %x
  %z = icmp ne i64 %y, 0
  ret i1 %z
}

; A counter that may not wrap says nothing of its twin, which may.
; CHECK-LABEL: @twins(
; CHECK:       icmp uge i{{32|64}}
define i64 @twins(i32 %n) {
entry:
  br label %outer
outer:
  %spare = phi i32 [0, %entry], [%spare.next, %latch]
  %i = phi i32 [0, %entry], [%i.next, %latch]
  br label %inner
inner:
  %k = phi i32 [0, %outer], [%k.next, %inner]
  %sum = phi i64 [0, %outer], [%sum.next, %inner]
  %sum.next = add i64 %sum, 1
  %k.next = add i32 %k, 1
  %c = icmp ne i32 %k, %i
  br i1 %c, label %inner, label %latch
latch:
  %spare.next = add nsw i32 %spare, 1073741824
  %i.next = add i32 %i, 1073741824
  %d = icmp ne i32 %i, %n
  br i1 %d, label %outer, label %done
done:
  %big = icmp uge i64 %sum, 2147483648
  %r = zext i1 %big to i64
  ret i64 %r
}

; The size of this search is poison, but its base need not be.
; CHECK-LABEL: @stays(
; CHECK:       %base = phi i64
define i64 @stays(i64 %start, i32 %x, i1 %go, i32 %n) {
entry:
  %w = zext i32 %x to i64
  %size0 = sub nuw i64 %w, 8589934592
  br label %loop
loop:
  %base = phi i64 [%start, %entry], [%next, %loop]
  %size = phi i64 [%size0, %entry], [%rest, %loop]
  %i = phi i32 [0, %entry], [%j, %loop]
  %half = lshr i64 %size, 1
  %mid = add i64 %base, %half
  %next = select i1 %go, i64 %mid, i64 %base
  %rest = sub i64 %size, %half
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %loop, label %done
done:
  ret i64 %next
}

; Code that cannot be reached may use its own result.
; CHECK-LABEL: @dead_code(
; CHECK-NOT:   large
define ptx_kernel void @dead_code(ptr %p, i64 %n) {
entry:
  br label %loop
dead:
  %m = bitcast i64 %m to i64
  %g = getelementptr i32, ptr %p, i64 %m
  store i32 0, ptr %g
  ret void
loop:
  %i = phi i64 [0, %entry], [%j, %loop]
  %q = udiv i64 %i, %n
  %a = getelementptr i32, ptr %p, i64 %q
  store i32 1, ptr %a
  %j = add i64 %i, 1
  %c = icmp ult i64 %j, %n
  br i1 %c, label %loop, label %done
done:
  ret void
}
