; RUN: ptxopt find-constants %s | FileCheck %s
; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck --check-prefix=PTX %s < %t.ptx

; What nothing writes is constant, unless the host may, or its address escapes.
; CHECK: @table = internal constant
; CHECK: @hosts = internal externally_initialized global
; CHECK: @escapes = internal global
; CHECK: @flag = internal global
@table = internal global [2 x i32] [i32 3, i32 4]
@hosts = internal externally_initialized global i32 5
@escapes = internal global i32 6
@flag = internal global i32 0
@unread = internal global i32 0

; What nothing reads loses its stores. A flag that each thread stores before it
; loads stays in memory, where another thread may have changed it.
; CHECK-LABEL: @k(
; CHECK-NOT:   @unread
; CHECK:       store i32 %i, ptr @flag
; PTX:         st.global.b32 [flag]
; PTX:         bar.sync
; PTX:         ld.global.b32 {{.*}}, [flag]
define ptx_kernel void @k(ptr %out, i32 %i) norecurse {
  store i32 1, ptr @unread
  store i32 %i, ptr @flag
  store volatile ptr @escapes, ptr %out
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %at = getelementptr i32, ptr @table, i32 %i
  %a = load i32, ptr %at
  %b = load i32, ptr @hosts
  %c = load i32, ptr @flag
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  store i32 %abc, ptr %out
  ret void
}
