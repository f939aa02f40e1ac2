; RUN: ptxopt hide-wrapping-indices,slsr %s | FileCheck %s
; RUN: %if llvm22 %{ ptxopt slsr %s | FileCheck --check-prefix=BUG %s %}
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; An index that may wrap has an address of its own.
; CHECK-LABEL: @wraps(
; CHECK:       %second.at = getelementptr i8, ptr %middle, i64 %second
; BUG-LABEL:   @wraps(
; BUG:         %second.at = getelementptr i8, ptr %first.at,
; VALUES: wraps 7f 2a -> 2a
define ptx_kernel void @wraps(ptr %in, ptr %out) {
  %index = load i8, ptr %in
  %middle = getelementptr i8, ptr %in, i64 128
  %first = sext i8 %index to i64
  %first.at = getelementptr i8, ptr %middle, i64 %first
  %one = load i8, ptr %first.at
  %next = add i8 %index, 5
  %second = sext i8 %next to i64
  %second.at = getelementptr i8, ptr %middle, i64 %second
  %two = load i8, ptr %second.at
  %sum = add i8 %one, %two
  store i8 %sum, ptr %out
  ret void
}

; One that cannot is left alone.
; CHECK-LABEL: @fits(
; CHECK-NOT:   freeze
; CHECK:       ret void
; VALUES: fits 1 2 3 -> 5
define ptx_kernel void @fits(ptr %in, ptr %out) {
  %index = load i32, ptr %in
  %first = sext i32 %index to i64
  %first.at = getelementptr i32, ptr %in, i64 %first
  %one = load i32, ptr %first.at
  %next = add nsw i32 %index, 1
  %second = sext i32 %next to i64
  %second.at = getelementptr i32, ptr %in, i64 %second
  %two = load i32, ptr %second.at
  %sum = add i32 %one, %two
  store i32 %sum, ptr %out
  ret void
}

; Scalar evolution also looks into a sum that tells of its overflow.
; CHECK-LABEL: @tells(
; CHECK:       %second.at = getelementptr i8, ptr %middle, i64 %second
; VALUES: tells 7f 2a -> 2a
define ptx_kernel void @tells(ptr %in, ptr %out) {
  %index = load i8, ptr %in
  %middle = getelementptr i8, ptr %in, i64 128
  %first = sext i8 %index to i64
  %first.at = getelementptr i8, ptr %middle, i64 %first
  %one = load i8, ptr %first.at
  %both = call {i8, i1} @llvm.sadd.with.overflow(i8 %index, i8 5)
  %next = extractvalue {i8, i1} %both, 0
  %second = sext i8 %next to i64
  %second.at = getelementptr i8, ptr %middle, i64 %second
  %two = load i8, ptr %second.at
  %sum = add i8 %one, %two
  store i8 %sum, ptr %out
  ret void
}
