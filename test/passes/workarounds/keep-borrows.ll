; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The backend still writes what ptxas gets wrong.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=keep-borrows -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: .entry less(
; CHECK-NOT: mul.hi
; CHECK: mul.wide.u32 %whole,
; BUG-LABEL: .entry less(
; BUG: mul.hi.u32
; BUG: sub.s64
; VALUES: less 7fffffff 5 0 -> 3 0
; VALUES: less 7fffffff 5 4 -> ffffffff ffffffff
define ptx_kernel void @less(ptr %in, ptr %out) {
  %in.1 = getelementptr i32, ptr %in, i64 1
  %in.2 = getelementptr i32, ptr %in, i64 2
  %below.a = load volatile i32, ptr %in
  %below.b = load volatile i32, ptr %in.1
  %a = add i32 %below.a, 1
  %b = add i32 %below.b, 1
  %c = load volatile i32, ptr %in.2
  %a.wide = zext i32 %a to i64
  %b.wide = zext i32 %b to i64
  %whole = mul i64 %a.wide, %b.wide
  %high = lshr i64 %whole, 32
  %c.wide = zext i32 %c to i64
  %rest = sub i64 %high, %c.wide
  store i64 %rest, ptr %out, align 8
  ret void
}

; In 32 bits there is no borrow.
; CHECK-LABEL: .entry word(
; CHECK: mul.hi.u32
; VALUES: word 7fffffff 5 0 -> 3
define ptx_kernel void @word(ptr %in, ptr %out) {
  %in.1 = getelementptr i32, ptr %in, i64 1
  %in.2 = getelementptr i32, ptr %in, i64 2
  %below.a = load volatile i32, ptr %in
  %below.b = load volatile i32, ptr %in.1
  %a = add i32 %below.a, 1
  %b = add i32 %below.b, 1
  %c = load volatile i32, ptr %in.2
  %a.wide = zext i32 %a to i64
  %b.wide = zext i32 %b to i64
  %whole = mul i64 %a.wide, %b.wide
  %high = lshr i64 %whole, 32
  %half = trunc i64 %high to i32
  %rest = sub i32 %half, %c
  store i32 %rest, ptr %out
  ret void
}
