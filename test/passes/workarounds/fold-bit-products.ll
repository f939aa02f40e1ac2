; RUN: %ptxld %s --target-cpu=sm_90 -O0 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %fails %ptxld %s -O0 --disable-pass=fold-bit-products -o %t.ptx 2>&1 | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; A product of two bits needs no multiplication.
; CHECK-LABEL: .entry upper_bit(
; CHECK-NOT: mul.
; CHECK: ret;
; BUG: no instruction for an operation
; VALUES: upper_bit 1 1 -> 0
define ptx_kernel void @upper_bit(ptr %in, ptr %out) {
  %x = load i32, ptr %in
  %y.at = getelementptr i32, ptr %in, i64 1
  %y = load i32, ptr %y.at
  %a = trunc i32 %x to i1
  %b = trunc i32 %y to i1
  %wa = sext i1 %a to i2
  %wb = sext i1 %b to i2
  %p = mul i2 %wa, %wb
  %h = lshr i2 %p, 1
  %t = trunc i2 %h to i1
  %r = zext i1 %t to i32
  store i32 %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry two_bits(
; CHECK-NOT: mul.
; CHECK: ret;
; VALUES: two_bits 3 3 -> 1
; VALUES: two_bits 2 3 -> 2
; VALUES: two_bits 3 2 -> 2
; VALUES: two_bits 1 3 -> 3
; VALUES: two_bits 2 2 -> 0
define ptx_kernel void @two_bits(ptr %in, ptr %out) {
  %x = load i32, ptr %in
  %y.at = getelementptr i32, ptr %in, i64 1
  %y = load i32, ptr %y.at
  %a = trunc i32 %x to i2
  %b = trunc i32 %y to i2
  %p = mul i2 %a, %b
  %r = zext i2 %p to i32
  store i32 %r, ptr %out
  ret void
}

; A wider one stays.
; CHECK-LABEL: .entry three_bits(
; CHECK: mul.
; VALUES: three_bits 3 2 -> 6
define ptx_kernel void @three_bits(ptr %in, ptr %out) {
  %x = load i32, ptr %in
  %y.at = getelementptr i32, ptr %in, i64 1
  %y = load i32, ptr %y.at
  %a = trunc i32 %x to i3
  %b = trunc i32 %y to i3
  %p = mul i3 %a, %b
  %r = zext i3 %p to i32
  store i32 %r, ptr %out
  ret void
}
