; Each kernel sums products of pairs along a row, up to a pair that ends in 1.

; RUN: ptxopt align-rows %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
; RUN: FileCheck --check-prefix=PTX %s < %t.ptx

target triple = "nvptx64-nvidia-cuda"

; The buffer and the width are tested, and not the thread's own row.
; CHECK-LABEL: @pairs(
; CHECK-DAG:   and i32 %{{.*}}, 7
; CHECK-DAG:   and i32 %{{.*}}, 1
; CHECK-DAG:   %a.checked = load i32, ptr addrspace(1) %p.checked, align 4
; CHECK-DAG:   %a = load i32, ptr addrspace(1) %p, align 8
; CHECK-DAG:   %b = load i32, ptr addrspace(1) %p.1, align 4
; PTX-LABEL:   .entry pairs(
; PTX:         ld.global.v2.b32
; VALUES: pairs 2 0 3 4 5 1 -> 11
; VALUES: pairs 3 0 0 3 4 5 1 -> 11
define ptx_kernel void @pairs(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %width = load i32, ptr addrspace(1) %in
  %wide = zext i32 %width to i64
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %zero = zext i32 %thread to i64
  %y = add i64 %zero, 1
  %start = mul i64 %y, %wide
  %row = getelementptr i32, ptr addrspace(1) %in, i64 %start
  br label %loop
loop:
  %p = phi ptr addrspace(1) [%row, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%new, %loop]
  %p.1 = getelementptr i8, ptr addrspace(1) %p, i64 4
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %p.1
  %ab = mul i32 %a, %b
  %new = add i32 %sum, %ab
  %next = getelementptr i8, ptr addrspace(1) %p, i64 8
  %end = icmp eq i32 %b, 1
  br i1 %end, label %done, label %loop
done:
  store i32 %new, ptr addrspace(1) %out
  ret void
}

; In a row that starts one word further, no pair is aligned.
; CHECK-LABEL: @skewed(
; CHECK-NOT:   %a = load i32, ptr addrspace(1) %p, align 8
; CHECK:       ret void
; VALUES: skewed 2 0 0 3 4 5 1 -> 11
define ptx_kernel void @skewed(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %width = load i32, ptr addrspace(1) %in
  %wide = zext i32 %width to i64
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %zero = zext i32 %thread to i64
  %y = add i64 %zero, 1
  %first = mul i64 %y, %wide
  %start = add i64 %first, 1
  %row = getelementptr i32, ptr addrspace(1) %in, i64 %start
  br label %loop
loop:
  %p = phi ptr addrspace(1) [%row, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%new, %loop]
  %p.1 = getelementptr i8, ptr addrspace(1) %p, i64 4
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %p.1
  %ab = mul i32 %a, %b
  %new = add i32 %sum, %ab
  %next = getelementptr i8, ptr addrspace(1) %p, i64 8
  %end = icmp eq i32 %b, 1
  br i1 %end, label %done, label %loop
done:
  store i32 %new, ptr addrspace(1) %out
  ret void
}

; Rows that start anywhere would part the warp.
; CHECK-LABEL: @ragged(
; CHECK-NOT:   {{checked|align 8}}
; CHECK:       ret void
; VALUES: ragged 0 3 0 3 4 5 1 -> 11
define ptx_kernel void @ragged(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %width = load i32, ptr addrspace(1) %in
  %wide = zext i32 %width to i64
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %zero = zext i32 %thread to i64
  %y = add i64 %zero, 1
  %at = getelementptr i32, ptr addrspace(1) %in, i64 %y
  %own = load i32, ptr addrspace(1) %at
  %start = zext i32 %own to i64
  %row = getelementptr i32, ptr addrspace(1) %in, i64 %start
  br label %loop
loop:
  %p = phi ptr addrspace(1) [%row, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%new, %loop]
  %p.1 = getelementptr i8, ptr addrspace(1) %p, i64 4
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %p.1
  %ab = mul i32 %a, %b
  %new = add i32 %sum, %ab
  %next = getelementptr i8, ptr addrspace(1) %p, i64 8
  %end = icmp eq i32 %b, 1
  br i1 %end, label %done, label %loop
done:
  store i32 %new, ptr addrspace(1) %out
  ret void
}

; Only every other step is aligned.
; CHECK-LABEL: @triples(
; CHECK-NOT:   {{checked|align 8}}
; CHECK:       ret void
; VALUES: triples 2 0 3 4 0 5 1 -> 11
define ptx_kernel void @triples(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %width = load i32, ptr addrspace(1) %in
  %wide = zext i32 %width to i64
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %zero = zext i32 %thread to i64
  %y = add i64 %zero, 1
  %start = mul i64 %y, %wide
  %row = getelementptr i32, ptr addrspace(1) %in, i64 %start
  br label %loop
loop:
  %p = phi ptr addrspace(1) [%row, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%new, %loop]
  %p.1 = getelementptr i8, ptr addrspace(1) %p, i64 4
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %p.1
  %ab = mul i32 %a, %b
  %new = add i32 %sum, %ab
  %next = getelementptr i8, ptr addrspace(1) %p, i64 12
  %end = icmp eq i32 %b, 1
  br i1 %end, label %done, label %loop
done:
  store i32 %new, ptr addrspace(1) %out
  ret void
}

; A barrier is not copied.
; CHECK-LABEL: @waits(
; CHECK-NOT:   {{checked|align 8}}
; CHECK:       ret void
; VALUES: waits 2 0 3 4 5 1 -> 11
define ptx_kernel void @waits(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %width = load i32, ptr addrspace(1) %in
  %wide = zext i32 %width to i64
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %zero = zext i32 %thread to i64
  %y = add i64 %zero, 1
  %start = mul i64 %y, %wide
  %row = getelementptr i32, ptr addrspace(1) %in, i64 %start
  br label %loop
loop:
  %p = phi ptr addrspace(1) [%row, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%new, %loop]
  %p.1 = getelementptr i8, ptr addrspace(1) %p, i64 4
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %p.1
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %ab = mul i32 %a, %b
  %new = add i32 %sum, %ab
  %next = getelementptr i8, ptr addrspace(1) %p, i64 8
  %end = icmp eq i32 %b, 1
  br i1 %end, label %done, label %loop
done:
  store i32 %new, ptr addrspace(1) %out
  ret void
}
