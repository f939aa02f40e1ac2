; RUN: ptxopt resolve-aliases %s | FileCheck %s --implicit-check-not=' alias '
; RUN: %ptxld %s --export-symbol=twin --export-symbol=f --export-symbol=public -o %t.ptx
; RUN: %ptxas -arch=sm_80 %t.ptx

; An exported alias gives its name to an internal object.
; CHECK: @public = {{(dso_local )?}}global [2 x i32]
@data = internal global [2 x i32] zeroinitializer
@public = alias [2 x i32], ptr @data

; An internal one is replaced by what it names.
; CHECK: define ptx_kernel void @k(
; CHECK-NEXT: store i32 1, ptr getelementptr (i8, ptr @public, i64 4)
@half = internal alias i32, ptr getelementptr (i8, ptr @data, i64 4)
define ptx_kernel void @k() {
  store i32 1, ptr @half
  ret void
}

; Of an exported function or kernel, it gets a copy.
; CHECK: define void @f(
; CHECK: define void @twin(
; CHECK: define ptx_kernel void @k2(
@twin = alias void (), ptr @f
@k2 = alias void (), ptr @k
define void @f() {
  ret void
}
