; Rust passes an f16 as a number, and CUDA a __half as a struct of two bytes.

; RUN: split-file %s %t
; RUN: %ptxld -O3 --target-cpu=sm_80 %t/rust.ll %t/cuda.ll -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck %s --implicit-check-not=call --implicit-check-not=cvt. < %t.ptx

; CHECK: xor.b16 {{.*}}, -32768

;--- rust.ll
declare half @negate(half)
define ptx_kernel void @k(ptr %p) {
  %x = load half, ptr %p
  %y = call half @negate(half %x)
  store half %y, ptr %p
  ret void
}

;--- cuda.ll
%struct.__half = type { i16 }
define %struct.__half @negate(ptr byval(%struct.__half) align 2 %x) {
  %bits = load i16, ptr %x
  %negated = xor i16 %bits, -32768
  %result = insertvalue %struct.__half poison, i16 %negated, 0
  ret %struct.__half %result
}
