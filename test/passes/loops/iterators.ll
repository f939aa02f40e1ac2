; RUN: ptxopt thread-iterators,instsimplify %s | FileCheck --check-prefix=THREAD %s
; RUN: ptxopt simplify-steps,dce %s | FileCheck --check-prefix=STEP %s
; RUN: ptxopt join-loops %s | FileCheck --check-prefix=JOIN %s
; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

declare void @llvm.nvvm.bar.warp.sync(i32)

; The block that merges "done" and "not done" is bypassed.
; THREAD-LABEL: @option(
; THREAD-NOT:   phi i1
; THREAD:       ret void
define ptx_kernel void @option(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %body]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %advance, label %merge
advance:
  %loaded = load volatile i32, ptr %p
  br label %merge
merge:
  %some = phi i1 [true, %advance], [false, %loop]
  %next = phi i32 [%loaded, %advance], [%i, %loop]
  br i1 %some, label %body, label %done
body:
  store volatile i32 %next, ptr %p
  br label %loop
done:
  store i32 %next, ptr %p
  ret void
}

; The same, where the second branch repeats the first one's test.
; THREAD-LABEL: @same_test(
; THREAD-NOT:   %next = phi
; THREAD:       ret void
define ptx_kernel void @same_test(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %body]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %advance, label %merge
advance:
  %loaded = load volatile i32, ptr %p
  br label %merge
merge:
  %next = phi i32 [%loaded, %advance], [%i, %loop]
  br i1 %more, label %body, label %done
body:
  store volatile i32 %next, ptr %p
  br label %loop
done:
  store i32 %next, ptr %p
  ret void
}

; Not if that would copy a warp operation.
; THREAD-LABEL: @with_warp_sync(
; THREAD:       %some = phi i1
define ptx_kernel void @with_warp_sync(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %body]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %advance, label %merge
advance:
  %loaded = load volatile i32, ptr %p
  br label %merge
merge:
  %some = phi i1 [true, %advance], [false, %loop]
  %next = phi i32 [%loaded, %advance], [%i, %loop]
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  br i1 %some, label %body, label %done
body:
  br label %loop
done:
  ret void
}

; An inclusive range gets a plain step and one test.
; STEP-LABEL: @inclusive(
; STEP:       %i = phi i32 [ 0, %entry ], [ [[NEXT:%.*]], %loop ]
; STEP:       [[NEXT]] = add i32 %i, 1
; STEP-NEXT:  br i1 %more,
define ptx_kernel void @inclusive(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr %p
  %more = icmp ult i32 %i, %n
  %step = zext i1 %more to i32
  %next = add i32 %i, %step
  %within = icmp ule i32 %next, %n
  %again = select i1 %more, i1 %within, i1 false
  br i1 %again, label %loop, label %done
done:
  ret void
}

; A step that depends on something else stays.
; STEP-LABEL: @unrelated(
; STEP:       %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; STEP:       br i1 %again,
define ptx_kernel void @unrelated(ptr %p, i32 %n, i32 %m) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %v = load volatile i32, ptr %p
  %small = icmp ult i32 %v, %m
  %step = zext i1 %small to i32
  %next = add i32 %i, %step
  %more = icmp ult i32 %i, %n
  %within = icmp ule i32 %next, %m
  %again = select i1 %more, i1 %within, i1 false
  br i1 %again, label %loop, label %done
done:
  ret void
}

; Only the first iteration can fail the test on top.
; STEP-LABEL: @tested_on_top(
; STEP:       entry:
; STEP-NEXT:    [[EMPTY:%.*]] = icmp sgt i32 %first, %last
; STEP:         br i1 [[EMPTY]], label %done, label %body
define ptx_kernel void @tested_on_top(ptr %p, i32 %first, i32 %last) {
entry:
  br label %loop
loop:
  %i = phi i32 [%first, %entry], [%next, %body]
  %past = icmp sgt i32 %i, %last
  br i1 %past, label %done, label %body
body:
  store volatile i32 %i, ptr %p
  %more = icmp slt i32 %i, %last
  %step = zext i1 %more to i32
  %next = add i32 %i, %step
  br i1 %more, label %loop, label %done
done:
  ret void
}

; So it is on the way down, but not if a step can pass the end.
; STEP-LABEL: @down(
; STEP:       entry:
; STEP-NEXT:    icmp eq i32 %first, 0
; STEP-LABEL: @down_by_two(
; STEP:       br i1 %empty,
define ptx_kernel void @down(ptr %p, i32 %first) {
entry:
  br label %loop
loop:
  %i = phi i32 [%first, %entry], [%next, %body]
  %empty = icmp eq i32 %i, 0
  br i1 %empty, label %done, label %body
body:
  store volatile i32 %i, ptr %p
  %next = add i32 %i, -1
  %last = icmp eq i32 %i, 1
  br i1 %last, label %done, label %loop
done:
  ret void
}
define ptx_kernel void @down_by_two(ptr %p, i32 %first) {
entry:
  br label %loop
loop:
  %i = phi i32 [%first, %entry], [%next, %body]
  %empty = icmp eq i32 %i, 0
  br i1 %empty, label %done, label %body
body:
  store volatile i32 %i, ptr %p
  %next = add i32 %i, -2
  %last = icmp eq i32 %i, 1
  br i1 %last, label %done, label %loop
done:
  ret void
}

; The counter ends the loop before the iterator can stop, and the iterator is
; not carried beside the element that it yielded.
; STEP-LABEL: @enumerated(
; STEP:       %element = phi ptr [ %p, %entry ], [ [[AHEAD:%.*]], %loop ]
; STEP:       [[AHEAD]] = getelementptr i8, ptr %element, i64 1
; STEP-NOT:   zext
; STEP:       ret void
define ptx_kernel void @enumerated(ptr %p, i64 %n) {
entry:
  %second = getelementptr i8, ptr %p, i64 1
  %end = getelementptr i8, ptr %p, i64 %n
  br label %loop
loop:
  %ahead = phi ptr [%second, %entry], [%further, %loop]
  %element = phi ptr [%p, %entry], [%ahead, %loop]
  %k = phi i64 [1, %entry], [%next, %loop]
  store volatile i8 0, ptr %element
  %more = icmp ne ptr %ahead, %end
  %step = zext i1 %more to i64
  %further = getelementptr i8, ptr %ahead, i64 %step
  %next = add i64 %k, 1
  %last = icmp eq i64 %k, %n
  br i1 %last, label %done, label %loop
done:
  ret void
}

; So it does with an inclusive range, unless that may start past its end.
; STEP-LABEL: @zipped(
; STEP:       %i = phi i64 [ %narrow, %entry ], [ [[NEXT:%.*]], %loop ]
; STEP:       %j = phi i64 [ %first, %entry ], [ %j.next, %loop ]
; STEP:       [[NEXT]] = add i64 %i, 1
define ptx_kernel void @zipped(ptr %p, i64 %first) {
entry:
  %narrow = and i64 %first, 255
  %i.last = add i64 %narrow, 6
  %j.last = add i64 %first, 6
  br label %loop
loop:
  %i = phi i64 [%narrow, %entry], [%i.next, %loop]
  %j = phi i64 [%first, %entry], [%j.next, %loop]
  %k = phi i64 [0, %entry], [%k.next, %loop]
  store volatile i64 %i, ptr %p
  store volatile i64 %j, ptr %p
  %i.more = icmp ult i64 %i, %i.last
  %i.step = zext i1 %i.more to i64
  %i.next = add i64 %i, %i.step
  %j.more = icmp ult i64 %j, %j.last
  %j.step = zext i1 %j.more to i64
  %j.next = add i64 %j, %j.step
  %k.next = add i64 %k, 1
  %last = icmp eq i64 %k, 6
  br i1 %last, label %done, label %loop
done:
  ret void
}

; With another count it may stop.
; STEP-LABEL: @outlasted(
; STEP:       %ahead = phi ptr [ %p, %entry ], [ %further, %loop ]
define ptx_kernel void @outlasted(ptr %p, i64 %n, i64 %m) {
entry:
  %end = getelementptr i8, ptr %p, i64 %n
  br label %loop
loop:
  %ahead = phi ptr [%p, %entry], [%further, %loop]
  %k = phi i64 [0, %entry], [%next, %loop]
  store volatile i8 0, ptr %ahead
  %more = icmp ne ptr %ahead, %end
  %step = zext i1 %more to i64
  %further = getelementptr i8, ptr %ahead, i64 %step
  %next = add i64 %k, 1
  %last = icmp eq i64 %k, %m
  br i1 %last, label %done, label %loop
done:
  ret void
}

; The loop that skips and the loop that works become one, with one latch.
; JOIN-LABEL: @skipping(
; JOIN-NOT:   outer
; JOIN:       %j = phi i64 [ 0, %entry ], [ %next, %inner.next ]
; JOIN-NOT:   outer
; JOIN:       ret void
define ptx_kernel void @skipping(ptr %p, i64 %n, i64 %own) {
entry:
  br label %outer
outer:
  %from = phi i64 [0, %entry], [%next, %work]
  br label %inner
inner:
  %j = phi i64 [%from, %outer], [%next, %test]
  %more = icmp ult i64 %j, %n
  br i1 %more, label %test, label %done
test:
  %next = add i64 %j, 1
  %skip = icmp eq i64 %j, %own
  br i1 %skip, label %inner, label %work
work:
  store volatile i64 %j, ptr %p
  br label %outer
done:
  ret void
}

; A nest whose inner counter starts afresh stays a nest.
; JOIN-LABEL: @nest(
; JOIN:       %j = phi i64 [ 0, %outer ], [ %next, %test ]
define ptx_kernel void @nest(ptr %p, i64 %n, i64 %m) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %j = phi i64 [0, %outer], [%next, %test]
  %seen = load volatile i64, ptr %p
  %more = icmp ult i64 %seen, %n
  br i1 %more, label %test, label %done
test:
  %next = add i64 %j, 1
  %again = icmp ult i64 %j, %m
  br i1 %again, label %inner, label %outer
done:
  ret void
}

; A loop with `continue` gets one back edge, where its threads meet.
; JOIN-LABEL: @continues(
; JOIN:       loop: {{.*}} preds = %loop.next, %entry{{$}}
define ptx_kernel void @continues(ptr %p) {
entry:
  br label %loop
loop:
  %v = load volatile i32, ptr %p
  %skip = icmp eq i32 %v, 1
  br i1 %skip, label %loop, label %work
work:
  store volatile i32 2, ptr %p
  %end = icmp eq i32 %v, 0
  br i1 %end, label %done, label %loop
done:
  ret void
}
