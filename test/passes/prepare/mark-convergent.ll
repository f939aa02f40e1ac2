; RUN: ptxopt mark-convergent %s | FileCheck %s

; So the optimizer does not copy the barrier into the arms of the branch.
; RUN: %ptxld %s -O3 -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: grep -c bar.sync %t.ptx | grep -x 1

; CHECK: define void @plain() {
define void @plain() {
  ret void
}

; The device crate says so where its inline PTX involves no other thread.
; CHECK: define void @alone(ptr %p) {
define void @alone(ptr %p) {
  call void asm sideeffect "prefetch.L2 [$0]; // one thread", "l"(ptr %p) convergent
  ret void
}

; CHECK: define void @calls_out() [[MARK:#[0-9]+]]
declare void @elsewhere()
define void @calls_out() {
  call void @elsewhere()
  ret void
}

; CHECK: define void @holder() [[MARK]]
define void @holder() {
  call void asm sideeffect "bar.sync 0;", ""()
  ret void
}

; CHECK: define ptx_kernel void @k(ptr %p) [[MARK]]
; CHECK: attributes [[MARK]] = { convergent }
define ptx_kernel void @k(ptr %p) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %live = icmp ult i32 %thread, 5
  br i1 %live, label %before, label %middle
before:
  store volatile i32 1, ptr %p
  br label %middle
middle:
  call void @holder()
  br i1 %live, label %after, label %end
after:
  store volatile i32 2, ptr %p
  br label %end
end:
  ret void
}
