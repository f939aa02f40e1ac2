; RUN: %ptxld %s --target-cpu=sm_80 -O3 -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; With the pass off, ptxas loses a maximum. Some versions crash instead, so
; that is not run on a GPU.
; DEFINE: %{maxima} = -o %t.cubin && nvdisasm %t.cubin | grep -c HMNMX2
; RUN: %if cuda %{ %ptxld %s --target-cpu=sm_90 -O3 %{maxima} | grep -x 3 %}
; RUN: %if cuda %{ (%ptxld %s --target-cpu=sm_90 -O3 --disable-pass=keep-packed-extremes %{maxima} || true) | not grep -x 3 %}

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: .entry halves(
; CHECK: max.f16x2
; CHECK: fma.rn.f16x2
; VALUES: halves 4000c000 -> 40000000 5
; VALUES: halves c0000001 -> 1 7
define ptx_kernel void @halves(ptr %in, ptr %out) {
  %x = load <2 x half>, ptr %in
  %max = call <2 x half> @llvm.maximumnum(<2 x half> %x, <2 x half> zeroinitializer)
  %bits = bitcast <2 x half> %max to i32
  store volatile i32 %bits, ptr %out
  %low = trunc i32 %bits to i16
  %zero = icmp eq i16 %low, 0
  %r = select i1 %zero, i32 5, i32 7
  %second = getelementptr i32, ptr %out, i64 1
  store i32 %r, ptr %second
  ret void
}

; CHECK-LABEL: .entry bfloats(
; CHECK: fma.rn.bf16x2
; VALUES: bfloats 4000c000 -> 40000000 5
; VALUES: bfloats c0000001 -> 1 7
define ptx_kernel void @bfloats(ptr %in, ptr %out) {
  %x = load <2 x bfloat>, ptr %in
  %max = call <2 x bfloat> @llvm.maximumnum(<2 x bfloat> %x, <2 x bfloat> zeroinitializer)
  %bits = bitcast <2 x bfloat> %max to i32
  store volatile i32 %bits, ptr %out
  %low = trunc i32 %bits to i16
  %zero = icmp eq i16 %low, 0
  %r = select i1 %zero, i32 5, i32 7
  %second = getelementptr i32, ptr %out, i64 1
  store i32 %r, ptr %second
  ret void
}

; A maximum whose bits are not compared is left alone.
; CHECK-LABEL: .entry stored(
; CHECK-NOT: fma
define ptx_kernel void @stored(ptr %in, ptr %out) {
  %x = load <2 x half>, ptr %in
  %max = call <2 x half> @llvm.maximumnum(<2 x half> %x, <2 x half> zeroinitializer)
  %bits = bitcast <2 x half> %max to i32
  store volatile i32 %bits, ptr %out
  ret void
}
