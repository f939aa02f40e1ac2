; Left to the backend, these copies would be wrong, so the link is refused.

; RUN: split-file %s %t && cd %t
; DEFINE: %{link} = %ptxld --disable-pass=expose-copies,expand-copies,keep-wide-loads

; RUN: %fails %{link} moved.ll -o out.ptx 2>&1 | FileCheck --check-prefix=MOVED --implicit-check-not=error: %s
; MOVED:      error: a long copy that may overlap could be compiled wrongly
; MOVED-NEXT: >>> in kernel moved (moved.ll)
; MOVED-NEXT: >>> help: the pass expand-copies rewrites this; unless --disable-pass names it, this is a bug in ptxforge

; LLVM 22 erases it, and LLVM 23 aborts.
; RUN: %if llvm22 %{ %{link} moved.ll --disable-pass=diagnose-lowering -o - | FileCheck --check-prefix=ERASED --implicit-check-not=st. %s %}
; RUN: %if llvm23 %{ %fails %{link} moved.ll --disable-pass=diagnose-lowering -o out.ptx 2>&1 | FileCheck --check-prefix=ABORTED %s %}
; ERASED:  .entry moved(
; ABORTED: cannot lower memory intrinsic

; RUN: %fails %{link} delayed.ll -o out.ptx 2>&1 | FileCheck --check-prefix=DELAYED --implicit-check-not=error: %s
; DELAYED:      error: a wide load that is only stored could be compiled wrongly
; DELAYED-NEXT: >>> in kernel delayed (delayed.ll)
; DELAYED-NEXT: >>> help: the pass keep-wide-loads rewrites this; unless --disable-pass names it, this is a bug in ptxforge

; RUN: %{link} delayed.ll --disable-pass=diagnose-lowering -o - | FileCheck --check-prefix=LATE %s
; LATE: st.volatile
; LATE: ld.b8

;--- moved.ll
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @moved(ptr addrspace(1) %to, ptr addrspace(3) %from, i64 %n) {
  call void @llvm.memmove(ptr addrspace(1) %to, ptr addrspace(3) %from, i64 %n, i1 false)
  ret void
}

;--- delayed.ll
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @delayed(ptr %at) {
  %from = load ptr, ptr %at
  %old = load [32 x i32], ptr %from
  store volatile i32 0, ptr %from
  store [32 x i32] %old, ptr %at
  ret void
}
