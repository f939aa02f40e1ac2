; What keep-packed-extremes does for integers.
; RUN: %ptxld %s --target-cpu=sm_80 -O3 -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
;
; With the pass off, ptxas writes two answers to one predicate.
; DEFINE: %{clashes} = -o %t.cubin && nvdisasm %t.cubin | grep -E 'MNMX.*, (P[0-9]), \1,'
; RUN: %if cuda %{ (%ptxld %s --target-cpu=sm_90 -O3 %{clashes}; test $? = 1) | count 0 %}
; RUN: %if cuda %{ %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=keep-packed-extremes %{clashes} %}

target triple = "nvptx64-nvidia-cuda"

; The backend makes a minimum of a saturating sum of bytes.
; CHECK-LABEL: .entry saturated(
; CHECK: min.u32
; VALUES: saturated fafa -> ff 5
; VALUES: saturated fe01 -> ff 5
; VALUES: saturated 0102 -> 3 7
define ptx_kernel void @saturated(ptr %in, ptr %out) {
  %a = load i8, ptr %in
  %b.at = getelementptr i8, ptr %in, i64 1
  %b = load i8, ptr %b.at
  %sum = call i8 @llvm.uadd.sat(i8 %a, i8 %b)
  store volatile i8 %sum, ptr %out
  %full = icmp eq i8 %sum, 255
  %r = select i1 %full, i32 5, i32 7
  %second = getelementptr i32, ptr %out, i64 1
  store i32 %r, ptr %second
  ret void
}

; CHECK-LABEL: .entry signed(
; CHECK: cvt.s32.s16
; CHECK: max.s32
; VALUES: signed 9c9c -> 80 5
; VALUES: signed ff02 -> 1 7
; VALUES: signed 6464 -> 7f 7
define ptx_kernel void @signed(ptr %in, ptr %out) {
  %a = load i8, ptr %in
  %b.at = getelementptr i8, ptr %in, i64 1
  %b = load i8, ptr %b.at
  %sum = call i8 @llvm.sadd.sat(i8 %a, i8 %b)
  store volatile i8 %sum, ptr %out
  %least = icmp eq i8 %sum, -128
  %r = select i1 %least, i32 5, i32 7
  %second = getelementptr i32, ptr %out, i64 1
  store i32 %r, ptr %second
  ret void
}

; CHECK-LABEL: .entry pair(
; CHECK-COUNT-2: min.s32
; VALUES: pair 0009fffd ffff0002 -> fffffffe 5
; VALUES: pair ffff0002 0009fffd -> fffffffe 7
define ptx_kernel void @pair(ptr %in, ptr %out) "target-features"="+ptx80" {
  %a.bits = load i32, ptr %in
  %a.sum = add i32 %a.bits, 1
  %a = bitcast i32 %a.sum to <2 x i16>
  %b.at = getelementptr i32, ptr %in, i64 1
  %b.bits = load i32, ptr %b.at
  %b.sum = add i32 %b.bits, 1
  %b = bitcast i32 %b.sum to <2 x i16>
  %min = call <2 x i16> @llvm.smin(<2 x i16> %a, <2 x i16> %b)
  store volatile <2 x i16> %min, ptr %out
  %low = extractelement <2 x i16> %min, i32 0
  %own = extractelement <2 x i16> %a, i32 0
  %same = icmp eq i16 %low, %own
  %r = select i1 %same, i32 5, i32 7
  %second = getelementptr i32, ptr %out, i64 1
  store i32 %r, ptr %second
  ret void
}

; This maximum is the last line of what expand-absolutes writes.
; CHECK-LABEL: .entry magnitude(
; CHECK: max.s32
; CHECK: %left0; }
; VALUES: magnitude 7fffb -> 5 7
; VALUES: magnitude 5fffb -> 5 5
define ptx_kernel void @magnitude(ptr %in, ptr %out) {
  %a = load i16, ptr %in
  %b.at = getelementptr i16, ptr %in, i64 1
  %b = load i16, ptr %b.at
  %abs = call i16 @llvm.abs(i16 %a, i1 false)
  store volatile i16 %abs, ptr %out
  %same = icmp eq i16 %abs, %b
  %r = select i1 %same, i32 5, i32 7
  %second = getelementptr i32, ptr %out, i64 1
  store i32 %r, ptr %second
  ret void
}

; One that is not compared is left alone.
; CHECK-LABEL: .entry stored(
; CHECK: min.s16
; VALUES: stored 12345 -> 12c
define ptx_kernel void @stored(ptr %in, ptr %out) {
  %a = load i16, ptr %in
  %min = call i16 @llvm.smin(i16 %a, i16 300)
  store i16 %min, ptr %out
  ret void
}
