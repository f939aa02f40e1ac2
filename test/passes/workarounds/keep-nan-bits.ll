; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=keep-nan-bits,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; A result that is stored has its bits seen, at every width.
; CHECK-LABEL: .entry negate_double(
; CHECK: xor.b64 {{.*}}, 0x8000000000000000;
; BUG: neg.f64
; VALUES: negate_double 123 7ff80000 -> 123 fff80000
define ptx_kernel void @negate_double(ptr %in, ptr %out) {
  %x = load double, ptr %in
  %r = fneg double %x
  store double %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry absolute_double(
; CHECK: and.b64 {{.*}}, 0x7fffffffffffffff;
; BUG: abs.f64
; VALUES: absolute_double 123 fff80000 -> 123 7ff80000
define ptx_kernel void @absolute_double(ptr %in, ptr %out) {
  %x = load double, ptr %in
  %r = call double @llvm.fabs(double %x)
  store double %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry negate_float(
; CHECK: xor.b32 {{.*}}, 0x80000000;
; VALUES: negate_float 7fa00123 -> ffa00123
define ptx_kernel void @negate_float(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %r = fneg float %x
  store float %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry absolute_half(
; CHECK: and.b16 {{.*}}, 0x7fff;
; VALUES: absolute_half fd23 -> 7d23
define ptx_kernel void @absolute_half(ptr %in, ptr %out) {
  %x = load half, ptr %in
  %r = call half @llvm.fabs(half %x)
  store half %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry negate_halves(
; CHECK: xor.b32 {{.*}}, 0x80008000;
; VALUES: negate_halves 7d23fe01 -> fd237e01
define ptx_kernel void @negate_halves(ptr %in, ptr %out) {
  %x = load <2 x half>, ptr %in
  %r = fneg <2 x half> %x
  store <2 x half> %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry negate_bfloat(
; CHECK: xor.b16 {{.*}}, 0x8000;
; VALUES: negate_bfloat 7fa1 -> ffa1
define ptx_kernel void @negate_bfloat(ptr %in, ptr %out) {
  %x = load bfloat, ptr %in
  %r = fneg bfloat %x
  store bfloat %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry absolute_bfloats(
; CHECK: and.b32 {{.*}}, 0x7fff7fff;
; VALUES: absolute_bfloats ffa1ffc3 -> 7fa17fc3
define ptx_kernel void @absolute_bfloats(ptr %in, ptr %out) {
  %x = load <2 x bfloat>, ptr %in
  %r = call <2 x bfloat> @llvm.fabs(<2 x bfloat> %x)
  store <2 x bfloat> %r, ptr %out
  ret void
}

; The backend makes both of a copysign.
; CHECK-LABEL: .entry fixed_sign(
; CHECK-NOT: {{neg|abs}}.f32
; CHECK: ret;
; VALUES: fixed_sign 7fc00123 -> ffc00123
define ptx_kernel void @fixed_sign(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %r = call float @llvm.copysign(float %x, float -1.0)
  store float %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry half_sign(
; CHECK-NOT: {{neg|abs}}.f
; CHECK: ret;
; VALUES: half_sign bc007d23 -> fd23
define ptx_kernel void @half_sign(ptr %in, ptr %out) {
  %x = load half, ptr %in
  %y.at = getelementptr half, ptr %in, i64 1
  %y = load half, ptr %y.at
  %r = call half @llvm.copysign(half %x, half %y)
  store half %r, ptr %out
  ret void
}

; A copysign sees the sign of a NaN.
; CHECK-LABEL: .entry gives_sign(
; CHECK: xor.b32
; VALUES: gives_sign 40000000 7fc00000 -> bf800000
define ptx_kernel void @gives_sign(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %y.at = getelementptr float, ptr %in, i64 1
  %y = load float, ptr %y.at
  %n = fneg float %y
  %c = call float @llvm.copysign(float %x, float %n)
  %r = fadd float %c, 1.0
  store float %r, ptr %out
  ret void
}

; A choice passes the bits on.
; CHECK-LABEL: .entry chosen(
; CHECK: xor.b32
; VALUES: chosen 7fc00123 3f800000 -> ffc00123
define ptx_kernel void @chosen(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %y.at = getelementptr float, ptr %in, i64 1
  %y = load float, ptr %y.at
  %n = fneg float %x
  %c = fcmp ogt float %y, 0.0
  %r = select i1 %c, float %n, float %y
  store float %r, ptr %out
  ret void
}

; Arithmetic does not see them.
; CHECK-LABEL: .entry operand(
; CHECK: abs.f32
; VALUES: operand c0000000 40000000 -> 40800000
define ptx_kernel void @operand(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %y.at = getelementptr float, ptr %in, i64 1
  %y = load float, ptr %y.at
  %a = call float @llvm.fabs(float %x)
  %r = fmul float %a, %y
  store float %r, ptr %out
  ret void
}

; Nor does it promise a sign.
; CHECK-LABEL: .entry computed(
; CHECK: neg.f32
; VALUES: computed 3f800000 3f800000 -> c0000000
define ptx_kernel void @computed(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %y.at = getelementptr float, ptr %in, i64 1
  %y = load float, ptr %y.at
  %a = fadd float %x, %y
  %r = fneg float %a
  store float %r, ptr %out
  ret void
}
