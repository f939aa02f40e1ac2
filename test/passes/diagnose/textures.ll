; A texture's handle is taken from its variable, on any GPU.

; RUN: %ptxld %s -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxld %s --target-cpu=sm_90 -o %t.ptx && FileCheck %s < %t.ptx && %ptxas -arch=sm_90 %t.ptx
; CHECK: .texref picture;
; CHECK: txq.width.b32 {{.*}}, [picture];

@picture = internal addrspace(1) global i64 0, align 8

define ptx_kernel void @width(ptr %out) {
  %handle = call i64 @llvm.nvvm.texsurf.handle.internal.p1(ptr addrspace(1) @picture)
  %width = call i32 @llvm.nvvm.txq.width(i64 %handle)
  store i32 %width, ptr %out
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{ptr addrspace(1) @picture, !"texture", i32 1}
