; RUN: ptxopt settle-failures %s | FileCheck %s
; RUN: %ptxld -O0 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

; If one of two checks must fail, and both end in one trap, neither is made.
; CHECK-LABEL: @alike(
; CHECK-NEXT:  br label %fail
define ptx_kernel void @alike(i1 %first, i1 %second, ptr %out) {
  br i1 %first, label %between, label %fail
between:
  br i1 %second, label %done, label %fail, !ptxforge.must_fail !{}
done:
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; A store between them would tell which it was.
; CHECK-LABEL: @with_store(
; CHECK-NEXT:  br i1 %first
define ptx_kernel void @with_store(i1 %first, i1 %second, ptr %out) {
  br i1 %first, label %between, label %fail
between:
  store i32 1, ptr %out
  br i1 %second, label %done, label %fail, !ptxforge.must_fail !{}
done:
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
