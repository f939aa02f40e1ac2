; RUN: ptxopt lower-odd-funnel-shifts,lower-vector-atomic-loads,lower-odd-vector-casts,lower-variadic-reads,cap-param-alignment,drop-attributes,wrap-driver-functions %s | FileCheck %s
; RUN: %ptxld %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: %ptxld %s -O3 -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

; The address of a driver's function is that of a wrapper; calls stay direct.
; CHECK: @release = global ptr @free.llvm.
@release = global ptr @free
declare void @free(ptr)

; Odd lanes are joined by shifts; whole ones are left alone.
; CHECK-LABEL: @lanes(
; CHECK: shl i48 {{.*}}, 24
; CHECK: bitcast <3 x i16> {{.*}} to i48
define i48 @lanes(<2 x i24> %v) {
  %words = bitcast <2 x i24> %v to <3 x i16>
  %r = bitcast <3 x i16> %words to i48
  ret i48 %r
}

; A variadic argument is read through a generic pointer, at its alignment.
; CHECK-LABEL: @next(
; CHECK: and i64 {{.*}}, 7
; CHECK: load double, ptr
define double @next(ptr %list) {
  %r = va_arg ptr %list, double
  ret double %r
}

; A parameter is aligned to at most 128 bytes; the body gets an aligned copy.
; CHECK-LABEL: @aligned(ptr byval(i8) align 128 %p)
; CHECK-NEXT: [[COPY:%.+]] = alloca i8, align 512
; CHECK-NEXT: @llvm.memcpy{{.*}}(ptr align 512 [[COPY]], ptr align 128 %p, i64 1
; CHECK-NEXT: store volatile i8 1, ptr [[COPY]]
define void @aligned(ptr byval(i8) align 512 %p) noinline {
  store volatile i8 1, ptr %p
  ret void
}

; CHECK-LABEL: @k(
; CHECK-SAME: [[ATTRIBUTES:#[0-9]+]]
; CHECK:      load atomic i64, ptr %p syncscope("block") acquire
; CHECK:      lshr i192
; CHECK:      @llvm.fshl.i128(
; CHECK:      call void @free(ptr @release)
; CHECK:      attributes [[ATTRIBUTES]] = { "nvvm.reqntid"="64" }
define ptx_kernel void @k(ptr %p, i96 %odd, i128 %even) sspreq "nvvm.maxntid"="128" "nvvm.reqntid"="64" {
  %v = load atomic <2 x i32>, ptr %p syncscope("block") acquire, align 8
  %a = call i96 @llvm.fshl(i96 %odd, i96 1, i96 %odd)
  %b = call i128 @llvm.fshl(i128 %even, i128 1, i128 %even)
  store volatile <2 x i32> %v, ptr %p
  store volatile i96 %a, ptr %p
  store volatile i128 %b, ptr %p
  call void @free(ptr @release)
  call void @aligned(ptr byval(i8) align 512 %p)
  ret void
}
