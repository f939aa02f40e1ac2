; An array read is made before the check of a key that was just loaded, unless that
; check may be what makes it safe.
; RUN: ptxopt 'function(lift-loads)' %s | FileCheck %s
; RUN: %ptxld -O3 --target-cpu=sm_90 %s -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
; RUN: FileCheck --check-prefix=PTX %s < %t.ptx

target triple = "nvptx64-nvidia-cuda"

; Not so a read at the key, of a raw pointer, or after a store.
; CHECK-LABEL: @scatter(
; CHECK:       %value = load
; CHECK-NEXT:  br i1 %fits
; CHECK:       %keyed = load
; CHECK:       %raw = load
; CHECK:       %later = load
; CHECK:       freeze i32 %value
; CHECK:       call void @llvm.nvvm.nanosleep
; PTX-LABEL:   .entry scatter(
; PTX-COUNT-2: ld.global
; PTX:         bra
; PTX-COUNT-3: ld.global
define ptx_kernel void @scatter(ptr addrspace(1) %keys, ptr addrspace(1) %x, ptr addrspace(1) %y, i64 %i) {
  %key = load i32, ptr addrspace(1) %keys, !ptxforge.array_read !0
  %wide = zext i32 %key to i64
  %fits = icmp ult i64 %wide, 256
  br i1 %fits, label %passed, label %failed
passed:
  %at = getelementptr inbounds i32, ptr addrspace(1) %x, i64 %i
  %value = load i32, ptr addrspace(1) %at, !ptxforge.array_read !0
  %bin = getelementptr inbounds i32, ptr addrspace(1) %y, i64 %wide
  %keyed = load i32, ptr addrspace(1) %bin, !ptxforge.array_read !0
  %raw = load i32, ptr addrspace(1) %x
  %two = add i32 %value, %keyed
  %three = add i32 %two, %raw
  store i32 %three, ptr addrspace(1) %bin
  %later = load i32, ptr addrspace(1) %y, !ptxforge.array_read !0
  store i32 %later, ptr addrspace(1) %keys
  ret void
failed:
  call void @llvm.trap()
  unreachable
}

; This check shows that the array has a first element.
; CHECK-LABEL: @below_length(
; CHECK:       br i1 %fits
; CHECK:       %first = load
define i32 @below_length(ptr addrspace(1) %keys, ptr addrspace(1) %x, i32 %length) {
  %key = load i32, ptr addrspace(1) %keys, !ptxforge.array_read !0
  %fits = icmp ult i32 %key, %length
  br i1 %fits, label %passed, label %failed
passed:
  %first = load i32, ptr addrspace(1) %x, !ptxforge.array_read !0
  ret i32 %first
failed:
  call void @llvm.trap()
  unreachable
}

; With an earlier test of the key, this one bounds the index.
; CHECK-LABEL: @above_index(
; CHECK:       br i1 %fits
; CHECK:       %value = load
define i32 @above_index(ptr addrspace(1) %keys, ptr addrspace(1) %x, i64 %i) {
  %key = load i64, ptr addrspace(1) %keys, !ptxforge.array_read !0
  %ordered = icmp ult i64 %i, %key
  br i1 %ordered, label %second, label %failed
second:
  %fits = icmp ult i64 %key, 256
  br i1 %fits, label %passed, label %failed
passed:
  %at = getelementptr inbounds i32, ptr addrspace(1) %x, i64 %i
  %value = load i32, ptr addrspace(1) %at, !ptxforge.array_read !0
  ret i32 %value
failed:
  call void @llvm.trap()
  unreachable
}

; The key is a tag, and only under it is the field beside it an index.
; CHECK-LABEL: @payload(
; CHECK:       br i1 %fits
; CHECK:       %value = load
define i32 @payload(ptr addrspace(1) %item, ptr addrspace(1) %x) {
  %field = getelementptr inbounds i32, ptr addrspace(1) %item, i64 1
  %index = load i32, ptr addrspace(1) %field
  %tag = load i32, ptr addrspace(1) %item, !ptxforge.array_read !0
  %fits = icmp ult i32 %tag, 2
  br i1 %fits, label %passed, label %failed
passed:
  %at = getelementptr inbounds i32, ptr addrspace(1) %x, i32 %index
  %value = load i32, ptr addrspace(1) %at, !ptxforge.array_read !0
  ret i32 %value
failed:
  call void @llvm.trap()
  unreachable
}

!0 = !{}
