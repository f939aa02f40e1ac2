; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
; RUN: ptxopt split-wide-shifts %s | FileCheck --check-prefix=IR --implicit-check-not='{{sh[lr] i(128|96) .*, %}}' %s
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=split-wide-shifts,mask-shift-counts,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s
;
; Without the pass, the link is refused.
; RUN: %fails %ptxld %s -O3 --disable-pass=split-wide-shifts -o %t.ptx 2>&1 | FileCheck --check-prefix=REFUSED --implicit-check-not=error: %s
; REFUSED-COUNT-5: error: a shift of two words could be compiled wrongly

target triple = "nvptx64-nvidia-cuda"

; Only the lowest bit of the upper word is wanted, and it is the sign.
; CHECK-LABEL: .entry sign_bit(
; CHECK: and.b32 {{.*}}, 63;
; BUG-LABEL: .entry sign_bit(
; BUG: shr.u64 {{.*}}, %r{{[0-9]+}};
; BUG: and.b64 {{.*}}, 1;
; BUG-NOT: selp
; BUG: ret;
; VALUES: sign_bit 0 0 0 80000000 7f -> ffffffff ffffffff 1 0
define ptx_kernel void @sign_bit(ptr %in, ptr %out) {
  %x = load i128, ptr %in
  %n.at = getelementptr i128, ptr %in, i64 1
  %n = load i128, ptr %n.at
  %shifted = ashr i128 %x, %n
  %r = and i128 %shifted, 36893488147419103231
  store i128 %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry left(
; CHECK: selp.b64
; VALUES: left b4a59687 f0e1d2c3 89abcdef 81234567 0 -> b4a59687 f0e1d2c3 89abcdef 81234567
; VALUES: left b4a59687 f0e1d2c3 89abcdef 81234567 1 -> 694b2d0e e1c3a587 13579bdf 2468acf
; VALUES: left b4a59687 f0e1d2c3 89abcdef 81234567 3f -> 0 80000000 da52cb43 f870e961
; VALUES: left b4a59687 f0e1d2c3 89abcdef 81234567 40 -> 0 0 b4a59687 f0e1d2c3
; VALUES: left b4a59687 f0e1d2c3 89abcdef 81234567 41 -> 0 0 694b2d0e e1c3a587
; VALUES: left b4a59687 f0e1d2c3 89abcdef 81234567 7f -> 0 0 0 80000000
define ptx_kernel void @left(ptr %in, ptr %out) {
  %x = load i128, ptr %in
  %n.at = getelementptr i128, ptr %in, i64 1
  %n = load i128, ptr %n.at
  %r = shl i128 %x, %n
  store i128 %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry right(
; CHECK: selp.b64
; VALUES: right b4a59687 f0e1d2c3 89abcdef 81234567 0 -> b4a59687 f0e1d2c3 89abcdef 81234567
; VALUES: right b4a59687 f0e1d2c3 89abcdef 81234567 1 -> da52cb43 f870e961 c4d5e6f7 4091a2b3
; VALUES: right b4a59687 f0e1d2c3 89abcdef 81234567 3f -> 13579bdf 2468acf 1 0
; VALUES: right b4a59687 f0e1d2c3 89abcdef 81234567 40 -> 89abcdef 81234567 0 0
; VALUES: right b4a59687 f0e1d2c3 89abcdef 81234567 41 -> c4d5e6f7 4091a2b3 0 0
; VALUES: right b4a59687 f0e1d2c3 89abcdef 81234567 7f -> 1 0 0 0
define ptx_kernel void @right(ptr %in, ptr %out) {
  %x = load i128, ptr %in
  %n.at = getelementptr i128, ptr %in, i64 1
  %n = load i128, ptr %n.at
  %r = lshr i128 %x, %n
  store i128 %r, ptr %out
  ret void
}

; CHECK-LABEL: .entry signed(
; CHECK: selp.b64
; VALUES: signed b4a59687 f0e1d2c3 89abcdef 81234567 0 -> b4a59687 f0e1d2c3 89abcdef 81234567
; VALUES: signed b4a59687 f0e1d2c3 89abcdef 81234567 1 -> da52cb43 f870e961 c4d5e6f7 c091a2b3
; VALUES: signed b4a59687 f0e1d2c3 89abcdef 81234567 3f -> 13579bdf 2468acf ffffffff ffffffff
; VALUES: signed b4a59687 f0e1d2c3 89abcdef 81234567 40 -> 89abcdef 81234567 ffffffff ffffffff
; VALUES: signed b4a59687 f0e1d2c3 89abcdef 81234567 41 -> c4d5e6f7 c091a2b3 ffffffff ffffffff
; VALUES: signed b4a59687 f0e1d2c3 89abcdef 81234567 7f -> ffffffff ffffffff ffffffff ffffffff
define ptx_kernel void @signed(ptr %in, ptr %out) {
  %x = load i128, ptr %in
  %n.at = getelementptr i128, ptr %in, i64 1
  %n = load i128, ptr %n.at
  %r = ashr i128 %x, %n
  store i128 %r, ptr %out
  ret void
}

; A narrower type is extended first; a fixed count is left alone.
; IR-LABEL: @odd(
; IR: sext i96 %x to i128
; IR: lshr i96 {{.*}}, 1
; VALUES: odd 0 0 80000000 0 5e -> ffffffff ffffffff 7fffffff
define ptx_kernel void @odd(ptr %in, ptr %out) {
  %x = load i96, ptr %in
  %n.at = getelementptr i128, ptr %in, i64 1
  %n = load i96, ptr %n.at
  %shifted = ashr i96 %x, %n
  %r = lshr i96 %shifted, 1
  store i96 %r, ptr %out
  ret void
}
