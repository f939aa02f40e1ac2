; RUN: ptxopt merge-checks %s | FileCheck %s
; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

declare void @llvm.trap()
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)

; One test covers i - 1 to i + 1. If it fails, the store still comes between the
; checks; if it passes, the value loaded on the way is carried on.
; CHECK-LABEL: @stencil(
; CHECK:         [[LIMIT:%.*]] = call i64 @llvm.usub.sat.i64(i64 %length, i64 2)
; CHECK:         [[ALL:%.*]] = icmp ult i64 %{{.*}}, [[LIMIT]]
; CHECK-NEXT:    br i1 [[ALL]], label %unchecked, label %checked
; CHECK:       checked:
; CHECK-NEXT:    br i1 %ok1, label %second, label %fail
; CHECK:         store i32 1
; CHECK-NEXT:    br i1 %ok2, label %third, label %fail
; CHECK:       unchecked:
; CHECK-NEXT:    [[COPY:%.*]] = load i32
; CHECK-NEXT:    store i32 1
; CHECK-NEXT:    br label
; CHECK:         phi i32 [ [[COPY]], %unchecked ], [ %old, %third ]
define ptx_kernel void @stencil(ptr %x, i64 %length, i64 %i) {
entry:
  %ok1 = icmp ult i64 %i, %length
  br i1 %ok1, label %second, label %fail
second:
  %old = load i32, ptr %x
  store i32 1, ptr %x
  %left = add i64 %i, -1
  %ok2 = icmp ult i64 %left, %length
  br i1 %ok2, label %third, label %fail
third:
  %right = add i64 %i, 1
  %ok3 = icmp ne i64 %right, %length
  br i1 %ok3, label %done, label %fail
done:
  store i32 %old, ptr %x
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; No test goes in front of a barrier, or of the load that it needs, even a
; marked one, when the run starts outside its loop.
; CHECK-LABEL: @left_alone(
; CHECK-NOT:   {{unchecked|read_ahead}}
; CHECK:       ret void
define ptx_kernel void @left_alone(ptr addrspace(1) %x, i64 %length, i64 %i) {
entry:
  %ok1 = icmp ult i64 %i, %length
  br i1 %ok1, label %second, label %fail
second:
  %j = add i64 %i, 1
  %ok2 = icmp ult i64 %j, %length
  br i1 %ok2, label %third, label %fail
third:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %k = add i64 %i, 2
  %ok3 = icmp ult i64 %k, %length
  br i1 %ok3, label %fourth, label %fail
fourth:
  %loaded = load i64, ptr addrspace(1) %x, !ptxforge.read_ahead !0
  %ok4 = icmp ult i64 %loaded, %length
  br i1 %ok4, label %done, label %fail
done:
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

!0 = distinct !{}

; Indices of 32 bits are compared with the low half of the length. That is less
; than all of it only in a slice that the checks then decide for.
; CHECK-LABEL: @halves(
; CHECK:       [[LOW:%.*]] = trunc i64 %length to i32
; CHECK-NEXT:  icmp ult i32 %a, [[LOW]]
; CHECK:       [[SMALL:%.*]] = and i32 %{{.*}}, 2147483647
; CHECK-NEXT:  icmp ult i32 %d, [[SMALL]]
; CHECK:       checked:
; CHECK-NEXT:  br i1 %ok.a, label %second, label %fail
; VALUES: halves 5 0 1 2 3 4 -> 1
; VALUES: halves 0 1 1 2 ffffffff 4 -> 1
define ptx_kernel void @halves(ptr %in, ptr %out) {
entry:
  %length = load i64, ptr %in
  %rest = getelementptr i64, ptr %in, i64 1
  %all = load [4 x i32], ptr %rest
  %a = extractvalue [4 x i32] %all, 0
  %b = extractvalue [4 x i32] %all, 1
  %c = extractvalue [4 x i32] %all, 2
  %d = extractvalue [4 x i32] %all, 3
  %wide.a = zext i32 %a to i64
  %ok.a = icmp ult i64 %wide.a, %length
  br i1 %ok.a, label %second, label %fail
second:
  %wide.b = zext i32 %b to i64
  %ok.b = icmp ult i64 %wide.b, %length
  br i1 %ok.b, label %third, label %fail
third:
  %wide.c = zext i32 %c to i64
  %ok.c = icmp ult i64 %wide.c, %length
  br i1 %ok.c, label %fourth, label %fail
fourth:
  %wide.d = sext i32 %d to i64
  %ok.d = icmp ult i64 %wide.d, %length
  br i1 %ok.d, label %done, label %fail
done:
  store i32 1, ptr %out
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; A counter that must differ from a number is no length above it.
; CHECK-LABEL: @stack(
; CHECK-NOT:   usub.sat
; CHECK-NOT:   icmp ult
; CHECK:       {{^}}}
define ptx_kernel void @stack(ptr addrspace(1) %x, ptr %out) {
entry:
  br label %loop
loop:
  %top = phi i64 [0, %entry], [%next, %third]
  %ok0 = icmp ne i64 %top, 32
  br i1 %ok0, label %first, label %fail
first:
  %a = load i64, ptr addrspace(1) %x
  %ok1 = icmp ne i64 %top, 31
  br i1 %ok1, label %second, label %fail
second:
  %p = getelementptr i64, ptr addrspace(1) %x, i64 %top
  %b = load i64, ptr addrspace(1) %p
  %ok2 = icmp ne i64 %top, 30
  br i1 %ok2, label %third, label %fail
third:
  %next = add i64 %a, %b
  store i64 %next, ptr %out
  br label %loop
fail:
  call void @llvm.trap()
  unreachable
}
