; RUN: ptxopt lower-crate-addresses %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-DAG: @tile.64 = internal addrspace(3) global [64 x i8] undef, align 4
; CHECK-DAG: @tile.128 = internal addrspace(3) global [128 x i8] undef, align 16
@tile = internal constant i8 0

declare ptr @__ptxforge_shared(ptr, i64, i64)
declare i32 @__ptxforge_shared_offset(ptr)
declare ptr @__ptxforge_tensor_map(i32)
declare void @use(ptr)

; CHECK-LABEL: @variables(
; CHECK-NEXT:    call ptr @__ptxforge_shared(ptr @tile, i64 %n, i64 4)
; CHECK-NEXT:    call ptr @__ptxforge_shared(ptr @tile, i64 64, i64 3)
; CHECK-NEXT:    @use({{.*}} @tile.64 to ptr))
; CHECK-NEXT:    @use({{.*}} @tile.128 to ptr))
; CHECK-NEXT:    @use({{.*}} @tile.64 to ptr))
define void @variables(i64 %n) {
  call ptr @__ptxforge_shared(ptr @tile, i64 %n, i64 4)
  call ptr @__ptxforge_shared(ptr @tile, i64 64, i64 3)
  %first = call ptr @__ptxforge_shared(ptr @tile, i64 64, i64 4)
  %larger = call ptr @__ptxforge_shared(ptr @tile, i64 128, i64 16)
  %again = call ptr @__ptxforge_shared(ptr @tile, i64 64, i64 4)
  call void @use(ptr %first)
  call void @use(ptr %larger)
  call void @use(ptr %again)
  ret void
}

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
