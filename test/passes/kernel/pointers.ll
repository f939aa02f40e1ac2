; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck --implicit-check-not=.nc %s < %t.ptx
; RUN: %ptxld -O3 --restrict %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck --check-prefix=RESTRICT %s < %t.ptx

; Pointers inside slices are global. Only --restrict lets the second load go.
; CHECK-LABEL: .entry slices(
; CHECK:       ld.global.b32
; CHECK:       st.global.b32
; CHECK:       ld.global.b32
; CHECK:       red.relaxed.sys.global.add.u32
; RESTRICT-LABEL: .entry slices(
; RESTRICT:     ld.global.nc.b32
; RESTRICT-NOT: ld.global
; RESTRICT:     ret;
define ptx_kernel void @slices([2 x i64] %x, [2 x i64] %y) {
  %xi = extractvalue [2 x i64] %x, 0
  %yi = extractvalue [2 x i64] %y, 0
  %xp = inttoptr i64 %xi to ptr
  %yp = inttoptr i64 %yi to ptr
  %a = load i32, ptr %xp
  store i32 %a, ptr %yp
  %q = getelementptr i32, ptr %yp, i64 1
  store i32 0, ptr %q
  %b = load i32, ptr %xp
  %old = atomicrmw add ptr %yp, i32 %b monotonic
  ret void
}

; So are those in a C++ struct. One that was loaded from memory may be to shared
; memory.
; CHECK-LABEL: .entry nested(
; CHECK:       ld.global.b64
; CHECK:       st.b32
; RESTRICT-LABEL: .entry nested(
define ptx_kernel void @nested(ptr byval({i32, ptr}) align 8 %s) {
  %field = getelementptr i8, ptr %s, i64 8
  %outer = load ptr, ptr %field
  %inner = load ptr, ptr %outer
  store i32 1, ptr %inner
  ret void
}

; A pointer is not read-only if it is written through after integer arithmetic.
; RESTRICT-LABEL: .entry laundered(
; RESTRICT-NOT:   .nc
; RESTRICT:       ret;
define ptx_kernel void @laundered([2 x i64] %x, i64 %offset) {
  %word = extractvalue [2 x i64] %x, 0
  %sum = add i64 %word, %offset
  %to = inttoptr i64 %sum to ptr
  store i32 1, ptr %to
  %from = inttoptr i64 %word to ptr
  %v = load i32, ptr %from
  store volatile i32 %v, ptr %to
  ret void
}

; Under --restrict a barrier still shows what other threads wrote.
; RESTRICT-LABEL: .entry across_barrier(
; RESTRICT:       st.global
; RESTRICT:       bar.sync
; RESTRICT:       ld.global.b32
define ptx_kernel void @across_barrier(ptr %x, ptr %y) {
  store i32 1, ptr %x
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %v = load i32, ptr %x
  store i32 %v, ptr %y
  ret void
}

; A device function's pointers may be to anything.
; RUN: %ptxld -O3 --export-symbol=helper %s -o - | FileCheck --check-prefix=HELPER %s
; HELPER-LABEL: .func helper(
; HELPER:       st.b32
define void @helper([2 x i64] %x) {
  %word = extractvalue [2 x i64] %x, 0
  %p = inttoptr i64 %word to ptr
  store i32 1, ptr %p
  ret void
}
