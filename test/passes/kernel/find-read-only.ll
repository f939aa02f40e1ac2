; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
; RUN: FileCheck %s < %t.ptx

target triple = "nvptx64-nvidia-cuda"

declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)

define internal void @add(ptr noalias readonly %x, ptr %y) {
  %b = load i32, ptr %y
  %at = getelementptr i32, ptr %x, i32 %b
  %a = load i32, ptr %at
  %sum = add i32 %a, %b
  store i32 %sum, ptr %y
  ret void
}

; All that the kernel writes, it writes while nothing may write x.
; CHECK-LABEL: .entry whole(
; CHECK:       ld.global.b32
; CHECK:       ld.global.nc.b32
; VALUES: whole 5 -> 5
define ptx_kernel void @whole(ptr %in, ptr %out) {
  call void @add(ptr %in, ptr %out)
  ret void
}

; A store outside the call may be to x.
; CHECK-LABEL: .entry written_later(
; CHECK-NOT:   .nc
; CHECK:       ret;
define ptx_kernel void @written_later(ptr %in, ptr %out, ptr %other) {
  call void @add(ptr %in, ptr %out)
  store i32 0, ptr %other
  ret void
}

; So may what another thread's call wrote before a barrier.
; CHECK-LABEL: .entry after_barrier(
; CHECK-NOT:   .nc
; CHECK:       ret;
define ptx_kernel void @after_barrier(ptr %in, ptr %out) {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  call void @add(ptr %in, ptr %out)
  ret void
}

; And what one call writes, the next may read.
; CHECK-LABEL: .entry repeated(
; CHECK-NOT:   .nc
; CHECK:       ret;
define ptx_kernel void @repeated(ptr %in, ptr %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %x = getelementptr i32, ptr %in, i64 %i
  %y = getelementptr i32, ptr %out, i64 %i
  call void @add(ptr %x, ptr %y)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
