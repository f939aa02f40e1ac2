; The branch for a newer GPU is gone even at -O0, and roots are exact.
; RUN: ptxopt fold-reflect %s --target-cpu=sm_80 | FileCheck %s --implicit-check-not='call void'
; RUN: %ptxld %s --target-cpu=sm_80 -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; CHECK: store i32 1, ptr %p

; On the newer GPU it stays.
; RUN: ptxopt fold-reflect %s --target-cpu=sm_90 | FileCheck %s --check-prefix=NEW
; NEW: call void @llvm.nvvm.barrier.cluster.arrive()

@arch = constant [12 x i8] c"__CUDA_ARCH\00"
@precise = constant [17 x i8] c"__CUDA_PREC_SQRT\00"
declare i32 @__nvvm_reflect(ptr)

define ptx_kernel void @k(ptr %p) {
  %arch = call i32 @__nvvm_reflect(ptr @arch)
  %is_new = icmp uge i32 %arch, 900
  br i1 %is_new, label %new, label %all
new:
  call void @llvm.nvvm.barrier.cluster.arrive()
  br label %all
all:
  %precise = call i32 @__nvvm_reflect(ptr @precise)
  store i32 %precise, ptr %p
  ret void
}
