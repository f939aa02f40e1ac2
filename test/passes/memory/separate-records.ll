; RUN: ptxopt separate-records %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; The input is where to read in the output, which is first 1 to 7, and the running
; sums of three words go to its middle. The later two loads take bytes 4 to 11 of
; their record, and the stores 0 to 11.
; CHECK-LABEL: @sums(
; CHECK:         [[GAP:%.*]] = sub i64 %{{.*}}, -7
; CHECK-NEXT:    [[APART:%.*]] = icmp uge i64 [[GAP]], 19
; CHECK-NEXT:    br i1 [[APART]], label %overlapping.apart, label %overlapping
; CHECK:       overlapping.apart:
; CHECK-NEXT:    load
; CHECK-NEXT:    load
; CHECK-NEXT:    store
; CHECK:       overlapping:
; CHECK-NEXT:    store
; VALUES: sums 0 -> 1 2 3 1 3 6 7
; VALUES: sums 1 -> 1 2 3 2 5 7 7
; VALUES: sums 2 -> 1 2 3 3 6 c 7
; VALUES: sums 4 -> 1 2 3 5 b 12 7
define ptx_kernel void @sums(ptr %in, ptr %out) {
entry:
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %out
  %rest = getelementptr i32, ptr %out, i64 4
  store <3 x i32> <i32 5, i32 6, i32 7>, ptr %rest
  %start = load i32, ptr %in
  %address = ptrtoint ptr %out to i64
  %bytes = mul i32 %start, 4
  %offset = zext i32 %bytes to i64
  %read = add i64 %address, %offset
  %x = inttoptr i64 %read to ptr addrspace(1)
  %written = add i64 %address, 12
  %y = inttoptr i64 %written to ptr addrspace(1)
  %a = load i32, ptr addrspace(1) %x
  store i32 %a, ptr addrspace(1) %y
  %x1 = getelementptr i32, ptr addrspace(1) %x, i64 1
  %b = load i32, ptr addrspace(1) %x1
  %ab = add i32 %a, %b
  %y1 = getelementptr i32, ptr addrspace(1) %y, i64 1
  store i32 %ab, ptr addrspace(1) %y1
  %x2 = getelementptr i32, ptr addrspace(1) %x, i64 2
  %c = load i32, ptr addrspace(1) %x2
  %abc = add i32 %ab, %c
  %y2 = getelementptr i32, ptr addrspace(1) %y, i64 2
  store i32 %abc, ptr addrspace(1) %y2
  ret void
}

; No load passes a barrier.
; CHECK-LABEL: @barrier(
; CHECK-NOT:   overlapping
define ptx_kernel void @barrier(ptr addrspace(1) %x, ptr addrspace(1) %y) {
  store i32 1, ptr addrspace(1) %y
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %a = load i32, ptr addrspace(1) %x
  %x1 = getelementptr i32, ptr addrspace(1) %x, i64 1
  %b = load i32, ptr addrspace(1) %x1
  %ab = add i32 %a, %b
  store i32 %ab, ptr addrspace(1) %y
  ret void
}

; Nor a fence.
; CHECK-LABEL: @fenced(
; CHECK-NOT:   overlapping
define ptx_kernel void @fenced(ptr addrspace(1) %x, ptr addrspace(1) %y) {
  store i32 1, ptr addrspace(1) %y
  fence acquire
  %a = load i32, ptr addrspace(1) %x
  %x1 = getelementptr i32, ptr addrspace(1) %x, i64 1
  %b = load i32, ptr addrspace(1) %x1
  %ab = add i32 %a, %b
  store i32 %ab, ptr addrspace(1) %y
  ret void
}
