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

@count = addrspace(3) global i32 undef

; A count in shared memory is no reason to wait.
; CHECK-LABEL: @counts(
; CHECK:       %y = load
; CHECK:       atomicrmw
; VALUES: counts 4 0 0 5 -> 5
define ptx_kernel void @counts(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %x = load i32, ptr addrspace(1) %in
  %large = icmp ugt i32 %x, 2
  br i1 %large, label %then, label %join
then:
  atomicrmw add ptr addrspace(3) @count, i32 1 monotonic
  br label %join
join:
  %place = getelementptr i32, ptr addrspace(1) %in, i32 3
  %y = load i32, ptr addrspace(1) %place
  store i32 %y, ptr addrspace(1) %out
  ret void
}

; One that acquires may let in another thread's store.
; CHECK-LABEL: @acquires(
; CHECK:       atomicrmw
; CHECK:       %y = load
; VALUES: acquires 4 0 0 5 -> 5
define ptx_kernel void @acquires(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %x = load i32, ptr addrspace(1) %in
  %large = icmp ugt i32 %x, 2
  br i1 %large, label %then, label %join
then:
  atomicrmw add ptr addrspace(3) @count, i32 1 acquire
  br label %join
join:
  %place = getelementptr i32, ptr addrspace(1) %in, i32 3
  %y = load i32, ptr addrspace(1) %place
  store i32 %y, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @divides(
; CHECK:       %y = load
; CHECK-NEXT:  fdiv
; PTX-LABEL:   .entry divides(
; PTX-COUNT-2: ld.global
; PTX:         div.rn.f32
; VALUES: divides 4 0 0 5 -> 8
define ptx_kernel void @divides(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(1) %in
  %f = uitofp i32 %x to float
  %q = fdiv float 12.0, %f
  %v = fptoui float %q to i32
  %place = getelementptr i32, ptr addrspace(1) %in, i32 3
  %y = load i32, ptr addrspace(1) %place
  %sum = add i32 %v, %y
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @shuffles(
; CHECK:       %y = load
; CHECK-NEXT:  shfl
; VALUES: shuffles 4 0 0 5 -> 9
define ptx_kernel void @shuffles(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(1) %in
  %v = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 1, i32 %x, i32 0, i32 31)
  %place = getelementptr i32, ptr addrspace(1) %in, i32 3
  %y = load i32, ptr addrspace(1) %place
  %sum = add i32 %v, %y
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; A load passes no store to global memory, and no barrier.
; CHECK-LABEL: @stores(
; CHECK:       store
; CHECK:       %y = load
; VALUES: stores 3 0 0 5 -> 8
define ptx_kernel void @stores(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(1) %in
  %f = uitofp i32 %x to float
  %q = fdiv float 12.0, %f
  %v = fptoui float %q to i32
  %to = getelementptr i32, ptr addrspace(1) %in, i32 %x
  store i32 %v, ptr addrspace(1) %to
  %place = getelementptr i32, ptr addrspace(1) %in, i32 3
  %y = load i32, ptr addrspace(1) %place
  %sum = add i32 %v, %y
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @waits(
; CHECK:       bar.warp.sync
; CHECK:       %y = load
; VALUES: waits 4 0 0 5 -> 8
define ptx_kernel void @waits(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(1) %in
  %f = uitofp i32 %x to float
  %q = fdiv float 12.0, %f
  %v = fptoui float %q to i32
  call void @llvm.nvvm.bar.warp.sync(i32 1)
  %place = getelementptr i32, ptr addrspace(1) %in, i32 3
  %y = load i32, ptr addrspace(1) %place
  %sum = add i32 %v, %y
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
