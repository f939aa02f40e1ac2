; Left to the backend, these copies would be wrong, so the link is refused.

; RUN: %fails %ptxld %s --disable-pass=expose-copies,expand-copies,keep-wide-loads -o %t.ptx 2>&1 \
; RUN:   | FileCheck --check-prefixes=LLVM%llvm-major,CHECK --implicit-check-not=error: %s
; LLVM22:      error: a long copy that may overlap could be compiled wrongly
; LLVM22-NEXT: >>> in kernel moved
; LLVM22:      the pass expand-copies rewrites this; unless --disable-pass names it, this is a bug in ptxforge
; CHECK:       error: a wide load that is only stored could be compiled wrongly
; CHECK-NEXT:  >>> in kernel delayed
; LLVM22:      the pass keep-wide-loads rewrites this
; LLVM23:      the pass keep-wide-loads rewrites this

; RUN: %ptxld %s --disable-pass=expose-copies,expand-copies,keep-wide-loads,diagnose-lowering -o - \
; RUN:   | FileCheck --check-prefixes=BUG%llvm-major,BUG %s
; BUG-LABEL: .entry moved(
; BUG22-NOT: st.
; BUG23:     st.global.b8
; BUG-LABEL: .entry delayed(
; BUG:       st.volatile
; BUG:       ld.b8

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @moved(ptr addrspace(1) %to, ptr addrspace(3) %from, i64 %n) {
  call void @llvm.memmove(ptr addrspace(1) %to, ptr addrspace(3) %from, i64 %n, i1 false)
  ret void
}

define ptx_kernel void @delayed(ptr %at) {
  %from = load ptr, ptr %at
  %old = load [32 x i32], ptr %from
  store volatile i32 0, ptr %from
  store [32 x i32] %old, ptr %at
  ret void
}
