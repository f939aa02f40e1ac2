; RUN: %ptxld %s --target-cpu=sm_90 -O0 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O0 --disable-pass=pack-stored-bits,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; The lanes are shifted together.
; CHECK-LABEL: .entry four_bits(
; CHECK: shl.b16 {{.*}}, 3;
; BUG-LABEL: .entry four_bits(
; BUG-NOT: shl.
; BUG: ret;
; VALUES: four_bits 1000100 -> a
define ptx_kernel void @four_bits(ptr %in, ptr %out) {
  %x = load <4 x i8>, ptr %in
  %r = trunc <4 x i8> %x to <4 x i1>
  store <4 x i1> %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry two_nibbles(
; CHECK: shl.b16 {{.*}}, 4;
; VALUES: two_nibbles 120034 -> 24
define ptx_kernel void @two_nibbles(ptr %in, ptr %out) {
  %x = load <2 x i16>, ptr %in
  %r = trunc <2 x i16> %x to <2 x i4>
  store <2 x i4> %r, ptr %out
  ret void
}

; Whole bytes are left alone.
; CHECK-LABEL: .entry four_bytes(
; CHECK-NOT: shl.
; CHECK: ret;
; VALUES: four_bytes 1000100 -> 1000100
define ptx_kernel void @four_bytes(ptr %in, ptr %out) {
  %x = load <4 x i8>, ptr %in
  store <4 x i8> %x, ptr %out
  ret void
}
