; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck --implicit-check-not=copysign.f %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The backend still writes what ptxas gets wrong.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=expand-copysigns -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; Only ptxas sees that the two operands are one, and that the result is negated.
; CHECK-LABEL: .entry own_sign(
; CHECK: and.b32 %sign, %r{{[0-9]+}}, 0x80000000;
; BUG: copysign.f32
; VALUES: own_sign c0000000 -> 40000000
; VALUES: own_sign 40000000 -> c0000000
define ptx_kernel void @own_sign(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %same = call float asm "mov.b32 $0, $1;", "=r,r"(float %x)
  %c = call float @llvm.copysign(float %x, float %same)
  %r = call float asm "xor.b32 $0, $1, 0x80000000;", "=r,r"(float %c)
  store float %r, ptr %out
  ret void
}

; The magnitude may be a constant.
; CHECK-LABEL: .entry unit(
; CHECK: and.b64 %sign, %rd{{[0-9]+}}, 0x8000000000000000;
; VALUES: unit 5 c0000000 -> 0 bff00000
; VALUES: unit 5 7ff80000 -> 0 3ff00000
define ptx_kernel void @unit(ptr %in, ptr %out) {
  %x = load double, ptr %in
  %r = call double @llvm.copysign(double 1.0, double %x)
  store double %r, ptr %out
  ret void
}

; At -O0 the backend leaves the first magnitude undefined.
; VALUES: passed_on 80000001 5 7 -> 80000007
; VALUES: passed_on 1 80000005 80000007 -> 7
define ptx_kernel void @passed_on(ptr %in, ptr %out) {
  %all = load [3 x float], ptr %in
  %a = extractvalue [3 x float] %all, 0
  %b = extractvalue [3 x float] %all, 1
  %c = extractvalue [3 x float] %all, 2
  %first = call float @llvm.copysign(float %b, float %a)
  %r = call float @llvm.copysign(float %c, float %first)
  store float %r, ptr %out
  ret void
}
