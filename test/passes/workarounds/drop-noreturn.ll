; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=drop-noreturn,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s
;
; Without the pass, the link is refused.
; RUN: %fails %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=drop-noreturn -o %t.ptx 2>&1 | FileCheck --check-prefix=REFUSED --implicit-check-not=error: %s
; REFUSED-COUNT-2: error: a call that does not return could be compiled wrongly
; REFUSED: the pass drop-noreturn rewrites this; unless --disable-pass names it, this is a bug in ptxforge

target triple = "nvptx64-nvidia-cuda"

; No function or prototype is declared .noreturn.
; CHECK-NOT: .noreturn
; BUG-COUNT-2: .noreturn
define void @stop(ptr %out) noreturn noinline {
  store volatile i32 1, ptr %out
  call void @llvm.nvvm.exit()
  unreachable
}

define ptx_kernel void @k(ptr %out, ptr %other, i1 %direct) {
  br i1 %direct, label %known, label %unknown
known:
  call void @stop(ptr %out)
  unreachable
unknown:
  call void %other(ptr %out) noreturn
  unreachable
}
