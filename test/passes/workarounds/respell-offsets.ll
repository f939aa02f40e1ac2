; RUN: %ptxld %s --target-cpu=sm_90 -O0 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O0 --disable-pass=respell-offsets,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; An address before a variable is a sum; a negative number stays.
; CHECK-DAG: before = generic(table)+-4;
; CHECK-DAG: number = -1;
; CHECK-DAG: packed[9] = {1, 0xFF(generic(table)+-8),
; BUG: before = generic(table)-4;
@table = addrspace(1) global [3 x i32] [i32 5, i32 6, i32 7]
@before = addrspace(1) global ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(1) @table to ptr), i64 -4)
@packed = addrspace(1) global <{ i8, ptr }> <{ i8 1, ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(1) @table to ptr), i64 -8) }>
@number = addrspace(1) global i32 -1

; CHECK-LABEL: .entry from_one(
; VALUES: from_one 2 -> 6
define ptx_kernel void @from_one(ptr %in, ptr %out) {
  %i = load i32, ptr %in
  %base = load ptr, ptr addrspace(1) @before
  %at = getelementptr i32, ptr %base, i32 %i
  %r = load i32, ptr %at
  store i32 %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry from_two(
; VALUES: from_two 4 -> 6
define ptx_kernel void @from_two(ptr %in, ptr %out) {
  %i = load i32, ptr %in
  %field = getelementptr i8, ptr addrspace(1) @packed, i64 1
  %base = load ptr, ptr addrspace(1) %field, align 1
  %at = getelementptr i32, ptr %base, i32 %i
  %n = load i32, ptr addrspace(1) @number
  %v = load i32, ptr %at
  %r = add i32 %v, %n
  store i32 %r, ptr %out
  ret void
}
