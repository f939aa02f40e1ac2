; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=split-negations,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; A line of a module's own PTX loses nothing.
; CHECK: neg.s16 %a, %a; ret;
module asm ".func own() { .reg .b16 %a;"
module asm "\09neg.s16 %a, %a; ret;"
module asm "}"

; A negation that a maximum takes is split.
; CHECK-LABEL: .entry largest(
; CHECK: not.b32 [[N:%r[0-9]+]],
; CHECK-NEXT: add.s32 [[N]], [[N]], 1;
; BUG: neg.s32
; VALUES: largest 7 2 3 -> 3
define ptx_kernel void @largest(ptr %in, ptr %out) {
  %a = load i32, ptr %in
  %b.at = getelementptr i32, ptr %in, i64 1
  %b = load i32, ptr %b.at
  %c.at = getelementptr i32, ptr %in, i64 2
  %c = load i32, ptr %c.at
  %n = sub i32 0, %a
  %m = call i32 @llvm.smax(i32 %b, i32 %n)
  %r = call i32 @llvm.smax(i32 %c, i32 %m)
  store i32 %r, ptr %out
  ret void
}

; So is one that the backend makes.
; CHECK-LABEL: .entry from_product(
; CHECK-NOT: neg.
; CHECK: ret;
; VALUES: from_product 1 2 3 -> ff000000
define ptx_kernel void @from_product(ptr %in, ptr %out) {
  %a = load i32, ptr %in
  %b.at = getelementptr i32, ptr %in, i64 1
  %b = load i32, ptr %b.at
  %c.at = getelementptr i32, ptr %in, i64 2
  %c = load i32, ptr %c.at
  %n = mul i32 %a, -16777216
  %m = call i32 @llvm.smin(i32 %b, i32 %n)
  %r = call i32 @llvm.smin(i32 %c, i32 %m)
  store i32 %r, ptr %out
  ret void
}

; And every one of 16 bits.
; CHECK-LABEL: .entry saturated(
; CHECK-NOT: neg.
; CHECK: ret;
; BUG: neg.s16
; VALUES: saturated 8000 -> 7fff
define ptx_kernel void @saturated(ptr %in, ptr %out) {
  %a = load i16, ptr %in
  %r = call i16 @llvm.ssub.sat(i16 0, i16 %a)
  store i16 %r, ptr %out
  ret void
}

; Others stay.
; CHECK-LABEL: .entry stored(
; CHECK: neg.s32
; VALUES: stored 7 -> fffffff9
define ptx_kernel void @stored(ptr %in, ptr %out) {
  %a = load i32, ptr %in
  %r = sub i32 0, %a
  store i32 %r, ptr %out
  ret void
}

; Inline PTX stays as it was written.
; CHECK-LABEL: .entry inline_ptx(
; CHECK: neg.s16
; VALUES: inline_ptx 1 -> ffff
define ptx_kernel void @inline_ptx(ptr %in, ptr %out) {
  %a = load i16, ptr %in
  %r = call i16 asm "neg.s16 \09$0, $1;", "=h,h"(i16 %a)
  store i16 %r, ptr %out
  ret void
}
