; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=retype-stored-floats,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; A float of which a part is stored becomes an integer first.
; CHECK-LABEL: .entry odd_float(
; CHECK: add.rn.f32 [[R:%r[0-9]+]],
; CHECK: or.b32 [[R]], [[R]], 0;
; CHECK-NEXT: st.global.b8 {{.*}}, [[R]];
; BUG: add.rn.f32 [[R:%r[0-9]+]],
; BUG: st.global.b8 {{.*}}, [[R]];
; VALUES: odd_float 3f800055 -> 5500 40
define ptx_kernel void @odd_float(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %r = fadd float %x, %x
  %odd = getelementptr i8, ptr %out, i64 1
  store float %r, ptr %odd, align 1
  ret void
}

; CHECK-LABEL: .entry odd_double(
; CHECK: or.b64 [[R:%rd[0-9]+]], [[R]], 0;
; VALUES: odd_double 55 3ff00000 -> 5500 0 40
define ptx_kernel void @odd_double(ptr %in, ptr %out) {
  %x = load double, ptr %in
  %r = fadd double %x, %x
  %odd = getelementptr i8, ptr %out, i64 1
  store double %r, ptr %odd, align 1
  ret void
}

; CHECK-LABEL: .entry odd_half(
; CHECK: or.b16 [[R:%rs[0-9]+]], [[R]], 0;
; VALUES: odd_half 3c55 -> 405500
define ptx_kernel void @odd_half(ptr %in, ptr %out) {
  %x = load half, ptr %in
  %r = fadd half %x, %x
  %odd = getelementptr i8, ptr %out, i64 1
  store half %r, ptr %odd, align 1
  ret void
}

; One that is stored whole does not.
; CHECK-LABEL: .entry whole(
; CHECK-NOT: or.b
; CHECK: ret;
; VALUES: whole 0 3ff00000 -> 0 40000000
define ptx_kernel void @whole(ptr %in, ptr %out) {
  %x = load double, ptr %in
  %r = fadd double %x, %x
  store double %r, ptr %out
  ret void
}
