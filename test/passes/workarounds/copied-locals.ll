; A variable that is a copy of an argument gives way to the argument, which must not
; then be read as local memory. Without the workaround it is.
; RUN: %ptxld -O3 --target-cpu=sm_90 %s -o %t.ptx && FileCheck %s < %t.ptx && %ptxas -arch=sm_90 %t.ptx
; RUN: ptxopt 'function(infer-address-spaces,instcombine<no-verify-fixpoint>)' %s | FileCheck %s --check-prefix=BUG
; RUN: ptxopt 'function(hide-copied-locals,infer-address-spaces,show-copied-locals,instcombine<no-verify-fixpoint>)' %s \
; RUN:   | FileCheck %s --check-prefix=IR --implicit-check-not=freeze

; CHECK-NOT: cvta.to.local
; BUG:       addrspacecast ptr %from to ptr addrspace(5)
; IR-LABEL:  @pick(
; IR-NOT:    addrspace(5)
; IR:        ret i32

target triple = "nvptx64-nvidia-cuda"

define internal i32 @pick(ptr noalias readonly align 4 dereferenceable(400) %from, i64 %index) noinline {
  %copy = alloca [100 x i32], align 4
  call void @llvm.memcpy(ptr align 4 %copy, ptr align 4 %from, i64 400, i1 false)
  %place = getelementptr inbounds i32, ptr %copy, i64 %index
  %value = load i32, ptr %place
  ret i32 %value
}

; One with lifetime markers is in view again too, or it could never leave the stack.
; IR-LABEL: @marked(
; IR-NOT:   addrspace(5)
; IR:       ret i32
define i32 @marked(ptr %from, i64 %index) {
  %copy = alloca [4 x i32], align 4
  call void @llvm.lifetime.start(ptr %copy)
  call void @llvm.memcpy(ptr align 4 %copy, ptr align 4 %from, i64 16, i1 false)
  store i32 1, ptr %copy
  %place = getelementptr inbounds i32, ptr %copy, i64 %index
  %value = load i32, ptr %place
  call void @llvm.lifetime.end(ptr %copy)
  ret i32 %value
}

; A variable that is not copied is still known to be local.
; IR-LABEL: @run(
; IR:       ptr addrspace(5)
define ptx_kernel void @run(ptr %table, i64 %index, i64 %other) {
  %own = alloca [100 x i32], align 4
  %value = call i32 @pick(ptr %table, i64 %index)
  %to = getelementptr i32, ptr %own, i64 %index
  store i32 %value, ptr %to
  %from = getelementptr i32, ptr %own, i64 %other
  %result = load i32, ptr %from
  store i32 %result, ptr %table
  ret void
}
