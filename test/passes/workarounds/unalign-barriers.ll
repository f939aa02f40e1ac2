; RUN: %ptxld %s --target-cpu=sm_90 -O3 -Wno-duplicated-barrier -o %t.ptx
; RUN: FileCheck %s < %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

@flag = internal addrspace(3) global i32 undef

; A barrier in both arms of a branch on the thread takes the form that allows it.
; So does that of a function which both arms call.
; CHECK-LABEL: .entry divided(
; CHECK-NOT:   bar.sync
; CHECK:       barrier.sync 0;
; CHECK-NOT:   bar.sync
define ptx_kernel void @divided(ptr %in, ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %writes = icmp eq i32 %t, 3
  br i1 %writes, label %writer, label %reader
writer:
  %value = load i32, ptr %in
  store i32 %value, ptr addrspace(3) @flag
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  call void @report(ptr %out, i32 3)
  ret void
reader:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  call void @report(ptr %out, i32 %t)
  ret void
}

define internal void @report(ptr %out, i32 %t) {
  %value = load i32, ptr addrspace(3) @flag
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %to = getelementptr i32, ptr %out, i32 %t
  store i32 %value, ptr %to
  ret void
}

; If the whole block takes one arm, the quicker form stays.
; CHECK-LABEL: .entry united(
; CHECK-NOT:   barrier.sync
; CHECK:       bar.sync 0;
; CHECK-NOT:   barrier.sync
define ptx_kernel void @united(ptr %out, i1 %writes) {
  br i1 %writes, label %writer, label %reader
writer:
  store i32 1, ptr %out
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
reader:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  store i32 2, ptr %out
  ret void
}
