; RUN: ptxopt split-stores %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @places(
; CHECK-DAG:   store i32 %x, ptr %a
; CHECK-DAG:   store i32 %x, ptr %b
; CHECK-NOT:   phi
; VALUES: places 8 -> 6
; VALUES: places 3 -> fffffffe
define ptx_kernel void @places(ptr %in, ptr %out) {
entry:
  %a = alloca i32
  %b = alloca i32
  %x = load i32, ptr %in
  store i32 1, ptr %a
  store i32 2, ptr %b
  %odd = trunc i32 %x to i1
  br i1 %odd, label %other, label %join
other:
  br label %join
join:
  %place = phi ptr [%a, %entry], [%b, %other]
  store i32 %x, ptr %place
  %first = load i32, ptr %a
  %second = load i32, ptr %b
  %rest = sub i32 %first, %second
  store i32 %rest, ptr %out
  ret void
}

; The store must not pass the load.
; CHECK-LABEL: @reads_first(
; CHECK:       store i32 %x, ptr %place
; VALUES: reads_first 8 -> 7
define ptx_kernel void @reads_first(ptr %in, ptr %out) {
entry:
  %a = alloca i32
  %b = alloca i32
  %x = load i32, ptr %in
  store i32 1, ptr %a
  store i32 2, ptr %b
  %odd = trunc i32 %x to i1
  br i1 %odd, label %other, label %join
other:
  br label %join
join:
  %place = phi ptr [%a, %entry], [%b, %other]
  %old = load i32, ptr %a
  store i32 %x, ptr %place
  %first = load i32, ptr %a
  %second = load i32, ptr %b
  %rest = sub i32 %first, %old
  store i32 %rest, ptr %out
  ret void
}

; CHECK-LABEL: @not_local(
; CHECK:       store i32 %x, ptr %place
define ptx_kernel void @not_local(ptr %in, ptr %out) {
entry:
  %a = alloca i32
  %b = alloca i32
  %x = load i32, ptr %in
  store i32 1, ptr %a
  store i32 2, ptr %b
  %odd = trunc i32 %x to i1
  br i1 %odd, label %other, label %join
other:
  br label %join
join:
  %place = phi ptr [%a, %entry], [%in, %other]
  store i32 %x, ptr %place
  %first = load i32, ptr %a
  %second = load i32, ptr %b
  %rest = sub i32 %first, %second
  store i32 %rest, ptr %out
  ret void
}
