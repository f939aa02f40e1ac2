; RUN: ptxopt settle-names %s | FileCheck %s
; RUN: %ptxld %s -O3 -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

; A numbered constant is named after its contents, whatever its number was.
; RUN: sed 's/str.7/str.8/; s/str2/str31/; s/anon.0f/anon.1e/; s/llvm.123/llvm.456/' %s | %ptxld - -O3 -o - | cmp - %t.ptx
; CHECK:      @.str.llvm.[[A:[0-9a-f]+]].0 = private constant [1 x i8] c"a"
; CHECK-NEXT: @.str.llvm.[[A]].1 = private constant [1 x i8] c"a"
; CHECK-NEXT: @anon.llvm.{{[0-9a-f]+}}.0 = private constant ptr @.str.llvm.[[A]].0
@.str.7 = private constant [1 x i8] c"a"
@.str2 = private constant [1 x i8] c"a"
@anon.0f.3 = private constant ptr @.str.7

; Others are counted among those of their stem.
; CHECK-NEXT: @count.llvm.0 = internal global
; CHECK-NEXT: @count.llvm.1 = internal global
@count.12 = internal global i32 0
@count.llvm.99 = internal global i32 0

; A name with no counter stays, and so does one that the host may look up.
; CHECK-NEXT: @plain = internal constant
; CHECK-NEXT: @seen.1 = constant
@plain = internal constant i32 1
@seen.1 = constant i32 2

; CHECK: define internal void @helper.llvm.0(
define internal void @helper.llvm.123(ptr %p) noinline {
  store volatile ptr @anon.0f.3, ptr %p
  store volatile ptr @.str2, ptr %p
  store volatile ptr @count.12, ptr %p
  store volatile ptr @count.llvm.99, ptr %p
  store volatile ptr @plain, ptr %p
  ret void
}

define ptx_kernel void @k(ptr %p) {
  call void @helper.llvm.123(ptr %p)
  ret void
}
