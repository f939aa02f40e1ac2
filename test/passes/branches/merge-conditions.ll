; RUN: ptxopt merge-conditions %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; The second test is made early, and counts only if the first passes.
; CHECK-LABEL: @both(
; CHECK:       [[FIRST:%.*]] = xor i1 %outside, true
; CHECK-NEXT:  [[BOTH:%.*]] = select i1 [[FIRST]], i1 %inside, i1 false
; CHECK-NEXT:  br i1 [[BOTH]], label %arm, label %join
; VALUES: both 1 a b -> b
; VALUES: both 2 a b -> 9
; VALUES: both ffffffff a b -> 9
define ptx_kernel void @both(ptr %in, ptr %out) {
entry:
  %i = load i32, ptr %in
  %outside = icmp uge i32 %i, 3
  br i1 %outside, label %join, label %test
test:
  %j = add nuw i32 %i, 1
  %inside = icmp ult i32 %j, 3
  br i1 %inside, label %arm, label %join
arm:
  %at = getelementptr i32, ptr %in, i32 %j
  %v = load i32, ptr %at
  br label %join
join:
  %r = phi i32 [9, %entry], [9, %test], [%v, %arm]
  store i32 %r, ptr %out
  ret void
}

; Not if it loads what the first one guards.
; CHECK-LABEL: @indirect(
; CHECK:       br i1 %outside, label %join, label %test
define ptx_kernel void @indirect(ptr %in, ptr %out) {
entry:
  %i = load i32, ptr %in
  %outside = icmp uge i32 %i, 3
  br i1 %outside, label %join, label %test
test:
  %p = getelementptr i32, ptr %in, i32 %i
  %j = load i32, ptr %p
  %inside = icmp ult i32 %j, 3
  br i1 %inside, label %arm, label %join
arm:
  %at = getelementptr i32, ptr %in, i32 %j
  %v = load i32, ptr %at
  br label %join
join:
  %r = phi i32 [9, %entry], [9, %test], [%v, %arm]
  store i32 %r, ptr %out
  ret void
}

; Nor if it matters which of them failed.
; CHECK-LABEL: @told_apart(
; CHECK:       br i1 %outside, label %join, label %test
define ptx_kernel void @told_apart(ptr %in, ptr %out) {
entry:
  %i = load i32, ptr %in
  %outside = icmp uge i32 %i, 3
  br i1 %outside, label %join, label %test
test:
  %j = add nuw i32 %i, 1
  %inside = icmp ult i32 %j, 3
  br i1 %inside, label %arm, label %join
arm:
  %at = getelementptr i32, ptr %in, i32 %j
  %v = load i32, ptr %at
  br label %join
join:
  %r = phi i32 [9, %entry], [8, %test], [%v, %arm]
  store i32 %r, ptr %out
  ret void
}

; An arm that only checks leaves a choice, and a check for all threads.
; CHECK-LABEL: @unwrapped(
; CHECK:       [[ENTERS:%.*]] = xor i1 %at.most, true
; CHECK:       select i1 [[ENTERS]], float %a, float %b
; CHECK:       [[FAILS:%.*]] = select i1 [[ENTERS]], i1 %{{.*}}, i1 false
; CHECK-NEXT:  br i1 [[FAILS]], label %fail, label %join
; VALUES: unwrapped 3f800000 40000000 -> 40000000
; VALUES: unwrapped 40400000 40000000 -> 40400000
define ptx_kernel void @unwrapped(ptr %in, ptr %out) {
entry:
  %in.1 = getelementptr float, ptr %in, i64 1
  %a = load float, ptr %in
  %b = load float, ptr %in.1
  %at.most = fcmp ole float %a, %b
  br i1 %at.most, label %join, label %check
check:
  %ordered = fcmp oge float %a, %b
  br i1 %ordered, label %join, label %fail
fail:
  call void @llvm.trap()
  unreachable
join:
  %most = phi float [%b, %entry], [%a, %check]
  store float %most, ptr %out
  ret void
}

; CHECK-LABEL: @stores_first(
; CHECK:       br i1 %at.most, label %join, label %check
define ptx_kernel void @stores_first(ptr %in, ptr %out) {
entry:
  %in.1 = getelementptr float, ptr %in, i64 1
  %a = load float, ptr %in
  %b = load float, ptr %in.1
  %at.most = fcmp ole float %a, %b
  br i1 %at.most, label %join, label %check
check:
  store float %a, ptr %in.1
  %ordered = fcmp oge float %a, %b
  br i1 %ordered, label %join, label %fail
fail:
  call void @llvm.trap()
  unreachable
join:
  %most = phi float [%b, %entry], [%a, %check]
  store float %most, ptr %out
  ret void
}

declare void @llvm.trap()

; The arm may have checks, which sink-below-checks then lifts out of it.
; CHECK-LABEL: @checked_arm(
; CHECK:       [[BOTH:%.*]] = select i1 %small, i1 %odd, i1 false
; CHECK-NEXT:  br i1 [[BOTH]], label %arm, label %join
; VALUES: checked_arm 1 a -> a
; VALUES: checked_arm 2 a -> 0
; VALUES: checked_arm 9 a -> 0
define ptx_kernel void @checked_arm(ptr %in, ptr %out) {
entry:
  %i = load i32, ptr %in
  %small = icmp ult i32 %i, 8
  br i1 %small, label %test, label %join
test:
  %odd = trunc i32 %i to i1
  br i1 %odd, label %arm, label %join
arm:
  %fits = icmp ult i32 %i, 2
  br i1 %fits, label %passed, label %fail
passed:
  %at = getelementptr i32, ptr %in, i32 %i
  %v = load i32, ptr %at
  store i32 %v, ptr %out
  br label %join
join:
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
