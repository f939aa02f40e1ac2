; RUN: ptxopt split-halts -O3 %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
; RUN: grep -c 'trap;' %t.ptx | grep -x 3

target triple = "nvptx64-nvidia-cuda"

; The row before the loop, the loop and the check after it have a trap each.
; CHECK-LABEL: @chase(
; CHECK:       br i1 %first, label %second, label %[[BEFORE:.*]]
; CHECK:       br i1 %small, label %start, label %[[BEFORE]]{{$}}
; CHECK-NOT:   label %[[BEFORE]]{{$}}
; CHECK-COUNT-3: call void @llvm.trap()
; CHECK-NOT:   call void @llvm.trap()
; VALUES: chase 2 0 3 1 -> 0 0 0 1
define ptx_kernel void @chase(ptr %in, ptr %out) {
entry:
  %head = load i32, ptr %in
  %first = icmp ne i32 %head, 0
  br i1 %first, label %second, label %fail
second:
  store i32 0, ptr %out
  %small = icmp ult i32 %head, 8
  br i1 %small, label %start, label %fail
start:
  br label %loop
loop:
  %at = phi i32 [%head, %start], [%next, %body]
  %count = phi i32 [0, %start], [%more, %body]
  %fits = icmp ult i32 %at, 9
  br i1 %fits, label %body, label %fail
body:
  %link = getelementptr i32, ptr %in, i32 %at
  %next = load i32, ptr %link
  %more = add i32 %count, 1
  %end = icmp eq i32 %next, 0
  br i1 %end, label %done, label %loop
done:
  %few = icmp ult i32 %more, 4
  br i1 %few, label %store, label %fail
store:
  %to = getelementptr i32, ptr %out, i32 %more
  store i32 1, ptr %to
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
