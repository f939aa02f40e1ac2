; RUN: ptxopt compare-steps,adce %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

; The input is a start, an end and a stride. The output is the last index.
target triple = "nvptx64-nvidia-cuda"

; The index may wrap past the end, so it is compared before its step.
; CHECK-LABEL: @wide(
; CHECK-NOT:   udiv
; CHECK:       [[LIMIT:%.*]] = call i64 @llvm.usub.sat.i64(i64 %end, i64 %stride)
; CHECK:       [[INSIDE:%.*]] = icmp ult i64 %i, %end
; CHECK-NEXT:  @llvm.assume(i1 [[INSIDE]])
; CHECK:       icmp ult i64 %i, [[LIMIT]]
; VALUES: wide 1 0 a 0 3 0 -> 7 0
; VALUES: wide 1 0 b 0 3 0 -> a 0
; VALUES: wide 5 0 5 0 3 0 -> 0 0
; VALUES: wide 9 0 5 0 3 0 -> 0 0
; VALUES: wide 1 0 2 0 ffffffff ffffffff -> 1 0
; VALUES: wide 5 0 ffffffff ffffffff 0 40000000 -> 5 c0000000
define ptx_kernel void @wide(ptr %in, ptr %out) {
entry:
  %start = load i64, ptr %in
  %in.1 = getelementptr i64, ptr %in, i64 1
  %end = load i64, ptr %in.1
  %in.2 = getelementptr i64, ptr %in, i64 2
  %stride = load i64, ptr %in.2
  %span = call i64 @llvm.usub.sat.i64(i64 %end, i64 %start)
  %whole = udiv i64 %span, %stride
  %rest = urem i64 %span, %stride
  %uneven = icmp ne i64 %rest, 0
  %extra = zext i1 %uneven to i64
  %count = add i64 %whole, %extra
  br label %loop
loop:
  %i = phi i64 [%start, %entry], [%next, %body]
  %left = phi i64 [%count, %entry], [%fewer, %body]
  %over = icmp eq i64 %left, 0
  br i1 %over, label %done, label %body
body:
  store i64 %i, ptr %out
  %next = add i64 %i, %stride
  %fewer = add i64 %left, -1
  br label %loop
done:
  ret void
}

; With 32 bits it cannot wrap. This count is a choice, and the range starts at 0.
; CHECK-LABEL: @narrow(
; CHECK-NOT:   {{udiv|usub}}
; CHECK:       {{^}}loop:
; CHECK-NEXT:  %i = phi
; CHECK-NEXT:  icmp ult i64 %i, %end
; VALUES: narrow 9 3 -> 6
; VALUES: narrow ffffffff 80000000 -> 80000000
define ptx_kernel void @narrow(ptr %in, ptr %out) {
entry:
  %size = load i32, ptr %in
  %in.1 = getelementptr i32, ptr %in, i64 1
  %step = load i32, ptr %in.1
  %end = zext i32 %size to i64
  %stride = zext i32 %step to i64
  %whole = udiv i64 %end, %stride
  %rest = urem i64 %end, %stride
  %even = icmp eq i64 %rest, 0
  %more = add i64 %whole, 1
  %count = select i1 %even, i64 %whole, i64 %more
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %body]
  %left = phi i64 [%count, %entry], [%fewer, %body]
  %over = icmp eq i64 %left, 0
  br i1 %over, label %done, label %body
body:
  store i64 %i, ptr %out
  %next = add i64 %i, %stride
  %fewer = add i64 %left, -1
  br label %loop
done:
  ret void
}

; rustc's optimizer tests at the bottom, and once before the loop.
; CHECK-LABEL: @rotated(
; CHECK-NOT:   udiv
; CHECK:       icmp uge i64 %start, %end
; CHECK:       [[LIMIT:%.*]] = call i64 @llvm.usub.sat.i64(i64 %end, i64 %stride)
; CHECK:       icmp ult i64 %i, [[LIMIT]]
; VALUES: rotated 1 0 a 0 3 0 -> 7 0
; VALUES: rotated 9 0 5 0 3 0 -> 0 0
; VALUES: rotated 5 0 ffffffff ffffffff 0 40000000 -> 5 c0000000
define ptx_kernel void @rotated(ptr %in, ptr %out) {
entry:
  %start = load i64, ptr %in
  %in.1 = getelementptr i64, ptr %in, i64 1
  %end = load i64, ptr %in.1
  %in.2 = getelementptr i64, ptr %in, i64 2
  %stride = load i64, ptr %in.2
  %span = call i64 @llvm.usub.sat.i64(i64 %end, i64 %start)
  %whole = udiv i64 %span, %stride
  %rest = urem i64 %span, %stride
  %uneven = icmp ne i64 %rest, 0
  %extra = zext i1 %uneven to i64
  %count = add i64 %whole, %extra
  %none = icmp eq i64 %count, 0
  br i1 %none, label %done, label %loop
loop:
  %i = phi i64 [%start, %entry], [%next, %loop]
  %left = phi i64 [%count, %entry], [%fewer, %loop]
  store i64 %i, ptr %out
  %next = add i64 %i, %stride
  %fewer = add i64 %left, -1
  %over = icmp eq i64 %fewer, 0
  br i1 %over, label %done, label %loop
done:
  ret void
}

; A count that is rounded down is left alone.
; CHECK-LABEL: @rounded_down(
; CHECK:       br i1 %over,
; VALUES: rounded_down 1 0 b 0 3 0 -> 7 0
define ptx_kernel void @rounded_down(ptr %in, ptr %out) {
entry:
  %start = load i64, ptr %in
  %in.1 = getelementptr i64, ptr %in, i64 1
  %end = load i64, ptr %in.1
  %in.2 = getelementptr i64, ptr %in, i64 2
  %stride = load i64, ptr %in.2
  %span = call i64 @llvm.usub.sat.i64(i64 %end, i64 %start)
  %count = udiv i64 %span, %stride
  br label %loop
loop:
  %i = phi i64 [%start, %entry], [%next, %body]
  %left = phi i64 [%count, %entry], [%fewer, %body]
  %over = icmp eq i64 %left, 0
  br i1 %over, label %done, label %body
body:
  store i64 %i, ptr %out
  %next = add i64 %i, %stride
  %fewer = add i64 %left, -1
  br label %loop
done:
  ret void
}

; So is an index with another stride.
; CHECK-LABEL: @other_step(
; CHECK:       br i1 %over,
; VALUES: other_step 1 0 a 0 3 0 -> 15 0
define ptx_kernel void @other_step(ptr %in, ptr %out) {
entry:
  %start = load i64, ptr %in
  %in.1 = getelementptr i64, ptr %in, i64 1
  %end = load i64, ptr %in.1
  %in.2 = getelementptr i64, ptr %in, i64 2
  %stride = load i64, ptr %in.2
  %span = call i64 @llvm.usub.sat.i64(i64 %end, i64 %start)
  %whole = udiv i64 %span, %stride
  %rest = urem i64 %span, %stride
  %uneven = icmp ne i64 %rest, 0
  %extra = zext i1 %uneven to i64
  %count = add i64 %whole, %extra
  br label %loop
loop:
  %i = phi i64 [%start, %entry], [%next, %body]
  %left = phi i64 [%count, %entry], [%fewer, %body]
  %over = icmp eq i64 %left, 0
  br i1 %over, label %done, label %body
body:
  store i64 %i, ptr %out
  %next = add i64 %i, %end
  %fewer = add i64 %left, -1
  br label %loop
done:
  ret void
}

; And a span that wraps, if the end is before the start.
; CHECK-LABEL: @wrapping_span(
; CHECK:       br i1 %over,
; VALUES: wrapping_span 2 0 1 0 0 80000000 -> 2 80000000
define ptx_kernel void @wrapping_span(ptr %in, ptr %out) {
entry:
  %start = load i64, ptr %in
  %in.1 = getelementptr i64, ptr %in, i64 1
  %end = load i64, ptr %in.1
  %in.2 = getelementptr i64, ptr %in, i64 2
  %stride = load i64, ptr %in.2
  %span = sub i64 %end, %start
  %whole = udiv i64 %span, %stride
  %rest = urem i64 %span, %stride
  %uneven = icmp ne i64 %rest, 0
  %extra = zext i1 %uneven to i64
  %count = add i64 %whole, %extra
  br label %loop
loop:
  %i = phi i64 [%start, %entry], [%next, %body]
  %left = phi i64 [%count, %entry], [%fewer, %body]
  %over = icmp eq i64 %left, 0
  br i1 %over, label %done, label %body
body:
  store i64 %i, ptr %out
  %next = add i64 %i, %stride
  %fewer = add i64 %left, -1
  br label %loop
done:
  ret void
}

; And a loop that two cases of a switch lead to.
; CHECK-LABEL: @entered_twice(
; CHECK:       br i1 %over,
; VALUES: entered_twice 5 0 a 0 3 0 -> 8 0
define ptx_kernel void @entered_twice(ptr %in, ptr %out) {
entry:
  %start = load i64, ptr %in
  %in.1 = getelementptr i64, ptr %in, i64 1
  %end = load i64, ptr %in.1
  %in.2 = getelementptr i64, ptr %in, i64 2
  %stride = load i64, ptr %in.2
  %span = call i64 @llvm.usub.sat.i64(i64 %end, i64 %start)
  %whole = udiv i64 %span, %stride
  %rest = urem i64 %span, %stride
  %uneven = icmp ne i64 %rest, 0
  %extra = zext i1 %uneven to i64
  %count = add i64 %whole, %extra
  switch i64 %start, label %done [i64 1, label %loop
                                  i64 5, label %loop]
loop:
  %i = phi i64 [%start, %entry], [%start, %entry], [%next, %body]
  %left = phi i64 [%count, %entry], [%count, %entry], [%fewer, %body]
  %over = icmp eq i64 %left, 0
  br i1 %over, label %done, label %body
body:
  store i64 %i, ptr %out
  %next = add i64 %i, %stride
  %fewer = add i64 %left, -1
  br label %loop
done:
  ret void
}
