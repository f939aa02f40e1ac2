; A program's copies of a variable length call one function for each kind.
; RUN: ptxopt share-copies %s -O3 | FileCheck %s

; A module with another kernel is left alone.
; RUN: sed s/__ptxforge_start/kernel/ %s | ptxopt share-copies - -O3 | not grep __ptxforge

; CHECK-LABEL: @__ptxforge_start(
; CHECK-NEXT:    [[FROM:%.*]] = addrspacecast ptr addrspace(1) %global to ptr
; CHECK-NEXT:    call void @__ptxforge_move(ptr %to, ptr [[FROM]], i64 %length)
; CHECK-NEXT:    call void @__ptxforge_move(ptr %to, ptr %from, i64 %length)
; CHECK-NEXT:    call void @__ptxforge_fill(ptr %to, i8 7, i64 %length)
; CHECK-NEXT:    call void @llvm.memcpy{{.*}} i64 24, i1 false)
; CHECK-NEXT:    call void @llvm.memcpy{{.*}} i64 %length, i1 true)
define ptx_kernel void @__ptxforge_start(ptr %to, ptr %from, ptr addrspace(1) %global, i64 %length) {
  call void @llvm.memcpy(ptr %to, ptr addrspace(1) %global, i64 %length, i1 false)
  call void @llvm.memmove(ptr %to, ptr %from, i64 %length, i1 false)
  call void @llvm.memset(ptr %to, i8 7, i64 %length, i1 false)
  call void @llvm.memcpy(ptr %to, ptr %from, i64 24, i1 false)
  call void @llvm.memcpy(ptr %to, ptr %from, i64 %length, i1 true)
  ret void
}

; CHECK-LABEL: define internal void @__ptxforge_move(
; CHECK:         @llvm.memmove{{.*}}(ptr align 16 %0, ptr align 16 %1,
; CHECK:         @llvm.memmove{{.*}}(ptr align 1 %0, ptr align 1 %1,
