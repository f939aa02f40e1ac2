; RUN: ptxopt guard-stack-atomics %s | FileCheck %s
; RUN: %ptxld %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

; Where the memory is unknown, the code asks.
; CHECK-LABEL: @unknown(
; CHECK: @llvm.nvvm.isspacep.local(ptr %p)
; CHECK: load i32, ptr %p
; CHECK: atomicrmw add ptr %p, i32 1 acquire
define void @unknown(ptr %p) {
  atomicrmw add ptr %p, i32 1 acquire
  ret void
}

; On the stack it is a plain access; a kernel's pointer is left alone.
; CHECK-LABEL: @k(
; CHECK-NEXT: alloca
; CHECK-NEXT: store i32 0, ptr %slot, align 4
; CHECK-NEXT: atomicrmw add ptr %p, i32 1 acquire
define ptx_kernel void @k(ptr %p) {
  %slot = alloca i32
  store atomic i32 0, ptr %slot release, align 4
  atomicrmw add ptr %p, i32 1 acquire
  call void @unknown(ptr %slot)
  ret void
}
