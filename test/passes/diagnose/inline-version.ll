; The PTX version rises for the inline PTX that is left after the optimizer.

; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: %ptxld live.ll --target-cpu=sm_90 -o live.ptx && %ptxas -arch=sm_90 live.ptx
; RUN: grep -x '.version 8.0' live.ptx
; RUN: %ptxld idle.ll --target-cpu=sm_90 -O3 -o - | grep -x '.version 7.8'

; RUN: %fails %ptxld live.ll --target-cpu=sm_90 --max-ptx-version=7.8 -o live.ptx 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=error:
; CHECK:      error: fence.proxy.async needs PTX 8.0, but --max-ptx-version is 7.8
; CHECK-NEXT: live

; One GPU may have had an instruction sooner than another.
; RUN: %ptxld bytes.ll --target-cpu=sm_90 -o - | grep -x '.version 7.8'
; RUN: %ptxld bytes.ll --target-cpu=sm_89 -o bytes.ptx && %ptxas -arch=sm_89 bytes.ptx
; RUN: grep -x '.version 8.1' bytes.ptx

;--- live.ll
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @live() {
  call void asm sideeffect "/* first */ fence.proxy.async; // last", ""()
  ret void
}

;--- idle.ll
target triple = "nvptx64-nvidia-cuda"
define internal void @fence(i1 %wanted) {
  br i1 %wanted, label %yes, label %no
yes:
  call void asm sideeffect "fence.proxy.async;", ""()
  ret void
no:
  ret void
}
define ptx_kernel void @idle() {
  call void @fence(i1 false)
  call void asm sideeffect "{ wgmma_done: /* elect.sync */ } // fence.proxy.async", ""()
  ret void
}

;--- bytes.ll
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @bytes(ptr %out, float %x) {
  %pair = call i16 asm "cvt.rn.satfinite.e4m3x2.f32 $0, $1, $1;", "=h,f"(float %x)
  store i16 %pair, ptr %out
  ret void
}
