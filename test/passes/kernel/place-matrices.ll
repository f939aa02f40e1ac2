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

; Inline `ldmatrix` and `stmatrix` get the one space that they can reach.
; CHECK-LABEL: .entry by_text(
; CHECK:       ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r{{[0-9]+}}}, [%rd{{[0-9]+}}+128];
define ptx_kernel void @by_text(ptr %in, ptr %out) {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %base = addrspacecast ptr addrspace(3) @tile to ptr
  %row = getelementptr [16 x i8], ptr %base, i32 %lane
  %from = getelementptr i8, ptr %row, i64 128
  %given = getelementptr [16 x i8], ptr %in, i32 %lane
  %data = load <4 x i32>, ptr %given
  store <4 x i32> %data, ptr %from
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  %pair = call i32 asm sideeffect "ldmatrix.sync.aligned.m8n8.x1.b16 {$0}, [$1];", "=r,l,~{memory}"(ptr %from)
  %to = getelementptr i32, ptr %out, i32 %lane
  store i32 %pair, ptr %to
  ret void
}

; Text that names a space, or does more with the address, is left alone.
; CHECK-LABEL: .entry text_kept(
; CHECK:       ldmatrix.sync.aligned.m8n8.x1.shared.b16 {
; CHECK:       ldmatrix.sync.aligned.m8n8.x1.b16 {{.*}}; st.u32 [
define ptx_kernel void @text_kept(ptr %offset, ptr %from) {
  %a = call i32 asm sideeffect "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {$0}, [$1];", "=r,l"(ptr %offset)
  %b = call i32 asm sideeffect "ldmatrix.sync.aligned.m8n8.x1.b16 {$0}, [$1]; st.u32 [$1], $2;", "=r,l,r"(ptr %from, i32 %a)
  ret void
}
