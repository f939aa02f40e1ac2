; A matrix is loaded from the memory that it is known to be in.

; RUN: %ptxld -O3 --target-cpu=sm_80 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck %s < %t.ptx

@tile = internal addrspace(3) global [4096 x i8] undef, align 32

; CHECK-LABEL: .entry known(
; CHECK:       wmma.load.a.sync.aligned.row.m8n8k32.shared.s4
; CHECK:       wmma.store.d.sync.aligned.row.m8n8k32.global.s32
define ptx_kernel void @known(ptr %out, i64 %at) {
  %from = getelementptr i8, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %at
  %a = call i32 @llvm.nvvm.wmma.m8n8k32.load.a.row.s4.p0(ptr %from)
  call void @llvm.nvvm.wmma.m8n8k32.store.d.row.s32.p0(ptr %out, i32 %a, i32 %a)
  ret void
}

; CHECK-LABEL: .entry either(
; CHECK:       wmma.load.a.sync.aligned.row.m8n8k32.s4
define ptx_kernel void @either(ptr %out, i1 %shared) {
  %from = select i1 %shared, ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr %out
  %a = call i32 @llvm.nvvm.wmma.m8n8k32.load.a.row.s4.p0(ptr %from)
  store i32 %a, ptr %out
  ret void
}
