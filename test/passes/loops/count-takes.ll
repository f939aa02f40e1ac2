; RUN: ptxopt count-takes %s | FileCheck %s
; RUN: ptxopt simplify-steps,count-takes %s | FileCheck --check-prefix=ZIP %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; It skips some elements and takes one, for as long as there are enough.
; CHECK-LABEL: @step_by(
; CHECK:       udiv i64
; CHECK:       %left = phi i64
; CHECK:       [[MORE:%.*]] = icmp ne i64 %left, 0
; CHECK-NEXT:  br i1 [[MORE]], label %loop, label %done
; VALUES: step_by 3 2 1 2 4 8 10 20 40 80 100 -> 4
; VALUES: step_by 5 2 1 2 4 8 10 20 40 80 100 -> 4
; VALUES: step_by 6 2 1 2 4 8 10 20 40 80 100 -> 24
; VALUES: step_by 9 2 1 2 4 8 10 20 40 80 100 -> 124
; VALUES: step_by 7 0 1 2 4 8 10 20 40 80 100 -> 7f
define ptx_kernel void @step_by(ptr %in, ptr %out) {
entry:
  %length = load i32, ptr %in
  %in.1 = getelementptr i32, ptr %in, i64 1
  %narrow = load i32, ptr %in.1
  %skip = zext i32 %narrow to i64
  %start = getelementptr i32, ptr %in, i64 2
  %end = getelementptr i32, ptr %start, i32 %length
  %end.int = ptrtoint ptr %end to i64
  br label %loop
loop:
  %at = phi ptr [%start, %entry], [%after, %loop]
  %sum = phi i32 [0, %entry], [%new, %loop]
  %taken = getelementptr i32, ptr %at, i64 %skip
  %v = load i32, ptr %taken
  %new = add i32 %sum, %v
  %after = getelementptr i32, ptr %taken, i64 1
  %after.int = ptrtoint ptr %after to i64
  %bytes = sub nuw i64 %end.int, %after.int
  %room = lshr exact i64 %bytes, 2
  %more = icmp ult i64 %skip, %room
  br i1 %more, label %loop, label %done
done:
  store i32 %new, ptr %out
  ret void
}

; A cursor that advances by another amount is left alone.
; CHECK-LABEL: @further(
; CHECK:       br i1 %more, label %loop, label %done
define ptx_kernel void @further(ptr %in, ptr %out) {
entry:
  %length = load i32, ptr %in
  %in.1 = getelementptr i32, ptr %in, i64 1
  %narrow = load i32, ptr %in.1
  %skip = zext i32 %narrow to i64
  %start = getelementptr i32, ptr %in, i64 2
  %end = getelementptr i32, ptr %start, i32 %length
  %end.int = ptrtoint ptr %end to i64
  br label %loop
loop:
  %at = phi ptr [%start, %entry], [%after, %loop]
  %sum = phi i32 [0, %entry], [%new, %loop]
  %taken = getelementptr i32, ptr %at, i64 %skip
  %v = load i32, ptr %taken
  %new = add i32 %sum, %v
  %after = getelementptr i32, ptr %taken, i64 2
  %after.int = ptrtoint ptr %after to i64
  %bytes = sub nuw i64 %end.int, %after.int
  %room = lshr exact i64 %bytes, 2
  %more = icmp ult i64 %skip, %room
  br i1 %more, label %loop, label %done
done:
  store i32 %new, ptr %out
  ret void
}

; A `zip` skips as many as are left, at most. It is counted by its index, and
; where it ends, which is not at its latch.
; ZIP-LABEL: @zipped(
; ZIP:       udiv i64
; ZIP:       [[MORE:%.*]] = icmp ne i64 %left{{.*}}, 0
; ZIP-NEXT:  br i1 [[MORE]], label %latch, label %done
; VALUES: zipped 0 0 9 0 2 0 -> f
; VALUES: zipped 0 0 8 0 2 0 -> 7
; VALUES: zipped 9 0 8 0 2 0 -> 0
; VALUES: zipped 1 0 8 0 ffffffff ffffffff -> 0
define ptx_kernel void @zipped(ptr %in, ptr %out) {
entry:
  %in.1 = getelementptr i64, ptr %in, i64 1
  %in.2 = getelementptr i64, ptr %in, i64 2
  %start = load i64, ptr %in
  %length = load i64, ptr %in.1
  %skip = load i64, ptr %in.2
  br label %loop
loop:
  %at = phi i64 [%start, %entry], [%next, %latch]
  %sum = phi i64 [0, %entry], [%new, %latch]
  %left = sub i64 %length, %at
  %skipped = call i64 @llvm.umin.i64(i64 %left, i64 %skip)
  %moved = add i64 %at, %skipped
  %item = call i64 @llvm.umax.i64(i64 %at, i64 %moved)
  %some = icmp ult i64 %item, %length
  br i1 %some, label %latch, label %done
latch:
  %new = add i64 %sum, %item
  %next = add i64 %item, 1
  br label %loop
done:
  store i64 %sum, ptr %out
  ret void
}

; ZIP-LABEL: @other_end(
; ZIP:       br i1 %some, label %latch, label %done
define ptx_kernel void @other_end(ptr %in, ptr %out) {
entry:
  %in.1 = getelementptr i64, ptr %in, i64 1
  %in.2 = getelementptr i64, ptr %in, i64 2
  %start = load i64, ptr %in
  %length = load i64, ptr %in.1
  %skip = load i64, ptr %in.2
  br label %loop
loop:
  %at = phi i64 [%start, %entry], [%next, %latch]
  %sum = phi i64 [0, %entry], [%new, %latch]
  %left = sub i64 100, %at
  %skipped = call i64 @llvm.umin.i64(i64 %left, i64 %skip)
  %moved = add i64 %at, %skipped
  %item = call i64 @llvm.umax.i64(i64 %at, i64 %moved)
  %some = icmp ult i64 %item, %length
  br i1 %some, label %latch, label %done
latch:
  %new = add i64 %sum, %item
  %next = add i64 %item, 1
  br label %loop
done:
  store i64 %sum, ptr %out
  ret void
}
