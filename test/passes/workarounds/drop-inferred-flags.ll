; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is there in LLVM 23 alone.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=drop-inferred-flags -o - \
; RUN:   | FileCheck %s %if llvm23 %{ --check-prefix=BUG %}

target triple = "nvptx64-nvidia-cuda"

; Adding 0 to -0 gives 0.
; CHECK-LABEL: .entry unsigned_zero(
; CHECK: add.rn.f32
; BUG-LABEL: .entry unsigned_zero(
; BUG-NOT: add.rn.f32
; BUG: ret;
; VALUES: unsigned_zero 80000000 -> 0
define ptx_kernel void @unsigned_zero(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %sum = fadd float %x, 0.0
  %most = call float @llvm.maximumnum(float %sum, float -2.0)
  %r = fmul float %most, 3.0
  store float %r, ptr %out
  ret void
}

; Another operation keeps the flag that its source gave it.
; CHECK-LABEL: .entry either_zero(
; CHECK-NOT: add.rn.f32
; CHECK: ret;
define ptx_kernel void @either_zero(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %r = fadd nsz float %x, 0.0
  store float %r, ptr %out
  ret void
}
