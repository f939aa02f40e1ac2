; RUN: ptxopt narrow-integers,dce %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; A number that stays within a signed word keeps its sign.
; CHECK-LABEL: @falls(
; CHECK:       phi i32 [ 5, %entry ]
; CHECK:       sext i32
; CHECK:       icmp sgt i32 %{{.*}}, -100
; VALUES: falls 40 -> ffffff85 ffffffff
define ptx_kernel void @falls(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %level = phi i64 [5, %entry], [%next, %loop]
  %byte = load volatile i8, ptr %in
  %drop = zext i8 %byte to i64
  %next = sub i64 %level, %drop
  %more = icmp sgt i64 %next, -100
  %sane = icmp slt i64 %next, 100
  %again = and i1 %more, %sane
  br i1 %again, label %loop, label %done
done:
  store i64 %next, ptr %out
  ret void
}

; The base gains only what the size loses, so both stay below the length.
; CHECK-LABEL: @halving(
; CHECK-COUNT-2: phi i32
; CHECK:       lshr i32
; VALUES: halving 5 3 4 6 8 9 -> 3
define ptx_kernel void @halving(ptr %in, ptr %out) {
entry:
  %short = load i32, ptr %in
  %wide = zext i32 %short to i64
  %length = and i64 %wide, 2147483647
  br label %loop
loop:
  %base = phi i64 [0, %entry], [%base.next, %loop]
  %size = phi i64 [%length, %entry], [%size.next, %loop]
  %half = lshr i64 %size, 1
  %middle = add i64 %base, %half
  %at = getelementptr i32, ptr %in, i64 %middle
  %v = load i32, ptr %at
  %less = icmp ult i32 %v, 7
  %base.next = select i1 %less, i64 %middle, i64 %base
  %size.next = sub i64 %size, %half
  %more = icmp ugt i64 %size.next, 1
  br i1 %more, label %loop, label %done
done:
  %result = trunc i64 %base.next to i32
  store i32 %result, ptr %out
  ret void
}
