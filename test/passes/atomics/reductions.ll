; An update whose result nothing uses is a `red`, unless its read may acquire.
; RUN: %ptxld %s --target-cpu=sm_90 --allow-undefined --export-symbol=returns -O3 -o %t.ptx
; RUN: FileCheck %s < %t.ptx && %ptxas -arch=sm_90 -c %t.ptx

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: .entry unused(
; CHECK: red.relaxed.sys.global.add.u32
; CHECK: red.release.gpu.global.max.s64
; CHECK: red.relaxed.sys.global.add.u32
; CHECK: red.relaxed.sys.global.add.noftz.f16x2
define ptx_kernel void @unused(ptr %p, i32 %x, i64 %y, <2 x half> %z) {
  atomicrmw add ptr %p, i32 %x monotonic
  atomicrmw max ptr %p, i64 %y syncscope("device") release
  atomicrmw sub ptr %p, i32 %x monotonic
  atomicrmw fadd ptr %p, <2 x half> %z monotonic
  ret void
}

; CHECK-LABEL: .entry read(
; CHECK: atom.relaxed.sys.global.add.u32
; CHECK: atom.acquire.sys.global.add.u32
; CHECK: atom.relaxed.sys.global.exch.b32
define ptx_kernel void @read(ptr %p, i32 %x) {
  %old = atomicrmw add ptr %p, i32 %x monotonic
  atomicrmw add ptr %p, i32 %old acquire
  atomicrmw xchg ptr %p, i32 %x monotonic
  ret void
}

; CHECK-LABEL: .entry fenced(
; CHECK: atom.relaxed
define ptx_kernel void @fenced(ptr %p) {
  atomicrmw add ptr %p, i32 1 monotonic
  fence acquire
  ret void
}

; CHECK-LABEL: .entry threadfence(
; CHECK: atom.relaxed
define ptx_kernel void @threadfence(ptr %p) {
  atomicrmw add ptr %p, i32 1 monotonic
  call void @llvm.nvvm.membar.gl()
  ret void
}

; CHECK-LABEL: .entry inline_fence(
; CHECK: atom.relaxed
define ptx_kernel void @inline_fence(ptr %p) {
  atomicrmw add ptr %p, i32 1 monotonic
  call void asm sideeffect "fence.acq_rel.gpu;", "~{memory}"()
  ret void
}

; CHECK-LABEL: .entry calls(
; CHECK: atom.relaxed
declare void @other()
define ptx_kernel void @calls(ptr %p) {
  atomicrmw add ptr %p, i32 1 monotonic
  call void @other()
  ret void
}

; CHECK-LABEL: .func returns(
; CHECK: atom.relaxed
define void @returns(ptr addrspace(1) %p) {
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  ret void
}
