; RUN: ptxopt hide-spaces %s | FileCheck %s --check-prefix=HIDDEN
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --emit=llvm-ir -o - | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --emit=llvm-ir --disable-pass=hide-spaces -o - | FileCheck %s --check-prefix=OFF
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; HIDDEN: @tile = internal global [8 x i32] undef
; CHECK:  @tile = internal {{.*}}addrspace(3) global [8 x i32] undef{{(, align [0-9]+)?}}{{$}}
@tile = internal addrspace(3) global [8 x i32] undef

; LLVM would take its two forms for two variables.
; HIDDEN: @both = internal addrspace(3) global
@both = internal addrspace(3) global i32 undef

; An iterator's length and its test for the end.
; CHECK-LABEL: @length(
; CHECK:       store i32 %{{.*}}, ptr addrspace(3)
; CHECK:       store i32 32, ptr addrspace(1)
; OFF-LABEL:   @length(
; OFF-NOT:     store i32 32
; VALUES: length 3 -> 20 3
define ptx_kernel void @length(ptr %in, ptr %out) {
  %i = load i32, ptr %in
  %item = getelementptr inbounds i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 %i
  store i32 %i, ptr %item
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %end = getelementptr inbounds i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 8
  %to = ptrtoint ptr %end to i64
  %from = ptrtoint ptr addrspacecast (ptr addrspace(3) @tile to ptr) to i64
  %bytes = sub i64 %to, %from
  %word = trunc i64 %bytes to i32
  %none = icmp eq ptr %item, null
  %result = select i1 %none, i32 0, i32 %word
  store i32 %result, ptr %out
  %again = load i32, ptr %item
  %out.1 = getelementptr i32, ptr %out, i64 1
  store i32 %again, ptr %out.1
  ret void
}

; CHECK-LABEL: @two_forms(
; CHECK:       store i32 2, ptr addrspace(1)
; VALUES: two_forms 0 -> 2
define ptx_kernel void @two_forms(ptr %in, ptr %out) {
  store i32 1, ptr addrspace(3) @both
  store i32 2, ptr addrspacecast (ptr addrspace(3) @both to ptr)
  %v = load i32, ptr addrspace(3) @both
  store i32 %v, ptr %out
  ret void
}
