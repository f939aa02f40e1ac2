; RUN: ptxopt fold-clamps %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; `checked_add_signed` from a small number.
; CHECK-LABEL: @small(
; CHECK:       icmp slt i64 %sum, 0
; VALUES: small 3 fffffffd -> 0
; VALUES: small 3 fffffffc -> 1
; VALUES: small ffffffff 7fffffff -> 0
define ptx_kernel void @small(ptr %in, ptr %out) {
  %in.1 = getelementptr i32, ptr %in, i64 1
  %word = load i32, ptr %in
  %step = load i32, ptr %in.1
  %from = zext i32 %word to i64
  %wide = sext i32 %step to i64
  %sum = add i64 %from, %wide
  %carry = icmp ult i64 %sum, %from
  %back = icmp slt i32 %step, 0
  %fails = xor i1 %carry, %back
  %result = zext i1 %fails to i32
  store i32 %result, ptr %out
  ret void
}

; CHECK-LABEL: @inverted(
; CHECK:       icmp sgt i64 %sum, -1
; VALUES: inverted 3 fffffffc -> 0
define ptx_kernel void @inverted(ptr %in, ptr %out) {
  %in.1 = getelementptr i32, ptr %in, i64 1
  %word = load i32, ptr %in
  %step = load i32, ptr %in.1
  %from = zext i32 %word to i64
  %wide = sext i32 %step to i64
  %sum = add i64 %from, %wide
  %carry = icmp ult i64 %sum, %from
  %back = icmp sgt i32 %step, -1
  %fails = xor i1 %carry, %back
  %result = zext i1 %fails to i32
  store i32 %result, ptr %out
  ret void
}

; CHECK-LABEL: @large(
; CHECK:       %fails = xor
; VALUES: large ffffffff 1 -> 1
define ptx_kernel void @large(ptr %in, ptr %out) {
  %in.1 = getelementptr i32, ptr %in, i64 1
  %word = load i32, ptr %in
  %step = load i32, ptr %in.1
  %from = sext i32 %word to i64
  %wide = sext i32 %step to i64
  %sum = add i64 %from, %wide
  %carry = icmp ult i64 %sum, %from
  %back = icmp slt i32 %step, 0
  %fails = xor i1 %carry, %back
  %result = zext i1 %fails to i32
  store i32 %result, ptr %out
  ret void
}
