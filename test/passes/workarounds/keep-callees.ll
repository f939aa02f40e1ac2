; RUN: %ptxld %s --target-cpu=sm_90 -O0 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The backend still writes the call that ptxas finds dead; test/gpu has the crash.
; RUN: %ptxld %s --target-cpu=sm_90 -O0 --disable-pass=keep-callees -o - | FileCheck --check-prefix=BUG --implicit-check-not=kept_callees %s
; BUG: call.uni never,

; The address is taken of what a recursive function calls on some paths only, and
; of what its helpers do. That of what it always calls is not, nor of what only a
; kernel calls.
; CHECK: kept_callees[2] = {never, rarely};

target triple = "nvptx64-nvidia-cuda"

define void @never() noinline {
  call void @llvm.trap()
  ret void
}

define void @rarely() noinline {
  call void @llvm.trap()
  ret void
}

define void @from_kernel() noinline {
  call void @llvm.trap()
  ret void
}

define void @always(i32 %n) noinline {
  %large = icmp ugt i32 %n, 100
  br i1 %large, label %fail, label %done
fail:
  call void @rarely()
  br label %done
done:
  ret void
}

define i32 @count_down(i32 %n) noinline {
entry:
  call void @always(i32 %n)
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %again
again:
  %still.zero = icmp eq i32 %n, 0
  br i1 %still.zero, label %fail, label %recur
fail:
  call void @never()
  br label %done
recur:
  %less = sub i32 %n, 1
  %rest = call i32 @count_down(i32 %less)
  %sum = add i32 %rest, %n
  br label %done
done:
  %r = phi i32 [0, %entry], [0, %fail], [%sum, %recur]
  ret i32 %r
}

; VALUES: triangle 4 -> a
define ptx_kernel void @triangle(ptr %in, ptr %out) {
  %n = load i32, ptr %in
  %large = icmp ugt i32 %n, 200
  br i1 %large, label %fail, label %count
fail:
  call void @from_kernel()
  ret void
count:
  %r = call i32 @count_down(i32 %n)
  store i32 %r, ptr %out
  ret void
}
