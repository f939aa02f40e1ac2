; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: .entry high(
; CHECK: mul.lo.s32 %high, %high, -3;
; CHECK: add.s64 %rd{{[0-9]+}}, %product, 4294967303;
; VALUES: high 5 9 -> 7 fffffff2
define ptx_kernel void @high(ptr %in, ptr %out) {
  %x = load i64, ptr %in
  %product = mul i64 %x, -12884901888
  %r = add i64 %product, 4294967303
  store i64 %r, ptr %out
  ret void
}

; A factor with a low half is left alone.
; CHECK-LABEL: .entry whole(
; CHECK: mul.lo.s64 %rd{{[0-9]+}}, %rd{{[0-9]+}}, 12884901893;
define ptx_kernel void @whole(ptr %in, ptr %out) {
  %x = load i64, ptr %in
  %r = mul i64 %x, 12884901893
  store i64 %r, ptr %out
  ret void
}
