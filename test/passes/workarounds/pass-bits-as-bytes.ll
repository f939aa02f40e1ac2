; RUN: %ptxld %s --target-cpu=sm_90 -O0 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O0 --disable-pass=pass-bits-as-bytes,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

define void @second(ptr byval([3 x i1]) align 1 %bits, ptr %out) noinline {
  %at = getelementptr i8, ptr %bits, i64 1
  %bit = load volatile i1, ptr %at
  %r = zext i1 %bit to i32
  store i32 %r, ptr %out
  ret void
}

; Each of the three bytes is passed.
; CHECK-LABEL: .entry passed(
; CHECK: .param .align {{[0-9]+}} .b8 param0[3];
; CHECK: st.param.{{v2.b8.*param0|b8.*param0\+1}}]
; BUG-LABEL: .entry passed(
; BUG-NOT: st.param.{{v2.b8.*param0|b8.*param0\+1}}]
; BUG: call.uni
; VALUES: passed 100 -> 1
; VALUES: passed 10001 -> 0
define ptx_kernel void @passed(ptr %in, ptr %out) {
  call void @second(ptr byval([3 x i1]) align 1 %in, ptr %out)
  ret void
}
