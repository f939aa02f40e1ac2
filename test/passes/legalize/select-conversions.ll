; RUN: ptxopt select-conversions %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; From 32 bits to 32, the instruction does it all.
; CHECK-LABEL: @word(
; CHECK:       [[R:%.*]] = call i32 @llvm.nvvm.f2i.rz(float %x)
; CHECK-NEXT:  store i32 [[R]]
; VALUES: word 7fc00000 -> 0
; VALUES: word 4f000000 -> 7fffffff
; VALUES: word ff800000 -> 80000000
; VALUES: word bfc00000 -> ffffffff
define ptx_kernel void @word(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %r = call i32 @llvm.fptosi.sat.i32.f32(float %x)
  store i32 %r, ptr %out
  ret void
}

; A narrower integer is clamped after it.
; CHECK-LABEL: @byte(
; CHECK:       call i32 @llvm.nvvm.f2ui.rz(
; CHECK-NEXT:  call i32 @llvm.umin.i32(i32 %{{.*}}, i32 255)
; VALUES: byte 43960000 -> ff
; VALUES: byte bf800000 -> 0
; VALUES: byte ffc00000 -> 0
define ptx_kernel void @byte(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %r = call i8 @llvm.fptoui.sat.i8.f32(float %x)
  %wide = zext i8 %r to i32
  store i32 %wide, ptr %out
  ret void
}

; VALUES: short fc00 -> ffff8000
; VALUES: short 7bff -> 7fff
; VALUES: short 7e00 -> 0
define ptx_kernel void @short(ptr %in, ptr %out) {
  %x = load half, ptr %in
  %r = call i16 @llvm.fptosi.sat.i16.f16(half %x)
  %wide = sext i16 %r to i32
  store i32 %wide, ptr %out
  ret void
}

; With 64 bits on either side, a NaN has to be made zero.
; CHECK-LABEL: @from_double(
; CHECK:       fcmp uno double %x, %x
; VALUES: from_double 0 7ff80000 -> 0
; VALUES: from_double 0 41f00000 -> ffffffff
define ptx_kernel void @from_double(ptr %in, ptr %out) {
  %x = load double, ptr %in
  %r = call i32 @llvm.fptoui.sat.i32.f64(double %x)
  store i32 %r, ptr %out
  ret void
}

; CHECK-LABEL: @to_long(
; CHECK:       fcmp uno float %x, %x
; VALUES: to_long 7fc00000 -> 0 0
; VALUES: to_long 5f000000 -> ffffffff 7fffffff
define ptx_kernel void @to_long(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %r = call i64 @llvm.fptosi.sat.i64.f32(float %x)
  store i64 %r, ptr %out
  ret void
}

; Without a sign, a maximum does that.
; CHECK-LABEL: @to_size(
; CHECK:       call float @llvm.nvvm.fmax.f(float %x, float 0.0
; CHECK-NOT:   fcmp
; VALUES: to_size 7f800001 -> 0 0
; VALUES: to_size ffc00000 -> 0 0
; VALUES: to_size c0000000 -> 0 0
; VALUES: to_size 4f800000 -> 0 1
define ptx_kernel void @to_size(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %r = call i64 @llvm.fptoui.sat.i64.f32(float %x)
  store i64 %r, ptr %out
  ret void
}

; A small integer is widened first.
; CHECK-LABEL: @from_small(
; CHECK:       uitofp i32
; CHECK:       sitofp i32
; VALUES: from_small ffff -> 437e0000
define ptx_kernel void @from_small(ptr %in, ptr %out) {
  %short = load i16, ptr %in
  %byte = trunc i16 %short to i8
  %a = uitofp i8 %byte to float
  %b = sitofp i16 %short to float
  %sum = fadd float %a, %b
  store float %sum, ptr %out
  ret void
}

; A byte of a word is picked out by its number.
; CHECK-LABEL: @channel(
; CHECK:       call i32 @llvm.nvvm.prmt(i32 %word, i32 0, i32 30578)
; VALUES: channel 81fe8384 -> 437e0000
define ptx_kernel void @channel(ptr %in, ptr %out) {
  %word = load volatile i32, ptr %in
  %shifted = lshr i32 %word, 16
  %byte = trunc i32 %shifted to i8
  %r = uitofp i8 %byte to float
  store float %r, ptr %out
  ret void
}

; There is no instruction for 128 bits.
; CHECK-LABEL: @widest(
; CHECK:       call i128 @llvm.fptosi.sat.i128.f32(
define ptx_kernel void @widest(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %r = call i128 @llvm.fptosi.sat.i128.f32(float %x)
  store i128 %r, ptr %out
  ret void
}

; CHECK-LABEL: @round(
; CHECK:       [[SUM:%.*]] = call float @llvm.nvvm.add.rz.f(float %x,
; CHECK-NEXT:  call float @llvm.trunc.f32(float [[SUM]])
; Just below a half; halves; an odd number with no room for one; signs; infinity.
; VALUES: round 3effffff -> 0
; VALUES: round 3f000000 -> 3f800000
; VALUES: round 40200000 -> 40400000
; VALUES: round c0200000 -> c0400000
; VALUES: round 4affffff -> 4b000000
; VALUES: round 4b000001 -> 4b000001
; VALUES: round be800000 -> 80000000
; VALUES: round ff800000 -> ff800000
define ptx_kernel void @round(ptr %in, ptr %out) {
  %x = load float, ptr %in
  %r = call float @llvm.round(float %x)
  store float %r, ptr %out
  ret void
}

; CHECK-LABEL: @round_double(
; CHECK:       @llvm.nvvm.add.rz.d(
; VALUES: round_double ffffffff 3fdfffff -> 0 0
; VALUES: round_double 0 c0040000 -> 0 c0080000
; VALUES: round_double 1 43300000 -> 1 43300000
define ptx_kernel void @round_double(ptr %in, ptr %out) {
  %x = load double, ptr %in
  %r = call double @llvm.round(double %x)
  store double %r, ptr %out
  ret void
}

; The backend is not told that it could convert all 64 bits. Another half keeps its flag.
; CHECK-LABEL: @low_half(
; CHECK:       %half = trunc i64
; CHECK:       %other = trunc nuw i64
; VALUES: low_half 5 0 -> 40a00000 5
define ptx_kernel void @low_half(ptr %in, ptr %out) {
  %whole = load i64, ptr %in
  %half = trunc nuw i64 %whole to i32
  %float = uitofp i32 %half to float
  store float %float, ptr %out
  %other = trunc nuw i64 %whole to i32
  %out.1 = getelementptr i32, ptr %out, i64 1
  store i32 %other, ptr %out.1
  ret void
}
