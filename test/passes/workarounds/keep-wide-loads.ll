; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s -O3 --disable-pass=keep-wide-loads,drop-assumptions,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; The backend drops the assumption, but the load stays where it is.
; CHECK-LABEL: .entry assumed(
; CHECK-COUNT-8: ld.global.v4.b32
; CHECK: st.volatile
; BUG: st.volatile
; BUG: ld.global.b8
; VALUES: assumed 7 -> 7
define ptx_kernel void @assumed(ptr %in, ptr %out) {
  %old = load <32 x i32>, ptr %in, align 16
  %first = extractelement <32 x i32> %old, i32 0
  %small = icmp ult i32 %first, 100
  call void @llvm.assume(i1 %small)
  store volatile i32 0, ptr %in
  store <32 x i32> %old, ptr %out, align 16
  ret void
}
