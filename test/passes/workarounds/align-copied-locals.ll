; RUN: ptxopt align-copied-locals,memcpyopt %s | FileCheck %s
; RUN: %if llvm22 %{ ptxopt memcpyopt %s | FileCheck --check-prefix=BUG %s %}
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

define internal void @by_sixteen(ptr captures(none) %to, ptr %from) noinline nounwind {
  %all = load <4 x i32>, ptr %from, align 16
  store volatile <4 x i32> %all, ptr %to, align 16
  ret void
}

define internal void @by_eight(ptr captures(none) %to) noinline nounwind {
  store volatile <4 x i32> splat (i32 8), ptr %to, align 8
  ret void
}

define internal i32 @last(ptr captures(none) %of) noinline nounwind {
  %at = getelementptr i32, ptr %of, i64 3
  %word = load volatile i32, ptr %at
  ret i32 %word
}

; Both calls write the result in place, and it suits the stricter one. The
; variable that is not copied stays as it is.
; CHECK-LABEL: @either(
; CHECK-DAG:   %other = alloca [20 x i8], align 8
; CHECK-DAG:   %result = alloca [16 x i8], align 16
; CHECK:       call void @by_sixteen(ptr %result,
; BUG:         %result = alloca [16 x i8], align 8
; BUG:         call void @by_sixteen(ptr %result,
; VALUES: either 1 2 3 4 -> c
; VALUES: either 0 2 3 4 -> 10
define ptx_kernel void @either(ptr %in, ptr %out) {
entry:
  %other = alloca [20 x i8], align 8
  %result = alloca [16 x i8], align 4
  %strict = alloca [16 x i8], align 16
  %lax = alloca [16 x i8], align 8
  call void @by_eight(ptr %other)
  %first = load i32, ptr %in
  %is.zero = icmp eq i32 %first, 0
  br i1 %is.zero, label %narrow, label %wide
wide:
  call void @by_sixteen(ptr %strict, ptr %in)
  call void @llvm.memcpy(ptr align 4 %result, ptr align 16 %strict, i64 16, i1 false)
  br label %done
narrow:
  call void @by_eight(ptr %lax)
  call void @llvm.memcpy(ptr align 4 %result, ptr align 8 %lax, i64 16, i1 false)
  br label %done
done:
  %one = call i32 @last(ptr %result)
  %two = call i32 @last(ptr %other)
  %sum = add i32 %one, %two
  store i32 %sum, ptr %out
  ret void
}
