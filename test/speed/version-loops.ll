; RUN: ptxopt version-loops,simplifycfg %s | FileCheck %s
; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

declare void @llvm.trap()
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()

; A strided index is tested once. The fallback keeps its check; the loop does not.
; CHECK-LABEL: @strided(
; CHECK:         br i1 %{{.*}}, label %loop, label %loop.checked, !prof
; CHECK:       loop.checked:
; CHECK:         br i1 %ok.checked, label %body.checked, label %fail
; CHECK:       loop:
; CHECK-NOT:     label %fail
; CHECK:         store
; CHECK-NOT:     label %fail
; CHECK:       fail:
define ptx_kernel void @strided(ptr %x, i64 %length, i64 %stride, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %body]
  %i = mul i64 %k, %stride
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  %p = getelementptr i32, ptr %x, i64 %i
  store i32 1, ptr %p
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

; An index that is loaded has no range.
; CHECK-LABEL: @gather(
; CHECK-NOT:   .checked
define ptx_kernel void @gather(ptr %x, i64 %length, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %body]
  %p = getelementptr i64, ptr %x, i64 %k
  %i = load i64, ptr %p
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

; With a barrier, a test that depends on the thread must not choose the copy.
; CHECK-LABEL: @barrier_by_thread(
; CHECK-NOT:   .checked
define ptx_kernel void @barrier_by_thread(i64 %length, i64 %n) {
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

; One that depends only on the block may.
; CHECK-LABEL: @barrier_by_block(
; CHECK:       loop.checked:
define ptx_kernel void @barrier_by_block(i64 %length, i64 %n) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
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
