; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck --implicit-check-not=abs.s %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=expand-absolutes,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; No integer abs is left, at any width.
; CHECK-LABEL: .entry as_float(
; CHECK: max.s32
; VALUES: as_float 80000000 -> 4f000000
; VALUES: as_float fffffffe -> 40000000
define ptx_kernel void @as_float(ptr %in, ptr %out) {
  %x = load i32, ptr %in
  %a = call i32 @llvm.abs(i32 %x, i1 false)
  %r = uitofp i32 %a to float
  store float %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry widened(
; CHECK: max.s16
; VALUES: widened 8000 -> ffff8000
; VALUES: widened fffb -> 5
define ptx_kernel void @widened(ptr %in, ptr %out) {
  %x = load i16, ptr %in
  %a = call i16 @llvm.abs(i16 %x, i1 false)
  %r = sext i16 %a to i32
  store i32 %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry added(
; VALUES: added 0 80000000 -> 0 80000000
; VALUES: added fffffffb ffffffff -> 0 0
; VALUES: added 5 0 -> a 0
define ptx_kernel void @added(ptr %in, ptr %out) {
  %x = load i64, ptr %in
  %a = call i64 @llvm.abs(i64 %x, i1 false)
  %r = call i64 @llvm.sadd.sat(i64 %x, i64 %a)
  store i64 %r, ptr %out
  ret void
}

; Nor is one whose operand is never the least number.
; CHECK-LABEL: .entry subtracted(
; CHECK: sub.s64 {{.*}}, %sign;
; BUG-LABEL: .entry subtracted(
; BUG: abs.s64
; VALUES: subtracted 0 0 0 0 0 0 ffffffff ffffffff -> ffffffff ffffffff 0 0
define ptx_kernel void @subtracted(ptr %in, ptr %out) {
  %x = load i64, ptr %in
  %y.at = getelementptr i128, ptr %in, i64 1
  %y = load i128, ptr %y.at
  %a = call i64 @llvm.abs(i64 %x, i1 true)
  %wide = sext i64 %a to i128
  %from = xor i128 %y, -1
  %r = call i128 @llvm.usub.sat(i128 %from, i128 %wide)
  store i128 %r, ptr %out
  ret void
}

; That of a float stays.
; CHECK-LABEL: .entry of_float(
; CHECK: abs.f32
; VALUES: of_float bf800000 -> 40000000
define ptx_kernel void @of_float(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %a = call float @llvm.fabs(float %x)
  %r = fadd float %a, %a
  store float %r, ptr %out
  ret void
}
