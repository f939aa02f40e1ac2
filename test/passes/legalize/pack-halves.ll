; RUN: ptxopt pack-halves %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; Two halves from inline PTX are packed as a vector, the low one first.
; CHECK-LABEL: @halves(
; CHECK:      [[ONE:%.*]] = insertelement <2 x i16> poison, i16 %low, i64 0
; CHECK-NEXT: [[BOTH:%.*]] = insertelement <2 x i16> [[ONE]], i16 %high, i64 1
; CHECK-NEXT: [[BITS:%.*]] = bitcast <2 x i16> [[BOTH]] to i32
; CHECK-NEXT: mul i32 [[BITS]], 3
; VALUES: halves 3f800000 40000000 -> c000b400
define ptx_kernel void @halves(ptr %in, ptr %out) {
  %both = load <2 x float>, ptr %in
  %x = extractelement <2 x float> %both, i32 0
  %y = extractelement <2 x float> %both, i32 1
  %low = call i16 asm "cvt.rn.f16.f32 $0, $1;", "=h,f"(float %x)
  %high = call i16 asm "cvt.rn.f16.f32 $0, $1;", "=h,f"(float %y)
  %l = zext i16 %low to i32
  %h = zext i16 %high to i32
  %shifted = shl i32 %h, 16
  %pair = or i32 %l, %shifted
  %r = mul i32 %pair, 3
  store i32 %r, ptr %out
  ret void
}

; Integers are left to the backend, and so is any other shift.
; CHECK-LABEL: @others(
; CHECK-NOT: insertelement
define ptx_kernel void @others(i16 %a, i16 %b, half %c, ptr %out) {
  %l = zext i16 %a to i32
  %h = zext i16 %b to i32
  %shifted = shl i32 %h, 16
  %pair = or i32 %l, %shifted
  store volatile i32 %pair, ptr %out
  %bits = bitcast half %c to i16
  %wide = zext i16 %bits to i32
  %less = shl i32 %wide, 15
  %overlap = or i32 %less, %wide
  store volatile i32 %overlap, ptr %out
  ret void
}
