; RUN: ptxopt merge-conditions %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @ties(
; CHECK-NOT:   br i1
; CHECK:       [[REST:%.*]] = select i1 %same, i32 %least, i32 %b
; CHECK-NEXT:  select i1 %above, i32 %a, i32 [[REST]]
; VALUES: ties 6 9 -> 6
; VALUES: ties 5 9 -> 7
; VALUES: ties 4 9 -> 9
define ptx_kernel void @ties(ptr %in, ptr %out) {
entry:
  %in.1 = getelementptr i32, ptr %in, i64 1
  %a = load i32, ptr %in
  %b = load i32, ptr %in.1
  %above = icmp ugt i32 %a, 5
  br i1 %above, label %join, label %test
test:
  %same = icmp eq i32 %a, 5
  br i1 %same, label %tie, label %join
tie:
  %least = call i32 @llvm.umin(i32 %b, i32 7)
  br label %join
join:
  %best = phi i32 [%a, %entry], [%b, %test], [%least, %tie]
  store i32 %best, ptr %out
  ret void
}

; CHECK-LABEL: @divides(
; CHECK:       br i1 %same, label %tie
; VALUES: divides 4 0 -> 0
define ptx_kernel void @divides(ptr %in, ptr %out) {
entry:
  %in.1 = getelementptr i32, ptr %in, i64 1
  %a = load i32, ptr %in
  %b = load i32, ptr %in.1
  %above = icmp ugt i32 %a, 5
  br i1 %above, label %join, label %test
test:
  %same = icmp eq i32 %a, 5
  br i1 %same, label %tie, label %join
tie:
  %least = udiv i32 9, %b
  br label %join
join:
  %best = phi i32 [%a, %entry], [%b, %test], [%least, %tie]
  store i32 %best, ptr %out
  ret void
}
