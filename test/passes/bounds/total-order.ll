; RUN: ptxopt fold-clamps %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; Both sides are flipped by the sign of one.
; CHECK-LABEL: @total(
; CHECK:       [[FLIPS:%.*]] = and i32 %{{.*}}, 2147483647
; CHECK-NEXT:  [[A:%.*]] = xor i32 %a, [[FLIPS]]
; CHECK-NEXT:  [[B:%.*]] = xor i32 %b, [[FLIPS]]
; CHECK-NEXT:  icmp slt i32 [[A]], [[B]]
define ptx_kernel void @total(ptr %in, ptr %out) {
  %in.1 = getelementptr i32, ptr %in, i64 1
  %a = load i32, ptr %in
  %b = load i32, ptr %in.1
  %a.sign = ashr i32 %a, 31
  %a.flips = lshr i32 %a.sign, 1
  %a.key = xor i32 %a.flips, %a
  %b.sign = ashr i32 %b, 31
  %b.flips = lshr i32 %b.sign, 1
  %b.key = xor i32 %b.flips, %b
  %less = icmp slt i32 %a.key, %b.key
  %word = zext i1 %less to i32
  store i32 %word, ptr %out
  ret void
}

; CHECK-LABEL: @unsigned(
; CHECK:       icmp ult i32 %a.key, %b.key
define ptx_kernel void @unsigned(ptr %in, ptr %out) {
  %in.1 = getelementptr i32, ptr %in, i64 1
  %a = load i32, ptr %in
  %b = load i32, ptr %in.1
  %a.sign = ashr i32 %a, 31
  %a.flips = lshr i32 %a.sign, 1
  %a.key = xor i32 %a.flips, %a
  %b.sign = ashr i32 %b, 31
  %b.flips = lshr i32 %b.sign, 1
  %b.key = xor i32 %b.flips, %b
  %less = icmp ult i32 %a.key, %b.key
  %word = zext i1 %less to i32
  store i32 %word, ptr %out
  ret void
}
