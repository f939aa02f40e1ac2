; All names of dynamic shared memory alias, at the greatest alignment. Static
; shared memory stays apart.

; RUN: ptxopt place-sections,merge-dynamic-shared %s | FileCheck %s --implicit-check-not=@scratch
; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck --check-prefix=PTX %s < %t.ptx

; CHECK: @__ptxforge_dynamic_shared = external addrspace(3) global [0 x i8], align 128
; CHECK: @fixed = internal addrspace(3) global
@__ptxforge_dynamic_shared = external global [0 x i8]
@scratch = external addrspace(3) global [0 x i32], align 128
@fixed = internal addrspace(3) global i32 undef

; PTX: st.global.b32 {{.*}}, 2;
define ptx_kernel void @k(ptr %out) {
  store i32 1, ptr @__ptxforge_dynamic_shared
  store i32 2, ptr addrspace(3) @scratch
  store volatile i32 3, ptr addrspace(3) @fixed
  %r = load i32, ptr @__ptxforge_dynamic_shared
  store i32 %r, ptr %out
  ret void
}
