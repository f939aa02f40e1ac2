; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=clamp-before-half -o - | FileCheck --check-prefix=BUG %s
; BUG-NOT: f16
; BUG: .entry short(

target triple = "nvptx64-nvidia-cuda"

; Eight significant bits fit a half, but their size may not.
; CHECK-LABEL: .entry eight_bits(
; CHECK: cvt.f32.f16
; VALUES: eight_bits 10 -> 7f800000
; VALUES: eight_bits f -> 47700000
define ptx_kernel void @eight_bits(ptr %in, ptr %out) {
  %byte = load i8, ptr %in
  %wide = zext i8 %byte to i32
  %x = shl i32 %wide, 12
  %h = uitofp i32 %x to half
  %r = fpext half %h to float
  store float %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry signed(
; CHECK: cvt.f32.f16
; VALUES: signed 10 -> 7f800000
; VALUES: signed 1 -> 45800000
define ptx_kernel void @signed(ptr %in, ptr %out) {
  %byte = load i8, ptr %in
  %wide = zext i8 %byte to i32
  %x = shl i32 %wide, 12
  %h = sitofp i32 %x to half
  %r = fpext half %h to float
  store float %r, ptr %out
  ret void
}

; So where the optimizer would make such a conversion of two.
; CHECK-LABEL: .entry by_float(
; CHECK: cvt.f32.f16
; VALUES: by_float 10 -> 7f800000
define ptx_kernel void @by_float(ptr %in, ptr %out) {
  %byte = load i8, ptr %in
  %wide = zext i8 %byte to i32
  %x = shl i32 %wide, 12
  %f = uitofp i32 %x to float
  %h = fptrunc float %f to half
  %r = fpext half %h to float
  store float %r, ptr %out
  ret void
}

; A short always fits.
; CHECK-LABEL: .entry short(
; CHECK-NOT: min.
; CHECK: ret;
; VALUES: short 8000 -> f800
define ptx_kernel void @short(ptr %in, ptr %out) {
  %x = load i16, ptr %in
  %h = sitofp i16 %x to half
  store half %h, ptr %out
  ret void
}
