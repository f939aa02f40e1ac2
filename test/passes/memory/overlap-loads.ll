; RUN: ptxopt overlap-loads -O3 %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
; RUN: FileCheck --check-prefix=PTX %s < %t.ptx

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @moves(
; CHECK:       %y = load
; CHECK-NEXT:  call void asm sideeffect "", "~{memory}"()
; CHECK-NEXT:  br i1 %large
; PTX-LABEL:   .entry moves(
; PTX-COUNT-2: ld.global
; PTX:         bra
; PTX:         div.u32
; VALUES: moves 4 0 0 5 -> 8
; VALUES: moves 1 0 0 5 -> 6
define ptx_kernel void @moves(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %x = load i32, ptr addrspace(1) %in
  %large = icmp ugt i32 %x, 2
  br i1 %large, label %then, label %join
then:
  %third = udiv i32 12, %x
  br label %join
join:
  %v = phi i32 [%x, %entry], [%third, %then]
  %place = getelementptr i32, ptr addrspace(1) %in, i32 3
  %y = load i32, ptr addrspace(1) %place
  %sum = add i32 %v, %y
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; The `if` may write it.
; CHECK-LABEL: @written(
; CHECK-NOT:   asm
; CHECK:       phi
; CHECK:       %y = load
; VALUES: written 4 -> a
define ptx_kernel void @written(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %x = load i32, ptr addrspace(1) %in
  %large = icmp ugt i32 %x, 2
  br i1 %large, label %then, label %join
then:
  %third = udiv i32 12, %x
  store i32 7, ptr addrspace(1) %in
  br label %join
join:
  %v = phi i32 [%x, %entry], [%third, %then]
  %place = getelementptr i32, ptr addrspace(1) %in, i32 0
  %y = load i32, ptr addrspace(1) %place
  %sum = add i32 %v, %y
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; The `if` may end the thread.
; CHECK-LABEL: @checked(
; CHECK-NOT:   asm
; CHECK:       phi
; CHECK:       %y = load
; VALUES: checked 4 0 0 5 -> 8
define ptx_kernel void @checked(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %x = load i32, ptr addrspace(1) %in
  %large = icmp ugt i32 %x, 2
  br i1 %large, label %then, label %join
then:
  %third = udiv i32 12, %x
  %fits = icmp ne i32 %third, 0
  br i1 %fits, label %join, label %fail
join:
  %v = phi i32 [%x, %entry], [%third, %then]
  %place = getelementptr i32, ptr addrspace(1) %in, i32 3
  %y = load i32, ptr addrspace(1) %place
  %sum = add i32 %v, %y
  store i32 %sum, ptr addrspace(1) %out
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; The `if` picks the place.
; CHECK-LABEL: @chosen(
; CHECK-NOT:   asm
; CHECK:       phi
; CHECK:       %y = load
; VALUES: chosen 6 0 9 -> b
define ptx_kernel void @chosen(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %x = load i32, ptr addrspace(1) %in
  %large = icmp ugt i32 %x, 2
  br i1 %large, label %then, label %join
then:
  %third = udiv i32 12, %x
  br label %join
join:
  %v = phi i32 [%x, %entry], [%third, %then]
  %place = getelementptr i32, ptr addrspace(1) %in, i32 %v
  %y = load i32, ptr addrspace(1) %place
  %sum = add i32 %v, %y
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
