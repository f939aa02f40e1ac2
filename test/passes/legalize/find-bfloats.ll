; RUN: ptxopt find-bfloats,adce %s | FileCheck %s
; RUN: for gpu in sm_75 sm_90; do \
; RUN:   %ptxld %s --target-cpu=$gpu -O3 -o %t.ptx && %ptxas -arch=$gpu %t.ptx || exit; done

target triple = "nvptx64-nvidia-cuda"

; A sum may be any NaN, so nothing but the conversion is left.
; CHECK-LABEL: @of_sum(
; CHECK:       fptrunc float %x to bfloat
; CHECK-NOT:   {{select|phi}}
; VALUES: of_sum 3f808000 -> 4000
; VALUES: of_sum 3f818000 -> 4002
; VALUES: of_sum bf808001 -> c001
; VALUES: of_sum 7effc000 -> 7f80
; VALUES: of_sum c000 -> 2
define ptx_kernel void @of_sum(ptr %in, ptr %out) {
entry:
  %given = load float, ptr %in
  %x = fadd float %given, %given
  %bits = bitcast float %x to i32
  %size = and i32 %bits, 2147483647
  %is.nan = icmp ugt i32 %size, 2139095040
  %shifted = lshr i32 %bits, 16
  %upper = trunc i32 %shifted to i16
  %quiet = or i16 %upper, 64
  %half = and i32 %bits, 32768
  %rest = and i32 %bits, 98303
  br i1 %is.nan, label %done, label %round
round:
  %below = icmp eq i32 %half, 0
  %tie = icmp eq i32 %rest, 0
  %down = or i1 %below, %tie
  br i1 %down, label %done, label %up
up:
  %more = add i16 %upper, 1
  br label %done
done:
  %result = phi i16 [%quiet, %entry], [%upper, %round], [%more, %up]
  store i16 %result, ptr %out
  ret void
}

; Any other NaN keeps its bits.
; CHECK-LABEL: @of_any(
; CHECK:       fptrunc float %x to bfloat
; CHECK:       fcmp uno
; VALUES: of_any ff812345 -> ffc1
; VALUES: of_any 7f800000 -> 7f80
; VALUES: of_any 18000 -> 2
; VALUES: of_any 3f808000 -> 3f80
define ptx_kernel void @of_any(ptr %in, ptr %out) {
entry:
  %given = load float, ptr %in
  %x = freeze float %given
  %bits = bitcast float %x to i32
  %size = and i32 %bits, 2147483647
  %is.nan = icmp ugt i32 %size, 2139095040
  %shifted = lshr i32 %bits, 16
  %upper = trunc i32 %shifted to i16
  %quiet = or i16 %upper, 64
  %half = and i32 %bits, 32768
  %rest = and i32 %bits, 98303
  %above = icmp ne i32 %half, 0
  %no.tie = icmp ne i32 %rest, 0
  %up = and i1 %above, %no.tie
  %step = zext i1 %up to i16
  %rounded = add i16 %upper, %step
  %result = select i1 %is.nan, i16 %quiet, i16 %rounded
  store i16 %result, ptr %out
  ret void
}

; Ties that go up, and another NaN, are not the GPU's way.
; CHECK-LABEL: @ties_up(
; CHECK-NOT:   bfloat
; VALUES: ties_up 3f808000 -> 3f81
define ptx_kernel void @ties_up(ptr %in, ptr %out) {
entry:
  %given = load float, ptr %in
  %x = freeze float %given
  %bits = bitcast float %x to i32
  %size = and i32 %bits, 2147483647
  %is.nan = icmp ugt i32 %size, 2139095040
  %shifted = lshr i32 %bits, 16
  %upper = trunc i32 %shifted to i16
  %quiet = or i16 %upper, 64
  %half = and i32 %bits, 32768
  %rest = and i32 %bits, 65535
  br i1 %is.nan, label %done, label %round
round:
  %below = icmp eq i32 %half, 0
  %tie = icmp eq i32 %rest, 0
  %down = or i1 %below, %tie
  br i1 %down, label %done, label %up
up:
  %more = add i16 %upper, 1
  br label %done
done:
  %result = phi i16 [%quiet, %entry], [%upper, %round], [%more, %up]
  store i16 %result, ptr %out
  ret void
}

; CHECK-LABEL: @other_nan(
; CHECK-NOT:   bfloat
; VALUES: other_nan ff812345 -> ffa1
define ptx_kernel void @other_nan(ptr %in, ptr %out) {
entry:
  %given = load float, ptr %in
  %x = freeze float %given
  %bits = bitcast float %x to i32
  %size = and i32 %bits, 2147483647
  %is.nan = icmp ugt i32 %size, 2139095040
  %shifted = lshr i32 %bits, 16
  %upper = trunc i32 %shifted to i16
  %quiet = or i16 %upper, 32
  %half = and i32 %bits, 32768
  %rest = and i32 %bits, 98303
  %above = icmp ne i32 %half, 0
  %no.tie = icmp ne i32 %rest, 0
  %up = and i1 %above, %no.tie
  %step = zext i1 %up to i16
  %rounded = add i16 %upper, %step
  %result = select i1 %is.nan, i16 %quiet, i16 %rounded
  store i16 %result, ptr %out
  ret void
}

; Arithmetic cannot tell whether a NaN is quiet.
; CHECK-LABEL: @widened(
; CHECK-NOT:   select
; CHECK:       fpext bfloat
; VALUES: widened 3fc0 -> 40400000
; VALUES: widened 1 -> 20000
define ptx_kernel void @widened(ptr %in, ptr %out) {
  %h = load i16, ptr %in
  %size = and i16 %h, 32767
  %is.nan = icmp ugt i16 %size, 32640
  %quiet = or i16 %h, 64
  %either = select i1 %is.nan, i16 %quiet, i16 %h
  %wide = zext i16 %either to i32
  %bits = shl i32 %wide, 16
  %x = bitcast i32 %bits to float
  %sum = fadd float %x, %x
  store float %sum, ptr %out
  ret void
}

; A store can.
; CHECK-LABEL: @stored(
; CHECK:       select
; VALUES: stored 7f81 -> 7fc10000
define ptx_kernel void @stored(ptr %in, ptr %out) {
  %h = load i16, ptr %in
  %size = and i16 %h, 32767
  %is.nan = icmp ugt i16 %size, 32640
  %quiet = or i16 %h, 64
  %either = select i1 %is.nan, i16 %quiet, i16 %h
  %wide = zext i16 %either to i32
  %bits = shl i32 %wide, 16
  %x = bitcast i32 %bits to float
  store float %x, ptr %out
  ret void
}
