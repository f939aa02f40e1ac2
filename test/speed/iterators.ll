; RUN: ptxopt thread-iterators,instsimplify %s | FileCheck --check-prefix=THREAD %s
; RUN: ptxopt simplify-steps,dce %s | FileCheck --check-prefix=STEP %s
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

; Not in a loop with a warp operation.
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
  br i1 %some, label %body, label %done
body:
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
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
