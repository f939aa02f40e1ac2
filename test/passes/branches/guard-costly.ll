; RUN: ptxopt guard-costly %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; The root of a negative number is not taken.
; CHECK-LABEL: @root(
; CHECK:       br i1
; CHECK:       call float @llvm.sqrt.f32
; CHECK:       phi float
; VALUES: root 40800000 -> 40400000
; VALUES: root bf800000 -> bf800000
; The backend leaves it so.
; RUN: FileCheck --check-prefix=PTX %s < %t.ptx
; PTX-LABEL: .entry root(
; PTX:       bra
; PTX:       sqrt.rn.f32
; PTX:       st.global
define ptx_kernel void @root(ptr %in, ptr %out) {
  %d = load float, ptr %in
  %root = call float @llvm.sqrt.f32(float %d)
  %t = fadd float %root, 1.0
  %missed = fcmp olt float %d, 0.0
  %r = select i1 %missed, float %d, float %t
  store float %r, ptr %out
  ret void
}

; A quotient that also decides whether it is chosen waits for the other test.
; CHECK-LABEL: @nearer(
; CHECK:       [[HIT:%.*]] = freeze i1 %hit
; CHECK-NEXT:  br i1 [[HIT]]
; CHECK:       fdiv
; VALUES: nearer 40000000 -> 3f000000
; VALUES: nearer 3e800000 -> 40000000
; VALUES: nearer 0 -> 40000000
define ptx_kernel void @nearer(ptr %in, ptr %out) {
  %d = load float, ptr %in
  %hit = fcmp one float %d, 0.0
  %t = fdiv float 1.0, %d
  %near = fcmp olt float %t, 2.0
  %better = select i1 %hit, i1 %near, i1 false
  %r = select i1 %better, float %t, float 2.0
  store float %r, ptr %out
  ret void
}

; One that counts either way stays, and so does one that is approximate.
; CHECK-LABEL: @always(
; CHECK-NOT:   br
; CHECK:       ret void
define ptx_kernel void @always(float %d, ptr %out) {
  %root = call float @llvm.sqrt.f32(float %d)
  %other = fadd float %root, 1.0
  %missed = fcmp olt float %d, 0.0
  %r = select i1 %missed, float %other, float %root
  store volatile float %r, ptr %out
  %rough = call afn float @llvm.sqrt.f32(float %d)
  %s = select i1 %missed, float %d, float %rough
  store volatile float %s, ptr %out
  ret void
}
