; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there in LLVM 22.
; RUN: %if llvm22 %{ %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=lower-odd-products,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s %}

target triple = "nvptx64-nvidia-cuda"

; Three times -1 is -1.
; CHECK-LABEL: .entry three_lanes(
; CHECK: selp.b32 {{.*}}, -1, 0,
; BUG-LABEL: .entry three_lanes(
; BUG-NOT: selp.b32 {{.*}}, -1, 0,
; BUG: ret;
; VALUES: three_lanes 1 1 1 0 -> ffffffff
; VALUES: three_lanes 1 0 1 0 -> 0
define ptx_kernel void @three_lanes(ptr %in, ptr %out) {
  %x = load <3 x i32>, ptr %in
  %c = icmp sgt <3 x i32> %x, zeroinitializer
  %s = sext <3 x i1> %c to <3 x i32>
  %r = call i32 @llvm.vector.reduce.mul(<3 x i32> %s)
  store i32 %r, ptr %out
  ret void
}
