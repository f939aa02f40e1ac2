; RUN: %ptxld %s --target-cpu=sm_90 -O0 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O0 --disable-pass=keep-nan-comparisons,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; A comparison of a number of limited range is turned round.
; CHECK-LABEL: .entry above_negative(
; CHECK: setp.ltu.f32 [[P:%p[0-9]+]],
; CHECK-NEXT: not.pred [[P]], [[P]];
; BUG: setp.ge.f32
; VALUES: above_negative 7fc00000 -> 0
; VALUES: above_negative c0000000 -> 1
define ptx_kernel void @above_negative(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %a = call float @llvm.fabs(float %x)
  %c = fcmp oge float %a, -1.0
  %r = zext i1 %c to i32
  store i32 %r, ptr %out
  ret void
}

; So is one of what is computed from it.
; CHECK-LABEL: .entry derived(
; CHECK: setp.leu.f32
; VALUES: derived 7fc00000 -> 0
; VALUES: derived 0 -> 1
define ptx_kernel void @derived(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %a = call float @llvm.fabs(float %x)
  %s = fadd float %a, 2.0
  %c = fcmp ogt float %s, 1.0
  %r = zext i1 %c to i32
  store i32 %r, ptr %out
  ret void
}

; Others stay.
; CHECK-LABEL: .entry unlimited(
; CHECK: setp.ge.f32
; VALUES: unlimited 7fc00000 -> 0
define ptx_kernel void @unlimited(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %c = fcmp oge float %x, -1.0
  %r = zext i1 %c to i32
  store i32 %r, ptr %out
  ret void
}
