; RUN: ptxopt expand-atomics %s > %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: sed '/^target/d' %t.ll | lli
; RUN: %ptxld %s --export-symbol={main,floats} -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

; A tiny addend takes a loop, since atom.add.f32 would flush it, unless the
; front end allows that.
; CHECK-LABEL: @floats(
; CHECK:      cmpxchg ptr %p, i32
; CHECK:      atomicrmw fadd ptr %p, float %x monotonic
; CHECK:      atomicrmw fadd ptr %p, float 1.0
; CHECK-NEXT: atomicrmw fadd ptr %p, float %x release
; CHECK-NEXT: atomicrmw max ptr %p, i64
define void @floats(ptr %p, float %x) {
  atomicrmw fadd ptr %p, float %x monotonic
  atomicrmw fadd ptr %p, float 1.0 monotonic
  atomicrmw fadd ptr %p, float %x release, !atomic.ignore.denormal.mode !{}
  atomicrmw max ptr %p, i64 1 monotonic
  ret void
}

; A byte is exchanged with its word, in the same ordering and scope, and its
; neighbours keep their values.
; CHECK-LABEL: @main(
; CHECK: cmpxchg {{.*}}, i32 {{.*}} syncscope("block") acq_rel acquire
; CHECK: cmpxchg {{.*}}, i32 {{.*}} seq_cst seq_cst
@word = global i32 u0x4433ff11
define i32 @main() {
  atomicrmw add ptr getelementptr (i8, ptr @word, i64 1), i8 3 syncscope("block") acq_rel
  cmpxchg ptr getelementptr (i8, ptr @word, i64 2), i8 u0x33, i8 u0x55 monotonic seq_cst
  cmpxchg ptr getelementptr (i8, ptr @word, i64 3), i8 0, i8 1 monotonic monotonic
  %word = load i32, ptr @word
  %wrong = icmp ne i32 %word, u0x44550211
  %status = zext i1 %wrong to i32
  ret i32 %status
}
