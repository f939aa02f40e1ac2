; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=keep-signed-zeros,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s
;
; Without the pass, the link is refused.
; RUN: %fails %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=keep-signed-zeros -o %t.ptx 2>&1 | FileCheck --check-prefix=REFUSED --implicit-check-not=error: %s
; REFUSED-COUNT-2: error: a choice between two floats could be compiled wrongly
; REFUSED: the pass keep-signed-zeros rewrites this; unless --disable-pass names it, this is a bug in ptxforge

target triple = "nvptx64-nvidia-cuda"

; For -0 this gives +0, which no minimum does.
; CHECK-LABEL: .entry negative_part(
; CHECK: selp.f32
; BUG: min.f32
; VALUES: negative_part 80000000 -> 0
; VALUES: negative_part bf800000 -> bf800000
define ptx_kernel void @negative_part(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %c = fcmp olt float %x, 0.0
  %r = select i1 %c, float %x, float 0.0
  store float %r, ptr %out
  ret void
}

; A maximum does.
; CHECK-LABEL: .entry positive_part(
; CHECK: max.f32
; VALUES: positive_part 80000000 -> 0
define ptx_kernel void @positive_part(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %c = fcmp ogt float %x, 0.0
  %r = select i1 %c, float %x, float 0.0
  store float %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry lanes(
; CHECK-NOT: min.f32
; CHECK: ret;
; VALUES: lanes 80000000 bf800000 -> 0 bf800000
define ptx_kernel void @lanes(ptr %in, ptr %out) {
  %x = load <2 x float>, ptr %in
  %c = fcmp olt <2 x float> %x, zeroinitializer
  %r = select <2 x i1> %c, <2 x float> %x, <2 x float> zeroinitializer
  store <2 x float> %r, ptr %out
  ret void
}
