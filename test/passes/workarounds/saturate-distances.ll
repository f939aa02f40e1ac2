; RUN: %ptxld %s --target-cpu=sm_90 -O0 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O0 --disable-pass=saturate-distances,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; A distance may have its top bit set.
; CHECK-LABEL: .entry from_most(
; CHECK-NOT: %negated
; CHECK: ret;
; BUG: %negated
; VALUES: from_most 7f800001 -> 807ffffe
define ptx_kernel void @from_most(ptr %in, ptr %out) {
  %x = load <4 x i8>, ptr %in
  %a = call <4 x i8> @llvm.umax(<4 x i8> %x, <4 x i8> splat (i8 255))
  %b = call <4 x i8> @llvm.umin(<4 x i8> %x, <4 x i8> splat (i8 255))
  %r = sub <4 x i8> %a, %b
  store <4 x i8> %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry by_choice(
; CHECK-NOT: shr.s64
; CHECK: ret;
; VALUES: by_choice 5 0 0 0 3 0 0 0 -> 2 0 0 80000000
define ptx_kernel void @by_choice(ptr %in, ptr %out) {
  %x = load i128, ptr %in
  %y.at = getelementptr i128, ptr %in, i64 1
  %y = load i128, ptr %y.at
  %a = or i128 %x, -170141183460469231731687303715884105728
  %b = and i128 %y, 255
  %c = icmp ugt i128 %a, %b
  %d = sub i128 %a, %b
  %e = sub i128 %b, %a
  %r = select i1 %c, i128 %d, i128 %e
  store i128 %r, ptr %out
  ret void
}

; A type that has a maximum is left alone.
; CHECK-LABEL: .entry of_words(
; CHECK-COUNT-1: sub.s32
; CHECK-NEXT: st.
; VALUES: of_words 4 -> 5
define ptx_kernel void @of_words(ptr %in, ptr %out) {
  %x = load i32, ptr %in
  %a = call i32 @llvm.umax(i32 %x, i32 9)
  %b = call i32 @llvm.umin(i32 %x, i32 9)
  %r = sub i32 %a, %b
  store i32 %r, ptr %out
  ret void
}
