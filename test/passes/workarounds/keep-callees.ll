; RUN: %ptxld %s --target-cpu=sm_90 -O0 -o %t.ptx && FileCheck %s --implicit-check-not=call.uni --implicit-check-not=dynamic_smem_size < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx -v 2>&1 | FileCheck --check-prefix=STACK %s
;
; The backend still writes the call that ptxas finds dead; test/gpu has the crash.
; RUN: %ptxld %s --target-cpu=sm_90 -O0 --disable-pass=keep-callees -o - | FileCheck --check-prefix=BUG --implicit-check-not=kept_callees --implicit-check-not=dynamic_smem_size %s
; BUG: call.uni never,

; Of what a function pointer leads to on some paths only, the address is taken.
; CHECK: kept_callees[1] = {behind_pointer};
; CHECK: call.uni (retval0), count_twice,
; CHECK: call.uni from_kernel,
; CHECK: call.uni (retval0), count_down,
; CHECK: call.uni rarely,

; What a recursive function calls on some paths only gets an idle call, and so
; does what its helpers do. What it always calls gets none, nor what only a kernel
; calls.
; CHECK:      %dynamic_smem_size
; CHECK:      call.uni (retval0), count_down,
; CHECK:      call.uni (retval0), count_twice,
; CHECK:      call.uni (retval0), count_down,
; CHECK:      %dynamic_smem_size
; CHECK:      call.uni never,
; CHECK:      call.uni always,
; CHECK:      call.uni never,
; CHECK:      call.uni (retval0), count_down,
; CHECK:      call.uni behind_pointer,
; CHECK:      %dynamic_smem_size
; CHECK:      call.uni rarely,
; CHECK:      call.uni rarely,

; So a kernel that takes an address, and shares a callee with the recursion, has
; all of its stack counted.
; STACK:      Compiling entry function 'beside'
; STACK-NOT:  Compiling
; STACK:      , {{12[0-9][0-9]}} bytes cumulative stack size

target triple = "nvptx64-nvidia-cuda"

define void @never() noinline {
  call void @llvm.trap()
  ret void
}

define void @rarely() noinline {
  %slot = alloca [400 x i8]
  store volatile ptr %slot, ptr %slot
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

define i32 @count_twice(i32 %n) noinline {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %recur
recur:
  %less = sub i32 %n, 1
  %first = call i32 @count_twice(i32 %less)
  %second = call i32 @count_down(i32 %first)
  br label %done
done:
  %r = phi i32 [0, %0], [%second, %recur]
  ret i32 %r
}

define ptx_kernel void @triangles(ptr %out, i32 %n) {
  %r = call i32 @count_twice(i32 %n)
  store i32 %r, ptr %out
  ret void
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

define void @behind_pointer() noinline {
  call void @llvm.trap()
  ret void
}

define void @pointed(i1 %fails) noinline {
  br i1 %fails, label %fail, label %done
fail:
  call void @behind_pointer()
  br label %done
done:
  ret void
}

define ptx_kernel void @beside(ptr %out, i1 %fails) {
  %slot = alloca [800 x i8]
  store volatile ptr %slot, ptr %out
  store volatile ptr @pointed, ptr %out
  br i1 %fails, label %fail, label %done
fail:
  call void @rarely()
  br label %done
done:
  ret void
}
