; RUN: ptxopt widen-bytes -O3 %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; A sum that may wrap is masked once, and goes round the loop as a word.
; CHECK-LABEL: @steps(
; CHECK:       [[AT:%.*]] = phi i32
; CHECK:       [[SUM:%.*]] = add i32 [[AT]], 100
; CHECK-NEXT:  [[BYTE:%.*]] = and i32 [[SUM]], 255
; CHECK:       icmp ugt i32 [[BYTE]], 49
; VALUES: steps 60 -> 28
; VALUES: steps 9c -> 0
define ptx_kernel void @steps(ptr %in, ptr %out) {
entry:
  %start = load i8, ptr %in
  br label %loop
loop:
  %at = phi i8 [%start, %entry], [%next, %loop]
  %next = add i8 %at, 100
  %more = icmp ugt i8 %next, 49
  br i1 %more, label %loop, label %done
done:
  store i8 %next, ptr %out
  ret void
}

; CHECK-LABEL: @no_carry(
; CHECK-NOT:   and
; CHECK:       call i32 @llvm.umin.i32(
; VALUES: no_carry 8003 -> 8008
; VALUES: no_carry ff00 -> 9000
define ptx_kernel void @no_carry(ptr %in, ptr %out) {
  %x = load i16, ptr %in
  %sum = add nuw i16 %x, 5
  %least = call i16 @llvm.umin(i16 %sum, i16 u0x9000)
  store i16 %least, ptr %out
  ret void
}

; What has a sign, or is only stored, is left alone.
; CHECK-LABEL: @signed(
; CHECK-NOT:   i32
; CHECK:       icmp slt i8
; VALUES: signed 7f -> 1
define ptx_kernel void @signed(ptr %in, ptr %out) {
  %x = load i8, ptr %in
  %sum = add i8 %x, 1
  %negative = icmp slt i8 %sum, 0
  %byte = zext i1 %negative to i8
  store i8 %byte, ptr %out
  ret void
}

; A quotient and a remainder need no mask either.
; CHECK-LABEL: @divided(
; CHECK:       urem i32 %{{.*}}, 3
; CHECK-NOT:   and
; CHECK:       udiv i32 200,
; VALUES: divided fe -> 64
define ptx_kernel void @divided(ptr %in, ptr %out) {
  %x = load i8, ptr %in
  %rest = urem i8 %x, 3
  %quotient = udiv i8 200, %rest
  store i8 %quotient, ptr %out
  ret void
}
