; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=keep-clamp-order,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; An addition stands between the two halves.
; CHECK-LABEL: .entry unit(
; CHECK: min.f32
; CHECK: add.rn.f32 %same,
; CHECK-NEXT: max.f32 {{.*}}, %same, 0f00000000;
; BUG: min.f32
; BUG-NEXT: max.f32
; VALUES: unit 7fc00000 -> 3f800000
; VALUES: unit 3f000000 -> 3f000000
; VALUES: unit c0000000 -> 0
define ptx_kernel void @unit(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %low = call float @llvm.minnum(float %x, float 1.0)
  %r = call float @llvm.maxnum(float %low, float 0.0)
  store float %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry unit_double(
; CHECK: add.rn.f64 %same,
; VALUES: unit_double 0 7ff80000 -> 0 3ff00000
define ptx_kernel void @unit_double(ptr %in, ptr %out) {
  %x = load double, ptr %in
  %low = call double @llvm.minnum(double %x, double 1.0)
  %r = call double @llvm.maxnum(double %low, double 0.0)
  store double %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry unit_half(
; CHECK: add.rn.f16 %same,
; VALUES: unit_half 7e00 -> 3c00
define ptx_kernel void @unit_half(ptr %in, ptr %out) {
  %x = load half, ptr %in
  %low = call half @llvm.minnum(half %x, half 1.0)
  %r = call half @llvm.maxnum(half %low, half 0.0)
  store half %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry by_choices(
; CHECK: add.rn.f32 %same,
; VALUES: by_choices 7fc00000 -> 3f800000
define ptx_kernel void @by_choices(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %below = fcmp olt float %x, 1.0
  %low = select i1 %below, float %x, float 1.0
  %above = fcmp ogt float %low, 0.0
  %r = select i1 %above, float %low, float 0.0
  store float %r, ptr %out
  ret void
}

; The other order is a saturation.
; CHECK-LABEL: .entry floor_first(
; CHECK-NOT: %same
; CHECK: ret;
; VALUES: floor_first 7fc00000 -> 0
define ptx_kernel void @floor_first(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %high = call float @llvm.maxnum(float %x, float 0.0)
  %r = call float @llvm.minnum(float %high, float 1.0)
  store float %r, ptr %out
  ret void
}
