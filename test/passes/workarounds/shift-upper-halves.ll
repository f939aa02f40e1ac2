; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The backend still writes what ptxas gets wrong.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=shift-upper-halves -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; Only ptxas sees that the lower half has no use.
; CHECK-LABEL: .entry extended(
; CHECK: ld.global.s16 [[WHOLE:%r[0-9]+]],
; CHECK: shr.u32 %upper, [[WHOLE]], 16;
; BUG-LABEL: .entry extended(
; BUG: ld.global.s16 [[WHOLE:%r[0-9]+]],
; BUG: mov.b32 {{.*}}}, [[WHOLE]];
; VALUES: extended 10005 -> 1
; VALUES: extended 38005 -> 2
define ptx_kernel void @extended(ptr %in, ptr %out) {
  %narrow = load i16, ptr %in
  %whole = sext i16 %narrow to i32
  %halves = bitcast i32 %whole to <2 x i16>
  %upper = extractelement <2 x i16> %halves, i32 1
  %next = getelementptr i16, ptr %in, i64 1
  %other = load i16, ptr %next
  %sum = add i16 %upper, %other
  store i16 %sum, ptr %out
  %lower = extractelement <2 x i16> %halves, i32 0
  %dead = call i16 asm sideeffect "mov.b16 $0, $1;", "=h,h"(i16 %lower)
  ret void
}

; A whole word is unpacked as before.
; CHECK-LABEL: .entry word(
; CHECK-NOT: %upper
; CHECK: mov.b32 {{.*}}}, %r
; VALUES: word 70005 -> 23
define ptx_kernel void @word(ptr %in, ptr %out) {
  %halves = load <2 x i16>, ptr %in
  %frozen = call <2 x i16> asm "mov.b32 $0, $1;", "=r,r"(<2 x i16> %halves)
  %lower = extractelement <2 x i16> %frozen, i32 0
  %upper = extractelement <2 x i16> %frozen, i32 1
  %product = mul i16 %lower, %upper
  store i16 %product, ptr %out
  ret void
}
