; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck %s -DALIGN=%if llvm22 %{16%} %else %{8%} < %t.ptx

; A call that the optimizer makes direct agrees with its callee on the result.
; CHECK-DAG:   .func (.param .align [[ALIGN]] .b8 func_retval0[16]) now_direct
; One through a pointer keeps the alignment of the source type.
; CHECK-DAG:   .func (.param .align 8 .b8 func_retval0[16]) still_indirect
; CHECK-LABEL: .entry k(
; CHECK:       .param .align [[ALIGN]] .b8 retval0[16];

%Four = type { float, float, float, float }
@table = internal constant ptr @now_direct

define internal alignstack(8) %Four @now_direct(ptr %p) noinline {
  %v = load %Four, ptr %p
  ret %Four %v
}
define internal alignstack(8) %Four @still_indirect(ptr %p) {
  %v = load %Four, ptr %p
  ret %Four %v
}
define ptx_kernel void @k(ptr %p, ptr %q) {
  %f = load ptr, ptr @table
  %v = call alignstack(8) %Four %f(ptr %p)
  store %Four %v, ptr %q
  store volatile ptr @still_indirect, ptr %p
  ret void
}
