; RUN: ptxopt split-locals,sroa %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; A stack's length leaves the memory that its items need. The fill is cut in two.
; CHECK-LABEL: @stack(
; CHECK:       call void @llvm.memset{{.*}}, i8 0, i64 64,
; CHECK-NOT:   load i32, ptr %length
; CHECK:       ret void
; VALUES: stack 3 3 -> 7 1
; VALUES: stack f 0 -> 0 1
define ptx_kernel void @stack(ptr %in, ptr %out) {
  %s = alloca [17 x i32], align 4
  call void @llvm.memset.p0.i64(ptr align 4 %s, i8 0, i64 68, i1 false)
  %length = getelementptr i8, ptr %s, i64 64
  %i = load i32, ptr %in
  %in.1 = getelementptr i32, ptr %in, i64 1
  %j = load i32, ptr %in.1
  %both = or i32 %i, %j
  %fits = icmp ult i32 %both, 16
  %i.low = and i32 %i, 15
  %j.low = and i32 %j, 15
  br i1 %fits, label %push, label %fail
push:
  %item = getelementptr i32, ptr %s, i32 %i.low
  store i32 7, ptr %item
  %old = load i32, ptr %length
  %new = add i32 %old, 1
  store i32 %new, ptr %length
  %other = getelementptr i32, ptr %s, i32 %j.low
  %read = load i32, ptr %other
  store i32 %read, ptr %out
  %count = load i32, ptr %length
  %out.1 = getelementptr i32, ptr %out, i64 1
  store i32 %count, ptr %out.1
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; An index that may reach the field keeps it there.
; CHECK-LABEL: @reached(
; CHECK:       %count = load i32, ptr %{{.*}}
; VALUES: reached 10 -> 7
; VALUES: reached f -> 1
define ptx_kernel void @reached(ptr %in, ptr %out) {
  %s = alloca [17 x i32], align 4
  %length = getelementptr i8, ptr %s, i64 64
  store i32 1, ptr %length
  %i = load i32, ptr %in
  %fits = icmp ule i32 %i, 16
  br i1 %fits, label %push, label %fail
push:
  %item = getelementptr i32, ptr %s, i32 %i
  store i32 7, ptr %item
  %count = load i32, ptr %length
  store i32 %count, ptr %out
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; So does a load that covers both it and the last item.
; CHECK-LABEL: @straddled(
; CHECK:       store i32 1, ptr
; CHECK:       %pair = load i64, ptr
; VALUES: straddled f -> 7 1
define ptx_kernel void @straddled(ptr %in, ptr %out) {
  %s = alloca [17 x i32], align 4
  %length = getelementptr i8, ptr %s, i64 64
  store i32 1, ptr %length
  %i = load i32, ptr %in
  %low = and i32 %i, 15
  %item = getelementptr i32, ptr %s, i32 %low
  store i32 7, ptr %item
  %last = getelementptr i8, ptr %s, i64 60
  %pair = load i64, ptr %last, align 4
  store i64 %pair, ptr %out
  ret void
}

; Whoever has the address of the items may reach the field from it.
; CHECK-LABEL: @lent(
; CHECK:       %count = load i32, ptr %length
define ptx_kernel void @lent(ptr %in, ptr %out) {
  %s = alloca [17 x i32], align 4
  %length = getelementptr i8, ptr %s, i64 64
  store i32 1, ptr %length
  %i = load i32, ptr %in
  %low = and i32 %i, 15
  %item = getelementptr i32, ptr %s, i32 %low
  call void asm sideeffect "st.u32 [$0+4], 2;", "l,~{memory}"(ptr %item)
  %count = load i32, ptr %length
  store i32 %count, ptr %out
  ret void
}

declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)

; An array that is shifted within itself ends up in registers.
; CHECK-LABEL: @shifts(
; CHECK-NOT:   alloca
; CHECK:       ret void
; VALUES: shifts 1 2 3 4 -> 1 1 2 3
define ptx_kernel void @shifts(ptr %in, ptr %out) {
  %array = alloca [4 x i32]
  %items = load <4 x i32>, ptr %in, align 4
  store <4 x i32> %items, ptr %array, align 4
  %second = getelementptr i32, ptr %array, i64 1
  call void @llvm.memmove.p0.p0.i64(ptr %second, ptr %array, i64 12, i1 false)
  %shifted = load <4 x i32>, ptr %array, align 4
  store <4 x i32> %shifted, ptr %out, align 4
  ret void
}

; CHECK-LABEL: @shifts_some(
; CHECK:       call void @llvm.memmove
define ptx_kernel void @shifts_some(ptr %out, i64 %bytes) {
  %array = alloca [4 x i32]
  store i128 5, ptr %array, align 4
  %second = getelementptr i32, ptr %array, i64 1
  call void @llvm.memmove.p0.p0.i64(ptr %second, ptr %array, i64 %bytes, i1 false)
  %shifted = load i32, ptr %second
  store i32 %shifted, ptr %out
  ret void
}
