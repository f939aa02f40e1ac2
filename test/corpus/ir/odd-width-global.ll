; Variables of odd widths assemble.
; RUN: %ptxld %s --export-symbol k --target-cpu sm_80 -O3 -o %t.ptx
; RUN: %ptxas -arch=sm_80 %t.ptx

target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@state = global i2 1
@colour = global i24 70000
define ptx_kernel void @k(ptr %out) {
  %s = load volatile i2, ptr @state
  %c = load volatile i24, ptr @colour
  %wide = zext i2 %s to i24
  %sum = add i24 %wide, %c
  store i24 %sum, ptr %out
  ret void
}
