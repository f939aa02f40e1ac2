; RUN: ptxopt settle-nans %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

define internal float @root(float %x) {
  ret float 0x7FF8002460000000
}

define internal i16 @to_half(float %x) {
  ret i16 32256
}

define internal float @of_constant() {
  ret float 0x7FF8000000000000
}

; The select is the program's own, and stays. Only the call goes.
; CHECK-LABEL: @chosen(
; CHECK:       [[BAD:%.*]] = call float @llvm.sqrt.f32(float -1.0
; CHECK:       select i1 %negative, float [[BAD]], float %x
; VALUES: chosen c0400000 -> 1
; VALUES: chosen 40400000 -> 0
define ptx_kernel void @chosen(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %bad = call float @root(float -1.0) #0
  %negative = fcmp olt float %x, 0.0
  %y = select i1 %negative, float %bad, float %x
  %is.nan = fcmp uno float %y, 0.0
  %flag = zext i1 %is.nan to i32
  store i32 %flag, ptr %out
  ret void
}

; So does one that has been merged with the call's own.
; CHECK-LABEL: @merged(
; CHECK:       fptrunc float %y to half
; CHECK:       select i1 %is.nan, i16 %{{.*}}, i16 7
; VALUES: merged 7fc00000 -> 7e00
; VALUES: merged 40400000 -> 0
define ptx_kernel void @merged(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %y = fmul float %x, %x
  %bits = call i16 @to_half(float %y) #1
  %is.nan = fcmp uno float %y, 0.0
  %chosen = select i1 %is.nan, i16 %bits, i16 7
  %quiet = and i16 %chosen, 32256
  store i16 %quiet, ptr %out
  ret void
}

; A call whose bits are stored stays, under a branch.
; CHECK-LABEL: @stored(
; CHECK:       br i1
; CHECK:       call float @root(
; VALUES: stored c0400000 -> 7fc00123
; VALUES: stored 40800000 -> 40000000
define ptx_kernel void @stored(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %soft = call float @root(float %x) #0
  %hard = call float @llvm.sqrt.f32(float %x)
  %is.nan = fcmp uno float %hard, 0.0
  %y = select i1 %is.nan, float %soft, float %hard
  store float %y, ptr %out
  ret void
}

; And so does one that has lost its argument.
; CHECK-LABEL: @no_argument(
; CHECK:       call float @of_constant()
define ptx_kernel void @no_argument(ptr %out) {
  %nan = call float @of_constant() #1
  %y = fmul float %nan, 2.0
  store float %y, ptr %out
  ret void
}

attributes #0 = { noinline nounwind willreturn memory(none) "ptxforge-for-nans"="sqrt" }
attributes #1 = { noinline nounwind willreturn memory(none) "ptxforge-for-nans"="f16" }
