; RUN: %ptxld %s --target-cpu=sm_75 -O3 -o %t.ptx && FileCheck --implicit-check-not=setp.nan %s < %t.ptx
; RUN: %ptxas -arch=sm_75 %t.ptx
;
; A GPU that has the instruction is left to use it.
; RUN: %ptxld %s --target-cpu=sm_80 -O3 -o - | FileCheck --check-prefix=NATIVE --implicit-check-not='inline asm' %s
; NATIVE: and.b32 {{.*}}, 0x7fff7fff;
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_75 -O3 --disable-pass=lower-bfloat-signs -o - | FileCheck --check-prefix=BUG %s
; BUG: setp.nan.f32

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: .entry absolute(
; CHECK-COUNT-2: and.b16 {{.*}}, 0x7fff;
; VALUES: absolute ffa1bf80 -> 7fa13f80
define ptx_kernel void @absolute(ptr %in, ptr %out) {
  %x = load <2 x bfloat>, ptr %in
  %r = call <2 x bfloat> @llvm.fabs(<2 x bfloat> %x)
  store <2 x bfloat> %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry negative(
; CHECK: and.b16 {{.*}}, 0x7fff;
; CHECK: or.b16 {{.*}}, -32768;
; VALUES: negative 7fa1 -> ffa1
define ptx_kernel void @negative(ptr %in, ptr %out) {
  %x = load bfloat, ptr %in
  %r = call bfloat @llvm.copysign(bfloat %x, bfloat -1.0)
  store bfloat %r, ptr %out
  ret void
}
