; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
; RUN: FileCheck %s < %t.ptx
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=hide-extended-offsets-again,widen-bytes -o %t.off.ptx
; RUN: FileCheck --check-prefix=BUG %s < %t.off.ptx
; RUN: %if llvm22 %{ FileCheck --check-prefix=BUG22 %s < %t.off.ptx %}
; RUN: ptxopt hide-extended-offsets %s | FileCheck --check-prefix=IR %s

target triple = "nvptx64-nvidia-cuda"

; The sum wraps to -124, so the 5 is no part of the address.
; CHECK-LABEL: .entry wraps(
; CHECK:       ld.global.b8 %{{.*}}, [%rd{{[0-9]+}}+128]
; BUG22-LABEL: .entry wraps(
; BUG22:       ld.global.b8 %{{.*}}, [%rd{{[0-9]+}}+133]
; VALUES: wraps 7f 2a -> 2a
define ptx_kernel void @wraps(ptr %in, ptr %out) {
  %x = load i8, ptr %in
  %sum = add i8 %x, 5
  %index = sext i8 %sum to i64
  %middle = getelementptr inbounds i8, ptr %in, i64 128
  %at = getelementptr inbounds i8, ptr %middle, i64 %index
  %value = load i8, ptr %at
  store i8 %value, ptr %out
  ret void
}

; The same, where the sum itself fits, and its low byte does not.
; CHECK-LABEL: .entry truncated(
; CHECK:       ld.global.b8 %{{.*}}, [%rd{{[0-9]+}}+128]
; BUG-LABEL:   .entry truncated(
; BUG:         ld.global.b8 %{{.*}}, [%rd{{[0-9]+}}+133]
; VALUES: truncated 7f 2a -> 2a 84 84
define ptx_kernel void @truncated(ptr %in, ptr %out) {
  %word = load i32, ptr %in
  %x = and i32 %word, 127
  %sum = add nuw nsw i32 %x, 5
  %low = trunc i32 %sum to i8
  %index = sext i8 %low to i64
  %middle = getelementptr inbounds i8, ptr %in, i64 128
  %at = getelementptr inbounds i8, ptr %middle, i64 %index
  %value = load i8, ptr %at
  store i8 %value, ptr %out
  %out.1 = getelementptr i32, ptr %out, i64 1
  store i32 %sum, ptr %out.1
  %out.2 = getelementptr i32, ptr %out, i64 2
  store i8 %low, ptr %out.2
  ret void
}

; Two rows are 256 bytes apart, which is nothing in the type of their indices.
; CHECK-LABEL:   .entry rows(
; CHECK-COUNT-2: ld.global.b32
; BUG-LABEL:     .entry rows(
; BUG-NOT:       ld.global.b32
; BUG:           ret;
; VALUES: rows 9 -> 9
define ptx_kernel void @rows(ptr %in, ptr %out) {
  %x = load volatile i8, ptr %in
  %a = urem i8 %x, 10
  %upper = sub nuw nsw i8 9, %a
  %lower = sub nuw nsw i8 10, %a
  %upper.wide = zext i8 %upper to i64
  %lower.wide = zext i8 %lower to i64
  %upper.at = getelementptr inbounds [64 x i32], ptr %in, i64 %upper.wide
  %lower.at = getelementptr inbounds [64 x i32], ptr %in, i64 %lower.wide
  %one = load i32, ptr %upper.at
  %other = load i32, ptr %lower.at
  %difference = sub i32 %one, %other
  store i32 %difference, ptr %out
  ret void
}

; A sum that cannot wrap keeps its constant in the address.
; CHECK-LABEL: .entry fits(
; CHECK:       ld.global.b8 %{{.*}}, [%rd{{[0-9]+}}+5]
; IR-LABEL:    @truncated(
; IR:          freeze i8 %low
; IR-LABEL:    @fits(
; IR-NOT:      freeze
; VALUES: fits ffffffff 2a -> 2a
define ptx_kernel void @fits(ptr %in, ptr %out) {
  %x = load i32, ptr %in
  %sum = add nsw i32 %x, 5
  %index = sext i32 %sum to i64
  %at = getelementptr inbounds i8, ptr %in, i64 %index
  %value = load i8, ptr %at
  store i8 %value, ptr %out
  ret void
}
