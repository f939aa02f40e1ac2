; By default nothing changes a result; each flag changes only what it says.

; REQUIRES: cuda
; RUN: %ptxld -O3 %s -o - | FileCheck --check-prefix=EXACT --implicit-check-not=ftz --implicit-check-not=approx %s
; RUN: %ptxld -O3 --fp-contract=fast %s -o - | FileCheck --check-prefix=FUSED --implicit-check-not=ftz %s
; RUN: %ptxld -O3 --ftz %s -o - | FileCheck --check-prefix=FTZ --implicit-check-not=approx %s
; RUN: %ptxld -O3 --atomic-scope=device %s -o - | FileCheck --check-prefix=DEVICE --implicit-check-not=.sys %s
; RUN: %ptxld -O3 --fast-math %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck --check-prefix=FAST %s < %t.ptx

; EXACT:  mul.rn.f32
; EXACT:  add.rn.f32
; EXACT:  div.rn.f32
; EXACT:  sqrt.rn.f32
; EXACT:  st.release.sys
; FUSED:  fma.rn.f32
; FUSED:  div.rn.f32
; FTZ:    mul.rn.ftz.f32
; FTZ:    sqrt.rn.ftz.f32
; DEVICE: st.release.gpu
; FAST:   fma.rn.ftz.f32
; FAST:   div.approx.ftz.f32
; FAST:   sqrt.approx.ftz.f32
define ptx_kernel void @arithmetic(float %a, float %b, float %c, ptr %out) {
  %product = fmul float %a, %b
  %sum = fadd float %product, %c
  %quotient = fdiv float %sum, %b
  %root = call float @llvm.sqrt(float %quotient)
  store atomic float %root, ptr %out release, align 4
  ret void
}

; Doubles are fused, and otherwise exact.
; FAST-LABEL: .entry doubles(
; FAST:       fma.rn.f64
; FAST:       div.rn.f64 {{.*}}, 0d4008000000000000
; FAST:       sqrt.rn.f64
; FAST:       rcp.rn.f64
define ptx_kernel void @doubles(double %a, ptr %out) {
  %product = fmul double %a, %a
  %sum = fadd double %product, %a
  %third = fdiv double %sum, 3.0
  %root = call double @llvm.sqrt(double %third)
  %inverse = fdiv double 1.0, %root
  store double %inverse, ptr %out
  ret void
}

; EXACT-LABEL: .entry sine(
; FUSED-LABEL: .entry sine(
; FAST-LABEL:  .entry sine(
; FAST:        sin.approx.ftz.f32
define ptx_kernel void @sine(float %a, ptr %out) {
  %s = call float @llvm.sin(float %a)
  store float %s, ptr %out
  ret void
}
