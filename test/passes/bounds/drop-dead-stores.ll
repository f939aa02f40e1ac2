; RUN: ptxopt drop-dead-stores %s | FileCheck %s --implicit-check-not=asm
; RUN: %ptxld -O3 --allow-undefined %s -o %t.ptx && %ptxas -c -arch=sm_80 %t.ptx
; RUN: grep -c ', 111;' %t.ptx | grep -x 2

declare void @may_stop() nounwind memory(inaccessiblemem: write)

; A store stays if the thread may stop before the next one, even through a
; pointer that nothing else can reach.
; CHECK-LABEL: @checked(
; CHECK:       store i32 111
define ptx_kernel void @checked(ptr noalias %x, i1 %ok) {
  store i32 111, ptr %x
  br i1 %ok, label %pass, label %fail
pass:
  store i32 222, ptr %x
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; CHECK-LABEL: @called(
; CHECK:       store i32 111
define ptx_kernel void @called(ptr %x) {
  store i32 111, ptr %x
  call void @may_stop()
  store i32 222, ptr %x
  ret void
}

; Any other that is overwritten goes, as does one to the stack.
; CHECK-LABEL: @dead(
; CHECK-NOT:   store i32 111
define ptx_kernel void @dead(ptr %x) {
  %slot = alloca i32
  store i32 111, ptr %slot
  call void @may_stop()
  store i32 111, ptr %x
  store i32 222, ptr %x
  ret void
}
