; RUN: ptxopt rejoin-threads %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; Threads that find their element in different iterations, and those that find
; none, all come to one place before the second loop.
; CHECK-LABEL: @search(
; CHECK:       rejoin:
; CHECK-NEXT:    [[FOUND:%.*]] = phi i1 [ true, %{{.*}} ], [ false, %{{.*}} ]
; CHECK-NEXT:    br i1 [[FOUND]]
; VALUES: search 2 4 5 6 -> 19
; VALUES: search 2 4 6 8 -> ffffffff
define ptx_kernel void @search(ptr %in, ptr %out) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %find
find:
  %i = phi i32 [%thread, %entry], [%next, %miss]
  %at = getelementptr i32, ptr %in, i32 %i
  %v = load i32, ptr %at
  %is.odd = trunc i32 %v to i1
  br i1 %is.odd, label %work, label %miss
miss:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %find, label %done
work:
  %k = phi i32 [0, %find], [%k.next, %work]
  %sum = phi i32 [0, %find], [%sum.next, %work]
  %sum.next = add i32 %sum, %v
  %k.next = add i32 %k, 1
  %again = icmp ult i32 %k.next, %v
  br i1 %again, label %work, label %done
done:
  %result = phi i32 [-1, %miss], [%sum.next, %work]
  store i32 %result, ptr %out
  ret void
}

; Two ways meet at the divisions, and a third passes them by. A value that only
; those two have is carried through.
; CHECK-LABEL: @arms(
; CHECK:       rejoin:
; CHECK-NEXT:    phi i32 [ %{{.*}}, %{{.*}} ], [ poison, %{{.*}} ]
; VALUES: arms 0 2 -> 6
; VALUES: arms 1 2 -> c
; VALUES: arms 2 2 -> 7
define ptx_kernel void @arms(ptr %in, ptr %out) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr i32, ptr %in, i32 %thread
  %kind = load i32, ptr %at
  %after = getelementptr i32, ptr %at, i32 1
  %by = load i32, ptr %after
  switch i32 %kind, label %done [i32 0, label %one  i32 1, label %two]
one:
  br label %divide
two:
  br label %divide
divide:
  %a = phi i32 [96, %one], [192, %two]
  %b = udiv i32 %a, %by
  %c = udiv i32 %b, %by
  %d = udiv i32 %c, %by
  %e = udiv i32 %d, %by
  br label %done
done:
  %result = phi i32 [7, %entry], [%e, %divide]
  store i32 %result, ptr %out
  ret void
}

; The ways round a loop meet at one latch, which keeps the loop's pragma.
; CHECK-LABEL: @retries(
; CHECK:       rejoin:
; CHECK:         br label %loop, !llvm.loop
; VALUES: retries 2 3 b -> 9
; VALUES: retries 2 3 4 0 -> 4
define ptx_kernel void @retries(ptr %in, ptr %out) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %loop
loop:
  %i = phi i32 [%thread, %entry], [%next, %odd], [%next, %even]
  %at = getelementptr i32, ptr %in, i32 %i
  %v = load i32, ptr %at
  %next = add i32 %i, 1
  %is.odd = trunc i32 %v to i1
  br i1 %is.odd, label %odd, label %even
odd:
  %third = udiv i32 99, %v
  %found = icmp ult i32 %third, 10
  br i1 %found, label %hit, label %loop, !llvm.loop !0
even:
  %more = icmp ne i32 %v, 0
  br i1 %more, label %loop, label %miss, !llvm.loop !0
hit:
  store volatile i32 %third, ptr %out
  ret void
miss:
  store i32 %next, ptr %out
  ret void
}

; Not where all threads go the same way.
; CHECK-LABEL: @uniform(
; CHECK-NOT:   rejoin
define ptx_kernel void @uniform(i32 %kind, i32 %by, ptr %out) {
entry:
  switch i32 %kind, label %done [i32 0, label %one  i32 1, label %two]
one:
  br label %divide
two:
  br label %divide
divide:
  %a = phi i32 [96, %one], [192, %two]
  %b = udiv i32 %a, %by
  %c = udiv i32 %b, %by
  %d = udiv i32 %c, %by
  %e = udiv i32 %d, %by
  br label %done
done:
  %result = phi i32 [7, %entry], [%e, %divide]
  store i32 %result, ptr %out
  ret void
}

; Nor for little work.
; CHECK-LABEL: @cheap(
; CHECK-NOT:   rejoin
define ptx_kernel void @cheap(i32 %by, ptr %out) {
entry:
  %kind = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  switch i32 %kind, label %done [i32 0, label %one  i32 1, label %two]
one:
  br label %add
two:
  br label %add
add:
  %a = phi i32 [96, %one], [192, %two]
  %b = add i32 %a, %by
  br label %done
done:
  %result = phi i32 [7, %entry], [%b, %add]
  store i32 %result, ptr %out
  ret void
}

; The thread that has taken a lock must not wait for those that still want it.
; CHECK-LABEL: @lock(
; CHECK-NOT:   rejoin
define ptx_kernel void @lock(ptr %lock, i32 %by, ptr %out) {
entry:
  br label %try
try:
  %held = atomicrmw xchg ptr %lock, i32 1 acquire
  switch i32 %held, label %try [i32 0, label %own  i32 2, label %done]
own:
  %a = load i32, ptr %out
  %b = udiv i32 %a, %by
  %c = udiv i32 %b, %by
  %d = udiv i32 %c, %by
  %e = udiv i32 %d, %by
  store i32 %e, ptr %out
  store atomic i32 0, ptr %lock release, align 4
  br label %done
done:
  store volatile i32 1, ptr %out
  ret void
}

; Nor if an intrinsic takes the lock.
; CHECK-LABEL: @scoped_lock(
; CHECK-NOT:   rejoin
define ptx_kernel void @scoped_lock(ptr %lock, i32 %by, ptr %out) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %try
try:
  %held = call i32 @llvm.nvvm.atomic.exch.gen.i.cta.i32.p0(ptr %lock, i32 %thread)
  switch i32 %held, label %try [i32 0, label %own  i32 2, label %done]
own:
  %a = load i32, ptr %out
  %b = udiv i32 %a, %by
  %c = udiv i32 %b, %by
  %d = udiv i32 %c, %by
  %e = udiv i32 %d, %by
  store i32 %e, ptr %out
  store atomic i32 0, ptr %lock release, align 4
  br label %done
done:
  store volatile i32 1, ptr %out
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

; A loop that may trap, and that only one arm of a `match` leaves.
; CHECK-LABEL: @side_exit(
; CHECK:       rejoin:
; VALUES: side_exit 1 6 9 0 -> 3
define ptx_kernel void @side_exit(ptr %in, ptr %out) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %walk
walk:
  %i = phi i32 [%thread, %entry], [%next, %step]
  %at = getelementptr i32, ptr %in, i32 %i
  %kind = load i32, ptr %at
  switch i32 %kind, label %far [i32 0, label %leaf
                                i32 1, label %near]
near:
  br label %step
far:
  %hop = udiv i32 %kind, 3
  br label %step
step:
  %by = phi i32 [1, %near], [%hop, %far]
  %next = add i32 %i, %by
  %inside = icmp ult i32 %next, 8
  br i1 %inside, label %walk, label %fail
leaf:
  store i32 %i, ptr %out
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; Each iteration passes this one's way out.
; CHECK-LABEL: @top_exit(
; CHECK-NOT:   rejoin
; CHECK:       ret void
; VALUES: top_exit 1 6 9 0 -> 3
define ptx_kernel void @top_exit(ptr %in, ptr %out) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %walk
walk:
  %i = phi i32 [%thread, %entry], [%next, %step]
  %at = getelementptr i32, ptr %in, i32 %i
  %kind = load i32, ptr %at
  %ends = icmp eq i32 %kind, 0
  br i1 %ends, label %leaf, label %inner
inner:
  %one = icmp eq i32 %kind, 1
  br i1 %one, label %near, label %far
near:
  br label %step
far:
  %hop = udiv i32 %kind, 3
  br label %step
step:
  %by = phi i32 [1, %near], [%hop, %far]
  %next = add i32 %i, %by
  %inside = icmp ult i32 %next, 8
  br i1 %inside, label %walk, label %fail
leaf:
  store i32 %i, ptr %out
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
