; Calls and pointers get a device function; a kernel that is only kept gets none.
; RUN: ptxopt split-called-kernels %s | FileCheck %s --implicit-check-not=@k.llvm.body
; RUN: %ptxld %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

; CHECK: define ptx_kernel void @called(
; CHECK: call void @called.llvm.body(ptr %p)
; CHECK: store ptr @called.llvm.body
; CHECK: define internal void @called.llvm.body(ptr %p) {

@llvm.used = appending global [1 x ptr] [ptr @k], section "llvm.metadata"
define ptx_kernel void @called(ptr %p) "nvvm.maxntid"="64" {
  store i32 1, ptr %p
  ret void
}
define ptx_kernel void @k(ptr %p) {
  call void @called(ptr %p)
  store ptr @called, ptr %p
  ret void
}
