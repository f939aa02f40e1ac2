; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=sync-after-unlocks,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s

target triple = "nvptx64-nvidia-cuda"

; The sync follows the write that frees the lock, not the one that takes it.
; CHECK-LABEL: .entry locked(
; CHECK-NOT: bar.warp.sync
; CHECK: st.release
; CHECK: activemask.b32 lanes; bar.warp.sync lanes;
; CHECK: bar.sync
; BUG-NOT: bar.warp.sync
; BUG: bar.sync
define ptx_kernel void @locked(ptr %in, ptr %out) {
entry:
  br label %spin
spin:
  %old = atomicrmw xchg ptr %in, i32 1 acquire
  %taken = icmp ne i32 %old, 0
  br i1 %taken, label %spin, label %held
held:
  %count = load i32, ptr %out
  %more = add i32 %count, 1
  store i32 %more, ptr %out
  store atomic i32 0, ptr %in release, align 4
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

; A warp operation waits as a barrier does.
; CHECK-LABEL: .entry exchanged(
; CHECK: atom.relaxed
; CHECK: bar.warp.sync
; CHECK: shfl.sync
define ptx_kernel void @exchanged(ptr %in, ptr %out) {
entry:
  br label %spin
spin:
  %old = atomicrmw xchg ptr %in, i32 1 acquire
  %taken = icmp ne i32 %old, 0
  br i1 %taken, label %spin, label %held
held:
  %count = load i32, ptr %out
  %more = add i32 %count, 1
  store i32 %more, ptr %out
  atomicrmw xchg ptr %in, i32 0 monotonic
  %v = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %more, i32 0, i32 31)
  store i32 %v, ptr %in
  ret void
}

; A lock in inline PTX counts too.
; CHECK-LABEL: .entry inline_ptx(
; CHECK-NOT: bar.warp.sync
; CHECK: st.release
; CHECK: bar.warp.sync
define ptx_kernel void @inline_ptx(ptr %lock) {
entry:
  br label %spin
spin:
  %old = call i32 asm sideeffect "atom.exch.acquire.gpu.b32 $0, [$1], 1;", "=r,l,~{memory}"(ptr %lock)
  %taken = icmp ne i32 %old, 0
  br i1 %taken, label %spin, label %held
held:
  call void asm sideeffect "st.release.gpu.b32 [$0], 0;", "l,~{memory}"(ptr %lock)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

; With nothing to wait for, or no spinning, there is none.
; CHECK-LABEL: .entry no_barrier(
; CHECK-NOT: bar.warp.sync
define ptx_kernel void @no_barrier(ptr %in, ptr %out) {
entry:
  br label %spin
spin:
  %old = atomicrmw xchg ptr %in, i32 1 acquire
  %taken = icmp ne i32 %old, 0
  br i1 %taken, label %spin, label %held
held:
  %count = load i32, ptr %out
  %more = add i32 %count, 1
  store i32 %more, ptr %out
  store atomic i32 0, ptr %in release, align 4
  ret void
}

; CHECK-LABEL: .entry no_spinning(
; CHECK-NOT: bar.warp.sync
define ptx_kernel void @no_spinning(ptr %in, ptr %out) {
  atomicrmw add ptr %in, i32 1 monotonic
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

; A loop whose threads meet in each round does not spin on one of them.
; CHECK-LABEL: .entry rounds(
; CHECK-NOT: bar.warp.sync
define ptx_kernel void @rounds(ptr %count) {
entry:
  br label %round
round:
  atomicrmw add ptr %count, i32 1 monotonic
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %total = load atomic i32, ptr %count monotonic, align 4
  %more = icmp ult i32 %total, 999
  br i1 %more, label %round, label %done
done:
  ret void
}

; One within such a loop may.
; CHECK-LABEL: .entry locked_in_rounds(
; CHECK: st.release
; CHECK: bar.warp.sync
define ptx_kernel void @locked_in_rounds(ptr %lock, i32 %rounds) {
entry:
  br label %round
round:
  %left = phi i32 [%rounds, %entry], [%fewer, %held]
  br label %spin
spin:
  %old = atomicrmw xchg ptr %lock, i32 1 acquire
  %taken = icmp ne i32 %old, 0
  br i1 %taken, label %spin, label %held
held:
  store atomic i32 0, ptr %lock release, align 4
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %fewer = add i32 %left, -1
  %more = icmp ne i32 %fewer, 0
  br i1 %more, label %round, label %done
done:
  ret void
}
