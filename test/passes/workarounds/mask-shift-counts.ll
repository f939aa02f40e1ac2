; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxld %s --target-cpu=sm_90 -O0 -o - | FileCheck %s
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there in LLVM 22.
; RUN: %if llvm22 %{ %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=mask-shift-counts,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s %}
;
; Without the pass, the link is refused.
; RUN: %if llvm22 %{ %fails %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=mask-shift-counts -o %t.ptx 2>&1 | FileCheck --check-prefix=REFUSED --implicit-check-not=error: %s %}
; REFUSED-COUNT-3: error: a shift by a 64-bit count could be compiled wrongly
; REFUSED: the pass mask-shift-counts rewrites this; unless --disable-pass names it, this is a bug in ptxforge

target triple = "nvptx64-nvidia-cuda"

; All 64 bits of the count are tested.
; CHECK-LABEL: .entry far_bit(
; CHECK: setp.{{.*}}64
; BUG-LABEL: .entry far_bit(
; BUG-NOT: setp
; BUG: ret;
; VALUES: far_bit 3 1 -> 0 0
; VALUES: far_bit 3 0 -> 8 0
define ptx_kernel void @far_bit(ptr %in, ptr %out) {
  %n = load i64, ptr %in
  %fits = icmp ult i64 %n, 64
  %bit = shl i64 1, %n
  %r = select i1 %fits, i64 %bit, i64 0
  store i64 %r, ptr %out
  ret void
}

; So are those of a count that is cut short.
; CHECK-LABEL: .entry cut_count(
; CHECK: setp.{{.*}}64
; VALUES: cut_count 4 1 -> 0
; VALUES: cut_count 4 0 -> fffffff
define ptx_kernel void @cut_count(ptr %in, ptr %out) {
  %n = load i64, ptr %in
  %far = icmp ugt i64 %n, 31
  %count = trunc i64 %n to i32
  %bits = lshr i32 -2, %count
  %r = select i1 %far, i32 0, i32 %bits
  store i32 %r, ptr %out
  ret void
}

; An arithmetic shift of a positive number is a logical one to the backend.
; CHECK-LABEL: .entry arithmetic(
; CHECK: setp.{{.*}}64
; VALUES: arithmetic 1 80000000 -> 0 0
; VALUES: arithmetic 1 0 -> 1 0
define ptx_kernel void @arithmetic(ptr %in, ptr %out) {
  %n = load i64, ptr %in
  %fits = icmp ult i64 %n, 64
  %bits = ashr i64 2, %n
  %r = select i1 %fits, i64 %bits, i64 0
  store i64 %r, ptr %out
  ret void
}

; A count that fits needs no mask.
; CHECK-LABEL: .entry narrow_count(
; CHECK-NOT: and.
; CHECK: ret;
; VALUES: narrow_count 21 -> 0 2
define ptx_kernel void @narrow_count(ptr %in, ptr %out) {
  %n = load i32, ptr %in
  %count = zext i32 %n to i64
  %r = shl i64 1, %count
  store i64 %r, ptr %out
  ret void
}
