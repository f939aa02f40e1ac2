; RUN: ptxopt version-loops,simplifycfg %s | FileCheck %s
; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; With a barrier, a test that depends on the thread chooses the copy by a vote.
; Threads that have left the kernel take no part.
; CHECK-LABEL: @votes(
; CHECK:       [[ALL:%.*]] = call i1 @llvm.nvvm.barrier.cta.red.and.aligned.all(i32 0,
; CHECK-NEXT:  br i1 [[ALL]], label %{{.*}}, label %loop.checked
define ptx_kernel void @votes(i64 %length, i64 %n) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %start = zext i32 %id to i64
  %few = icmp ult i32 %id, 64
  br i1 %few, label %loop, label %done
loop:
  %k = phi i64 [0, %entry], [%next, %body]
  %i = add i64 %k, %start
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

; The other threads would meet the vote at their own barrier.
; CHECK-LABEL: @others_wait(
; CHECK-NOT:   .checked
define ptx_kernel void @others_wait(i64 %length, i64 %n) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %start = zext i32 %id to i64
  %few = icmp ult i32 %id, 64
  br i1 %few, label %loop, label %done
loop:
  %k = phi i64 [0, %entry], [%next, %body]
  %i = add i64 %k, %start
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

; Another warp may be waiting for the store, before it comes to the loop.
; CHECK-LABEL: @signals(
; CHECK-NOT:   .checked
define ptx_kernel void @signals(i64 %length, i64 %n, ptr %flag) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %start = zext i32 %id to i64
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %body]
  %i = add i64 %k, %start
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  store volatile i32 1, ptr %flag
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

; Such a barrier may be for some threads, or be met at another copy.
; CHECK-LABEL: @named(
; CHECK-NOT:   .checked
define ptx_kernel void @named(i64 %length, i64 %n) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %start = zext i32 %id to i64
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %body]
  %i = add i64 %k, %start
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  call void @llvm.nvvm.barrier.cta.sync.aligned.count(i32 1, i32 64)
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

; CHECK-LABEL: @unaligned(
; CHECK-NOT:   .checked
define ptx_kernel void @unaligned(i64 %length, i64 %n) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %start = zext i32 %id to i64
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %body]
  %i = add i64 %k, %start
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

; Only its caller knows which threads call it.
; CHECK-LABEL: @called(
; CHECK-NOT:   .checked
define void @called(i64 %length, i64 %n) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %start = zext i32 %id to i64
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %body]
  %i = add i64 %k, %start
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}
