; The sine and the cosine of one angle reduce it once.
;
; REQUIRES: cuda
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
; RUN: FileCheck %s < %t.ptx

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: .entry both(
; CHECK:       cvt.rni.s32.f32
; CHECK-NOT:   cvt.rni.s32.f32
; VALUES: both 0 -> 0 3f800000
; VALUES: both 3f800000 -> 3f576aa5 3f0a5140
define ptx_kernel void @both(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %cosine = call float @llvm.cos.f32(float %x)
  %sine = call float @llvm.sin.f32(float %x)
  store float %sine, ptr %out
  %second = getelementptr float, ptr %out, i64 1
  store float %cosine, ptr %second
  ret void
}

; Not those of two angles.
; CHECK-LABEL: .entry apart(
; CHECK-COUNT-2: cvt.rni.s32.f32
define ptx_kernel void @apart(float %x, float %y, ptr %out) {
  %sine = call float @llvm.sin.f32(float %x)
  store volatile float %sine, ptr %out
  %other = call float @llvm.cos.f32(float %y)
  store volatile float %other, ptr %out
  ret void
}
