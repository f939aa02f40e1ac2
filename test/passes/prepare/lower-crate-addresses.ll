; RUN: ptxopt lower-crate-addresses %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

declare i32 @__ptxforge_shared_offset(ptr)
declare ptr @__ptxforge_tensor_map(i32)
declare void @use(ptr)

; CHECK-LABEL: @offset(
; CHECK-NEXT:    [[SHARED:%.*]] = addrspacecast ptr %p to ptr addrspace(3)
; CHECK-NEXT:    ptrtoint ptr addrspace(3) [[SHARED]] to i32
define i32 @offset(ptr %p) {
  %offset = call i32 @__ptxforge_shared_offset(ptr %p)
  ret i32 %offset
}

; Only the parameter that is named changes, and its value can still be read.
; CHECK-LABEL: @map(
; CHECK-SAME:    [16 x i64] %{{[^,]+}}, ptr byval([16 x i64]) align 64 "nvvm.grid_constant" [[MAP:%[^,]+]], ptr
; CHECK-NEXT:    [[BYTES:%.*]] = load [16 x i64], ptr [[MAP]]
; CHECK-NEXT:    store [16 x i64] [[BYTES]]
; CHECK-NEXT:    call void @use(ptr [[MAP]])
define ptx_kernel void @map([16 x i64] %other, [16 x i64] %map, ptr %out) {
  store [16 x i64] %map, ptr %out
  %address = call ptr @__ptxforge_tensor_map(i32 1)
  call void @use(ptr %address)
  ret void
}

; These name no tensor map.
; CHECK-LABEL:   @others(
; CHECK-COUNT-3:   call ptr @__ptxforge_tensor_map
; CHECK-LABEL:   @no_kernel(
; CHECK-NEXT:      call ptr @__ptxforge_tensor_map
define ptx_kernel void @others([8 x i64] %small, i32 %n) {
  call ptr @__ptxforge_tensor_map(i32 0)
  call ptr @__ptxforge_tensor_map(i32 2)
  call ptr @__ptxforge_tensor_map(i32 %n)
  ret void
}

define void @no_kernel([16 x i64] %map) {
  call ptr @__ptxforge_tensor_map(i32 0)
  ret void
}
