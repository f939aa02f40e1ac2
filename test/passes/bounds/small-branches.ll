; RUN: ptxopt sink-below-checks %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; The check leaves the branch, which ptxas can then predicate. It fails only for
; the threads that would have come to it.
; CHECK-LABEL: @filtered(
; CHECK:       [[SKIPS:%.*]] = xor i1 %wanted, true
; CHECK-NEXT:  [[PASSES:%.*]] = select i1 [[SKIPS]], i1 true, i1 %fits
; CHECK-NEXT:  br i1 [[PASSES]], label %{{.*}}, label %fail
; CHECK:       br i1 %wanted, label %arm, label %join
; VALUES: filtered 5 2 -> 0 0 5 0 1
; VALUES: filtered 0 1000 -> 0 0 0 0 1
define ptx_kernel void @filtered(ptr %in, ptr %out) {
entry:
  %keep = load i32, ptr %in
  %in.1 = getelementptr i32, ptr %in, i64 1
  %i = load i32, ptr %in.1
  %wanted = icmp ne i32 %keep, 0
  br i1 %wanted, label %arm, label %join
arm:
  %fits = icmp ult i32 %i, 4
  br i1 %fits, label %passed, label %fail
passed:
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %keep, ptr %to
  br label %join
join:
  %last = getelementptr i32, ptr %out, i64 4
  store i32 1, ptr %last
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; A store before the check must be made before it fails.
; CHECK-LABEL: @stores_first(
; CHECK:       br i1 %wanted, label %arm, label %join
; CHECK:       store i32 9
; CHECK:       br i1 %fits, label %passed, label %fail
define ptx_kernel void @stores_first(ptr %in, ptr %out) {
entry:
  %keep = load i32, ptr %in
  %in.1 = getelementptr i32, ptr %in, i64 1
  %i = load i32, ptr %in.1
  %wanted = icmp ne i32 %keep, 0
  br i1 %wanted, label %arm, label %join
arm:
  store i32 9, ptr %out
  %fits = icmp ult i32 %i, 4
  br i1 %fits, label %passed, label %fail
passed:
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %keep, ptr %to
  br label %join
join:
  %last = getelementptr i32, ptr %out, i64 4
  store i32 1, ptr %last
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

@tile = addrspace(3) global i32 undef

; Nobody can read shared memory after a trap.
; CHECK-LABEL: @fills_tile(
; CHECK:       br i1 %fits
; CHECK:       br i1 %wanted
; VALUES: fills_tile 7 1 -> 0 7
define ptx_kernel void @fills_tile(ptr %in, ptr %out) {
entry:
  %keep = load i32, ptr %in
  %in.1 = getelementptr i32, ptr %in, i64 1
  %i = load i32, ptr %in.1
  %wanted = icmp ne i32 %keep, 0
  br i1 %wanted, label %arm, label %join
arm:
  store i32 %keep, ptr addrspace(3) @tile
  br label %join
join:
  %fits = icmp ult i32 %i, 4
  br i1 %fits, label %passed, label %fail
passed:
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %keep, ptr %to
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; CHECK-LABEL: @fills_result(
; CHECK:       br i1 %wanted
; CHECK:       br i1 %fits
define ptx_kernel void @fills_result(ptr %in, ptr %out) {
entry:
  %keep = load i32, ptr %in
  %in.1 = getelementptr i32, ptr %in, i64 1
  %i = load i32, ptr %in.1
  %wanted = icmp ne i32 %keep, 0
  br i1 %wanted, label %arm, label %join
arm:
  store i32 %keep, ptr %out
  br label %join
join:
  %fits = icmp ult i32 %i, 4
  br i1 %fits, label %passed, label %fail
passed:
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %keep, ptr %to
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

@cell = internal addrspace(3) global i32 poison

; A store to shared memory sinks below a check that traps, but not past a barrier.
; CHECK-LABEL: @to_shared(
; CHECK:       br i1 %fits
; CHECK:       store i32 %i, ptr addrspace(3)
; VALUES: to_shared 3 -> 3
define ptx_kernel void @to_shared(ptr %in, ptr %out) {
  %i = load i32, ptr %in
  store i32 %i, ptr addrspace(3) @cell
  %fits = icmp ult i32 %i, 4
  br i1 %fits, label %passed, label %fail
passed:
  %kept = load i32, ptr addrspace(3) @cell
  store i32 %kept, ptr %out
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; CHECK-LABEL: @before_barrier(
; CHECK:       store i32 %i, ptr addrspace(3)
; CHECK:       br i1 %fits
define ptx_kernel void @before_barrier(ptr %in, ptr %out) {
  %i = load i32, ptr %in
  store i32 %i, ptr addrspace(3) @cell
  call void @llvm.nvvm.bar.warp.sync(i32 1)
  %fits = icmp ult i32 %i, 4
  br i1 %fits, label %passed, label %fail
passed:
  %kept = load i32, ptr addrspace(3) @cell
  store i32 %kept, ptr %out
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
