; RUN: ptxopt hoist-loads %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; The load leaves the loop, but is made only if the first test passes: with no
; iteration, its address may be anything.
; CHECK-LABEL: @guarded(
; CHECK:       [[ANY:%.*]] = icmp ult i32 0, %n
; CHECK-NEXT:  br i1 [[ANY]]
; CHECK:       load i32, ptr %scale
; CHECK:       loop:
; CHECK-NOT:   load
; VALUES: guarded 3 2 5 -> 5 a f 0
; VALUES: guarded 0 7fffffff -> 0
define ptx_kernel void @guarded(ptr noalias %in, ptr %out) {
entry:
  %n = load i32, ptr %in
  %far = getelementptr i32, ptr %in, i64 1
  %distance = load i32, ptr %far
  %scale = getelementptr i32, ptr %in, i32 %distance
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %body]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %by = load i32, ptr %scale
  %next = add i32 %i, 1
  %scaled = mul i32 %by, %next
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %scaled, ptr %to
  br label %loop
done:
  ret void
}

; Not if the loop may write it.
; CHECK-LABEL: @written(
; CHECK:       body:
; CHECK-NEXT:  load i32, ptr %scale
; VALUES: written 3 2 5 -> 5 a 1e 0
define ptx_kernel void @written(ptr noalias %in, ptr %out) {
entry:
  %n = load i32, ptr %in
  %far = getelementptr i32, ptr %in, i64 1
  %distance = load i32, ptr %far
  %scale = getelementptr i32, ptr %in, i32 %distance
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %body]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %by = load i32, ptr %scale
  %next = add i32 %i, 1
  %scaled = mul i32 %by, %next
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %scaled, ptr %to
  store i32 %scaled, ptr %scale
  br label %loop
done:
  ret void
}

; Nor if what comes before it cannot be done twice.
; CHECK-LABEL: @effect(
; CHECK:       body:
; CHECK-NEXT:  load i32, ptr %scale
define ptx_kernel void @effect(ptr noalias %in, ptr %out) {
entry:
  %n = load i32, ptr %in
  %far = getelementptr i32, ptr %in, i64 1
  %distance = load i32, ptr %far
  %scale = getelementptr i32, ptr %in, i32 %distance
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %body]
  store volatile i32 0, ptr %out
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %by = load i32, ptr %scale
  %next = add i32 %i, 1
  %scaled = mul i32 %by, %next
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %scaled, ptr %to
  br label %loop
done:
  ret void
}
