; RUN: ptxopt share-stacks %s | FileCheck %s --implicit-check-not=ptxforge-shared-stack
; RUN: %ptxld %s --allow-undefined -o %t.ptx && %ptxas -arch=sm_80 -c %t.ptx

target triple = "nvptx64-nvidia-cuda"

declare void @lend(ptr)
declare ptr @__ptxforge_push_frame(i64)
declare void @__ptxforge_pop_frame(ptr)

; What is lent, even without a capture, or is large, moves; each return pops it.
; CHECK-LABEL: @moves(
; CHECK-NEXT:    [[FRAME:%.*]] = call noalias nonnull align 16 ptr @__ptxforge_push_frame(i64 1024)
; CHECK-NEXT:    [[LENT:%.*]] = getelementptr inbounds i8, ptr [[FRAME]], i64 0
; CHECK-NEXT:    [[LARGE:%.*]] = getelementptr inbounds i8, ptr [[FRAME]], i64 16
; CHECK-NEXT:    %own = alloca [4 x i32]
; CHECK-NEXT:    call void @lend(ptr captures(none) [[LENT]])
; CHECK-NEXT:    store volatile i8 1, ptr [[LARGE]]
; CHECK-COUNT-2: call void @__ptxforge_pop_frame(ptr [[FRAME]])
define ptx_kernel void @moves(i32 %which) "ptxforge-shared-stack" {
  %lent = alloca i32
  %large = alloca [1000 x i8], align 16
  %own = alloca [4 x i32]
  call void @llvm.lifetime.start(ptr %lent)
  call void @lend(ptr captures(none) %lent)
  store volatile i8 1, ptr %large
  store volatile i32 1, ptr %own
  %first = icmp eq i32 %which, 0
  br i1 %first, label %one, label %other
one:
  ret void
other:
  ret void
}

; CHECK-LABEL: @aligned(
; CHECK-NEXT:    [[FRAME:%.*]] = call {{.*}} @__ptxforge_push_frame(i64 256)
; CHECK-NEXT:    [[END:%.*]] = getelementptr i8, ptr [[FRAME]], i64 240
; CHECK-NEXT:    call ptr @llvm.ptrmask.p0.i64(ptr [[END]], i64 -256)
define ptx_kernel void @aligned() "ptxforge-shared-stack" {
  %lent = alloca i8, align 256
  call void @lend(ptr %lent)
  ret void
}

; CHECK-LABEL: @unmarked(
; CHECK-NEXT:    %lent = alloca i32
; CHECK-NEXT:    call void @lend(ptr %lent)
; CHECK-NEXT:    ret void
define ptx_kernel void @unmarked() {
  %lent = alloca i32
  call void @lend(ptr %lent)
  ret void
}
