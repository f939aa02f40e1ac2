; The device crate's calls become instructions.
; RUN: ptxopt lower-crate-calls %s | FileCheck %s
; RUN: sed '/^; Others/,$d' %s > %t.ll
; RUN: %ptxld %t.ll -O3 --target-cpu=sm_90 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
; RUN: FileCheck --check-prefixes=PTX,NEW %s < %t.ptx
; RUN: %ptxld %t.ll -O3 --target-cpu=sm_80 -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck --check-prefixes=PTX,OLD %s < %t.ptx

declare i32 @__ptxforge.f16x2.narrow(float, float)
declare i32 @__ptxforge.f16x2.fmul(i32, i32)
declare i16 @__ptxforge.bf16.min(i16, i16)
declare float @__ptxforge.bf16.widen(i16)
declare i32 @__ptxforge.f32.atomic.fadd(i8, i8, ptr, i32)
declare i32 @__ptxforge.bf16x2.atomic.fadd(i8, i8, ptr, i32)
declare i64 @__ptxforge.i64.atomic.cmpxchg(i8, i8, ptr, i64, i64)
declare i32 @__ptxforge.u32.atomic.load(i8, i8, ptr)
declare void @__ptxforge.u32.atomic.store(i8, i8, ptr, i32)
declare void @__ptxforge.u32.atomic.fence(i8, i8)

; CHECK-LABEL: @arithmetic(
; CHECK: fptrunc <2 x float> {{.*}} to <2 x half>
; CHECK: fmul <2 x half>
; CHECK: call bfloat @llvm.minimumnum.bf16(
; CHECK: fpext bfloat
define ptx_kernel void @arithmetic(ptr %p, ptr %q, float %a, float %b, i16 %h, i16 %k) {
  %pair = call i32 @__ptxforge.f16x2.narrow(float %a, float %b)
  %square = call i32 @__ptxforge.f16x2.fmul(i32 %pair, i32 %pair)
  store i32 %square, ptr %p
  %least = call i16 @__ptxforge.bf16.min(i16 %h, i16 %k)
  %wide = call float @__ptxforge.bf16.widen(i16 %least)
  store float %wide, ptr %q
  ret void
}

; CHECK-LABEL: @atomics(
; CHECK: atomicrmw fadd ptr %p, float {{.*}} syncscope("device") monotonic, align 4, !atomic.ignore.denormal.mode
; CHECK: atomicrmw fadd ptr %p, <2 x bfloat> {{.*}} syncscope("block") acq_rel
; CHECK: cmpxchg ptr %p, i64 1, i64 2 syncscope("cluster") release monotonic, align 8
; CHECK: fence syncscope("block") acquire
; PTX-LABEL: .entry atomics(
; PTX-NOT: atom.{{.*}}cas
; PTX: atom.relaxed.gpu.global.add.f32
; NEW: atom.acq_rel.cta.global.add.noftz.bf16x2
; OLD: atom.acq_rel.cta.global.cas.b32
define ptx_kernel void @atomics(ptr %p, i32 %x) {
  call i32 @__ptxforge.f32.atomic.fadd(i8 0, i8 2, ptr %p, i32 %x)
  call i32 @__ptxforge.bf16x2.atomic.fadd(i8 3, i8 0, ptr %p, i32 %x)
  call i64 @__ptxforge.i64.atomic.cmpxchg(i8 2, i8 1, ptr %p, i64 1, i64 2)
  call void @__ptxforge.u32.atomic.fence(i8 1, i8 0)
  ret void
}

; What is not known, or not possible, is the strongest.
; CHECK-LABEL: @strongest(
; CHECK: load atomic i32, ptr %p syncscope("device") seq_cst
; CHECK: store atomic i32 {{.*}} syncscope("block") seq_cst
define ptx_kernel void @strongest(ptr %p, i8 %unknown) {
  %x = call i32 @__ptxforge.u32.atomic.load(i8 %unknown, i8 %unknown, ptr %p)
  call void @__ptxforge.u32.atomic.store(i8 1, i8 0, ptr %p, i32 %x)
  ret void
}

; Others are left, to be reported as undefined.
; CHECK-LABEL: @others(
; CHECK-COUNT-5: call {{.*}} @__ptxforge.
declare i32 @__ptxforge.f16.fadd(i32, i32)
declare i32 @__ptxforge.f128.fadd(i32, i32)
declare i32 @__ptxforge.u32.fadd(i32, i32)
declare i32 @__ptxforge.u32.atomic.fadd(i8, i8, ptr, i32)
declare i32 @__ptxforge.u32.atomic.add(i8, i8, i32, i32)
define void @others(ptr %p) {
  call i32 @__ptxforge.f16.fadd(i32 1, i32 2)
  call i32 @__ptxforge.f128.fadd(i32 1, i32 2)
  call i32 @__ptxforge.u32.fadd(i32 1, i32 2)
  call i32 @__ptxforge.u32.atomic.fadd(i8 0, i8 0, ptr %p, i32 2)
  call i32 @__ptxforge.u32.atomic.add(i8 0, i8 0, i32 1, i32 2)
  ret void
}
