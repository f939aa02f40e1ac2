; RUN: ptxopt lower-math %s --target-cpu=sm_75 | FileCheck %s
; RUN: %if cuda %{ %ptxld %s --target-cpu=sm_75 -o %t.ptx && %ptxas -arch=sm_80 -O0 %t.ptx %}

; What the backend lacks or approximates becomes C's function, lane by lane.
; CHECK-LABEL: @library(
; CHECK:         call double @fmod(double %x, double %x)
; CHECK-COUNT-2: call float @exp2f(
; CHECK:         call double @__powidf2(double %x, i32 %n)
define ptx_kernel void @library(ptr %p, double %x, <2 x float> %v, i32 %n) {
  %a = frem double %x, %x
  %b = call <2 x float> @llvm.exp2(<2 x float> %v)
  %c = call double @llvm.powi(double %x, i32 %n)
  store volatile double %a, ptr %p
  store volatile <2 x float> %b, ptr %p
  store volatile double %c, ptr %p
  ret void
}

; 16-bit operations are done in float; a bfloat fma is still rounded once.
; CHECK-LABEL: @narrow(
; CHECK:      [[WIDE:%.+]] = fpext half %h to float
; CHECK-NEXT: [[LOG:%.+]] = call float @logf(float [[WIDE]])
; CHECK-NEXT: fptrunc float [[LOG]] to half
; CHECK:      @llvm.nvvm.fma.rm.f(
; CHECK:      @llvm.nvvm.fma.rp.f(
; CHECK-COUNT-2: @llvm.canonicalize.f32(
define ptx_kernel void @narrow(ptr %p, half %h, bfloat %b, <2 x half> %v) {
  %log = call half @llvm.log(half %h)
  %fma = call bfloat @llvm.fma(bfloat %b, bfloat %b, bfloat %b)
  %same = call <2 x half> @llvm.canonicalize(<2 x half> %v)
  store volatile half %log, ptr %p
  store volatile bfloat %fma, ptr %p
  store volatile <2 x half> %same, ptr %p
  ret void
}

; A constrained operation in the default rounding mode is the plain one.
; CHECK-LABEL: @constrained(
; CHECK: call float @cosf(float %x)
define ptx_kernel void @constrained(ptr %p, float %x) strictfp {
  %r = call float @llvm.experimental.constrained.cos.f32(float %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  store float %r, ptr %p
  ret void
}

; A user's function that wraps the intrinsic does not call itself.
; CHECK-LABEL: @tanf(
; CHECK: call float @__nv_tanf(float %x)
define float @tanf(float %x) {
  %r = call float @llvm.tan(float %x)
  ret float %r
}

; Nor is a kernel taken for the function of its name.
; CHECK-LABEL: @beside_a_kernel(
; CHECK: call double @__nv_exp(double %x)
define double @beside_a_kernel(double %x) {
  %r = call double @llvm.exp(double %x)
  ret double %r
}
define ptx_kernel void @exp(ptr %p, double %x) {
  %r = call double @beside_a_kernel(double %x)
  store double %r, ptr %p
  ret void
}

; What the GPU does exactly is left alone.
; CHECK-LABEL: @exact(
; CHECK-NEXT: @llvm.sqrt.f32(
; CHECK-NEXT: @llvm.floor.f32(
; CHECK-NEXT: @llvm.fma.f32(
define float @exact(float %x) {
  %a = call float @llvm.sqrt(float %x)
  %b = call float @llvm.floor(float %a)
  %c = call float @llvm.fma(float %a, float %b, float %x)
  ret float %c
}
