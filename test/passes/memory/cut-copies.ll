; RUN: ptxopt cut-copies %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; A copy and a fill of a record that the loop writes become words.
; CHECK-LABEL: @taken(
; CHECK-COUNT-2: load i32
; CHECK-COUNT-2: store i32
; CHECK-COUNT-2: store i32 16843009
; CHECK-NOT:   @llvm.mem
; VALUES: taken 1 -> 1010101 1010101 0 0
; VALUES: taken 2 -> 1010101 1010101 1010101 1010101
define ptx_kernel void @taken(ptr %in, ptr %out) {
entry:
  %last = getelementptr inbounds i8, ptr %out, i64 8
  %rounds = load i32, ptr %in
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%next, %loop]
  call void @llvm.memcpy(ptr align 4 %last, ptr align 4 %out, i64 8, i1 false)
  call void @llvm.memset(ptr align 4 %out, i8 1, i64 8, i1 false)
  %next = add i32 %k, 1
  %end = icmp eq i32 %next, %rounds
  br i1 %end, label %done, label %loop
done:
  ret void
}

; Those to another place each time stay, as do volatile ones and those in no loop.
; CHECK-LABEL: @others(
; CHECK-COUNT-3: call void @llvm.mem
define ptx_kernel void @others(ptr %in, ptr %out, i64 %rounds) {
entry:
  call void @llvm.memset(ptr align 4 %out, i8 1, i64 8, i1 false)
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %loop]
  %to = getelementptr inbounds i64, ptr %out, i64 %k
  call void @llvm.memcpy(ptr align 4 %to, ptr align 4 %in, i64 8, i1 false)
  call void @llvm.memset(ptr align 4 %out, i8 1, i64 8, i1 true)
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %rounds
  br i1 %end, label %done, label %loop
done:
  ret void
}
