; libdevice is packed too, and a replay uses no other. A cubin needs a toolkit.

; REQUIRES: cuda
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: ptxld %s -O3 -o out.ptx --reproduce=ptx.tar && grep 'math: libdevice' out.ptx
; RUN: tar xf ptx.tar && cd ptx && ptxld @response.txt -MF deps && cmp out.ptx ../out.ptx
; RUN: grep '^  cuda/nvvm/libdevice/libdevice.10.bc' deps

; RUN: cd %t && ptxld %s -O3 --target-cpu=sm_90 -o out.cubin --reproduce=cubin.tar
; RUN: tar xf cubin.tar && cd cubin && ptxld @response.txt && cmp out.cubin ../out.cubin

define ptx_kernel void @kernel(ptr %out, float %x) {
  %y = call float @llvm.sin.f32(float %x)
  store float %y, ptr %out
  ret void
}
