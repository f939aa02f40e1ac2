; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %if llvm22 %{ --check-prefixes=CHECK,CHECK22 %} %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The backend still writes what ptxas gets wrong.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=shift-upper-halves -o - | FileCheck --check-prefix=BUG %if llvm22 %{ --check-prefix=BUG22 %} %s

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

; The sum of remainders by a reciprocal. Its extension is made before the loop,
; where only LLVM 23 sees it, and multiplies in 32 bits.
; CHECK-LABEL: .entry product(
; CHECK22: mul.lo.s64 [[WHOLE:%rd[0-9]+]],
; CHECK22: shr.u64 %upper, [[WHOLE]], 32;
; BUG-LABEL: .entry product(
; BUG22: mul.lo.s64 [[WHOLE:%rd[0-9]+]],
; BUG22: mov.b64 {{.*}}}, [[WHOLE]];
; VALUES: product 24924925 7 64 -> 127
define ptx_kernel void @product(ptr %in, ptr %out) {
entry:
  %in.1 = getelementptr i32, ptr %in, i64 1
  %in.2 = getelementptr i32, ptr %in, i64 2
  %inverse = load i32, ptr %in
  %divisor = load i32, ptr %in.1
  %count = load i32, ptr %in.2
  %factor = zext i32 %inverse to i64
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%more, %loop]
  %x = call i32 asm "mov.b32 $0, $1;", "=r,r"(i32 %i)
  %wide = zext i32 %x to i64
  %whole = mul i64 %wide, %factor
  %high = lshr i64 %whole, 32
  %quotient = trunc i64 %high to i32
  %multiple = mul i32 %quotient, %divisor
  %rest = sub i32 %x, %multiple
  %more = add i32 %sum, %rest
  store volatile i32 %more, ptr %out
  %next = add i32 %i, 1
  %end = icmp eq i32 %next, %count
  br i1 %end, label %done, label %loop
done:
  ret void
}
