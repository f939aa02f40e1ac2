; RUN: ptxopt fold-inline-offsets %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; A constant offset of either sign moves into the text.
; CHECK-LABEL: @folded(
; CHECK: asm sideeffect "ld.u32 $0, [$1+8];", "=r,l"(ptr %in)
; CHECK: asm sideeffect "st.u32 [$0+-4], $1;", "l,r"(ptr %row, i32 %x)
; VALUES: folded 2 6 7 -> 0 7
define ptx_kernel void @folded(ptr %in, ptr %out) {
  %third = getelementptr i32, ptr %in, i64 2
  %x = call i32 asm sideeffect "ld.u32 $0, [$1];", "=r,l"(ptr %third)
  %i = load i32, ptr %in
  %row = getelementptr i32, ptr %out, i32 %i
  %before = getelementptr i32, ptr %row, i64 -1
  call void asm sideeffect "st.u32 [$0], $1;", "l,r"(ptr %before, i32 %x)
  ret void
}

; It stays out if the text has an offset already, or also uses the address as a
; number, and if it is too long for an instruction.
; CHECK-LABEL: @kept(
; CHECK: "ld.u32 $0, [$1+4];", "=r,l"(ptr %second)
; CHECK: "st.u64 [$0], $0;", "l"(ptr %last)
; CHECK: "prefetch.L2 [$0];", "l"(ptr %far)
; VALUES: kept 2 6 7 -> 7
define ptx_kernel void @kept(ptr %in, ptr %out) {
  %second = getelementptr i32, ptr %in, i64 1
  %x = call i32 asm sideeffect "ld.u32 $0, [$1+4];", "=r,l"(ptr %second)
  store i32 %x, ptr %out
  %last = getelementptr i32, ptr %out, i64 62
  call void asm sideeffect "st.u64 [$0], $0;", "l"(ptr %last)
  %far = getelementptr i8, ptr %in, i64 8388608
  call void asm sideeffect "prefetch.L2 [$0];", "l"(ptr %far)
  ret void
}
