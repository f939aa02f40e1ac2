; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there in LLVM 22.
; RUN: %if llvm22 %{ %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=drop-sign-shift-flags,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s %}
;
; Without the pass, the link is refused.
; RUN: %if llvm22 %{ %fails %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=drop-sign-shift-flags -o %t.ptx 2>&1 | FileCheck --check-prefix=REFUSED --implicit-check-not=error: %s %}
; REFUSED-COUNT-2: error: a shift into the sign bit could be compiled wrongly
; REFUSED: the pass drop-sign-shift-flags rewrites this; unless --disable-pass names it, this is a bug in ptxforge

target triple = "nvptx64-nvidia-cuda"

; The factor 1 << 31 does not fit a signed multiplication.
; CHECK-LABEL: .entry into_sign(
; CHECK-NOT: mul.wide.s32
; CHECK: ret;
; BUG: mul.wide.s32 {{.*}}, -2147483648;
; VALUES: into_sign ffffffff -> 80000000 ffffffff
define ptx_kernel void @into_sign(ptr %in, ptr %out) {
  %x = load i32, ptr %in
  %top = shl nsw i32 %x, 31
  %r = sext i32 %top to i64
  store i64 %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry into_short_sign(
; CHECK-NOT: mul.wide.s16
; CHECK: ret;
; VALUES: into_short_sign ffff -> ffff8000
define ptx_kernel void @into_short_sign(ptr %in, ptr %out) {
  %x = load i16, ptr %in
  %top = shl nsw i16 %x, 15
  %r = sext i16 %top to i32
  store i32 %r, ptr %out
  ret void
}

; A smaller one does.
; CHECK-LABEL: .entry below_sign(
; CHECK: mul.wide.s32 {{.*}}, 16;
; VALUES: below_sign ffffffff -> fffffff0 ffffffff
define ptx_kernel void @below_sign(ptr %in, ptr %out) {
  %x = load i32, ptr %in
  %top = shl nsw i32 %x, 4
  %r = sext i32 %top to i64
  store i64 %r, ptr %out
  ret void
}
