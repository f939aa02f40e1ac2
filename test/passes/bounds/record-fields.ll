; RUN: ptxopt merge-checks %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; Both ends of an edge are fetched before the first is checked.
; CHECK-LABEL: @fields(
; CHECK-NOT:   br
; CHECK:       %b = load
; VALUES: fields 1 5 -> 0 5
define ptx_kernel void @fields(ptr %in, ptr %out) "ptxforge-rust" {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %edge = getelementptr inbounds [2 x i32], ptr %in, i32 %t
  %a = load i32, ptr %edge
  %a.fits = icmp ult i32 %a, 8
  br i1 %a.fits, label %second, label %fail
second:
  %edge.1 = getelementptr inbounds i8, ptr %edge, i64 4
  %b = load i32, ptr %edge.1
  %b.fits = icmp ult i32 %b, 8
  br i1 %b.fits, label %passed, label %fail
passed:
  %to = getelementptr i32, ptr %out, i32 %a
  store i32 %b, ptr %to
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; The next element may not be there.
; CHECK-LABEL: @elements(
; CHECK:       br i1 %a.fits
; CHECK:       %b = load
define ptx_kernel void @elements(ptr %in, ptr %out) "ptxforge-rust" {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %edge = getelementptr inbounds i32, ptr %in, i32 %t
  %a = load i32, ptr %edge
  %a.fits = icmp ult i32 %a, 8
  br i1 %a.fits, label %second, label %fail
second:
  %edge.1 = getelementptr inbounds i8, ptr %edge, i64 4
  %b = load i32, ptr %edge.1
  %b.fits = icmp ult i32 %b, 8
  br i1 %b.fits, label %passed, label %fail
passed:
  %to = getelementptr i32, ptr %out, i32 %a
  store i32 %b, ptr %to
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; Nor need all of a struct in C.
; CHECK-LABEL: @in_c(
; CHECK:       br i1 %a.fits
; CHECK:       %b = load
define ptx_kernel void @in_c(ptr %in, ptr %out) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %edge = getelementptr inbounds [2 x i32], ptr %in, i32 %t
  %a = load i32, ptr %edge
  %a.fits = icmp ult i32 %a, 8
  br i1 %a.fits, label %second, label %fail
second:
  %edge.1 = getelementptr inbounds i8, ptr %edge, i64 4
  %b = load i32, ptr %edge.1
  %b.fits = icmp ult i32 %b, 8
  br i1 %b.fits, label %passed, label %fail
passed:
  %to = getelementptr i32, ptr %out, i32 %a
  store i32 %b, ptr %to
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; CHECK-LABEL: @written(
; CHECK:       br i1 %a.fits
; CHECK:       %b = load
define ptx_kernel void @written(ptr %in, ptr %out) "ptxforge-rust" {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %edge = getelementptr inbounds [2 x i32], ptr %in, i32 %t
  %a = load i32, ptr %edge
  %a.fits = icmp ult i32 %a, 8
  br i1 %a.fits, label %second, label %fail
second:
  store i32 0, ptr %out
  %edge.1 = getelementptr inbounds i8, ptr %edge, i64 4
  %b = load i32, ptr %edge.1
  %b.fits = icmp ult i32 %b, 8
  br i1 %b.fits, label %passed, label %fail
passed:
  %to = getelementptr i32, ptr %out, i32 %a
  store i32 %b, ptr %to
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
