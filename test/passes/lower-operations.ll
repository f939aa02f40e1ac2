; RUN: ptxopt lower-operations %s | FileCheck %s
; RUN: %ptxld %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: %ptxld %s -O3 -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

; The address of a driver's function is that of a wrapper; calls stay direct.
; CHECK: @release = global ptr @free.llvm.
@release = global ptr @free
declare void @free(ptr)

; CHECK-LABEL: @k(
; CHECK-SAME: [[ATTRIBUTES:#[0-9]+]]
; CHECK:      load atomic i64, ptr %p syncscope("block") acquire
; CHECK:      lshr i192
; CHECK:      @llvm.fshl.i128(
; CHECK:      call void @free(ptr @release)
; CHECK:      attributes [[ATTRIBUTES]] = { "nvvm.reqntid"="64" }
define ptx_kernel void @k(ptr %p, i96 %odd, i128 %even) sspreq "nvvm.maxntid"="128" "nvvm.reqntid"="64" {
  %v = load atomic <2 x i32>, ptr %p syncscope("block") acquire, align 8
  %a = call i96 @llvm.fshl(i96 %odd, i96 1, i96 %odd)
  %b = call i128 @llvm.fshl(i128 %even, i128 1, i128 %even)
  store volatile <2 x i32> %v, ptr %p
  store volatile i96 %a, ptr %p
  store volatile i128 %b, ptr %p
  call void @free(ptr @release)
  ret void
}
