; RUN: ptxopt expose-copies,expand-copies -O3 %s | FileCheck --implicit-check-not='call void @llvm.mem' %s
; RUN: ptxopt expose-copies,expand-copies -O0 %s | FileCheck --check-prefix=SMALL --implicit-check-not='call void @llvm.mem' %s
; RUN: %ptxld %s -O0 -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: %ptxld %s -O3 -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck --check-prefix=PTX %s < %t.ptx

target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [1024 x i8] undef, align 16

; The pieces are as wide as the alignment and what is left allow. All are loaded
; before any is stored, so the two sides may overlap.
; CHECK-LABEL: @short(
; CHECK-NOT: br
; CHECK: load <4 x i32>, {{.*}} align 16
; CHECK: load <2 x i32>, {{.*}} align 16
; CHECK: load i32, {{.*}} align 8
; CHECK: load i16, {{.*}} align 4
; CHECK: load i8, {{.*}} align 2
; CHECK-COUNT-5: store
; CHECK-NEXT: ret void
; SMALL-LABEL: @short(
; SMALL: load <4 x i32>
define ptx_kernel void @short(ptr %to, ptr %from) {
  call void @llvm.memmove(ptr align 16 %to, ptr align 16 %from, i64 31, i1 false)
  ret void
}

; The optimizer keeps the alignment.
; PTX-LABEL: .entry float4(
; PTX: ld.global.v4.b32
; PTX-NEXT: st.global.v4.b32
; PTX-NEXT: ret;
define ptx_kernel void @float4(ptr %to, ptr %from) {
  call void @llvm.memcpy(ptr align 16 %to, ptr align 16 %from, i64 16, i1 false)
  ret void
}

; Each side has the accesses of its own alignment.
; PTX-LABEL: .entry uneven(
; PTX-COUNT-4: ld.global.b32
; PTX-NEXT: st.global.v4.b32
define ptx_kernel void @uneven(ptr %to, ptr %from) {
  call void @llvm.memcpy.inline(ptr align 16 %to, ptr align 4 %from, i64 16, i1 false)
  ret void
}

; A gigabyte takes one loop and a rest.
; CHECK-LABEL: @huge(
; CHECK: phi i64
; CHECK-COUNT-4: load <4 x i32>
; CHECK-COUNT-4: store <4 x i32>
; CHECK: icmp ne i64 {{.*}}, 1073741824
; CHECK: load i32
; CHECK: store i32
; CHECK-NEXT: ret void
define ptx_kernel void @huge(ptr %to, ptr %from) {
  call void @llvm.memcpy(ptr align 16 %to, ptr align 16 %from, i64 1073741828, i1 false)
  ret void
}

; Two spaces cannot overlap, so there is one direction.
; CHECK-LABEL: @apart(
; CHECK-NOT: icmp ult
; CHECK: load <4 x i32>, ptr addrspace(1)
; CHECK-NOT: add i64 {{.*}}, -
; CHECK: ret void
define ptx_kernel void @apart(ptr addrspace(1) %from, i64 %n) {
  call void @llvm.memmove(ptr addrspace(3) align 16 @tile, ptr addrspace(1) align 16 %from, i64 %n, i1 false)
  ret void
}

; A generic pointer may point into any, and is compared with a generic one.
; CHECK-LABEL: @maybe_apart(
; CHECK: sub i64 {{.*}}ptrtoint (ptr addrspacecast (ptr addrspace(3) @tile to ptr) to i64)
; CHECK: icmp ult i64 {{.*}}, 1000
; CHECK: add i64 {{.*}}, -64
; CHECK: add i64 {{.*}}, 64
define ptx_kernel void @maybe_apart(ptr %at) {
  %to = load ptr, ptr %at
  call void @llvm.memmove(ptr align 16 %to, ptr addrspace(3) align 16 @tile, i64 1000, i1 false)
  ret void
}

; Words of unknown number go by 16 bytes if both sides turn out to allow it, and
; never by bytes. Unoptimized, there is one loop.
; CHECK-LABEL: @words(
; CHECK: and i64 {{.*}}, 15
; CHECK: load <4 x i32>, {{.*}} align 16
; CHECK-COUNT-5: load i32
; CHECK-NOT: load
; CHECK: ret void
; SMALL-LABEL: @words(
; SMALL-NOT: load
; SMALL: load i32
; SMALL-NOT: load
; SMALL: ret void
define ptx_kernel void @words(ptr %to, ptr %from, i32 %count) {
  %n = shl i32 %count, 2
  call void @llvm.memcpy(ptr align 4 %to, ptr align 4 %from, i32 %n, i1 false)
  ret void
}

; A fill repeats its byte, and stays volatile.
; CHECK-LABEL: @fill(
; CHECK: mul i32 {{.*}}, 16843009
; CHECK: store volatile <2 x i32> {{.*}} align 8
; CHECK: store volatile i8 {{.*}} align 8
define ptx_kernel void @fill(ptr %to, i8 %byte) {
  call void @llvm.memset(ptr align 8 %to, i8 %byte, i64 9, i1 true)
  ret void
}

; CHECK-LABEL: @nothing(
; CHECK-NEXT: ret void
define ptx_kernel void @nothing(ptr %to, ptr %from) {
  call void @llvm.memmove(ptr %to, ptr %from, i64 0, i1 false)
  ret void
}

; A slot is aligned for wide pieces, and stays in the first block.
; CHECK-LABEL: @slot(
; CHECK-NEXT: alloca [4096 x i8], align 16
; CHECK-NEXT: %late = alloca i8
; CHECK: store <4 x i32> zeroinitializer
define ptx_kernel void @slot(ptr %out, i64 %i) {
  %slot = alloca [4096 x i8], align 1
  call void @llvm.memset(ptr %slot, i8 0, i64 4096, i1 false)
  %late = alloca i8
  store volatile i8 0, ptr %late
  %at = getelementptr i8, ptr %slot, i64 %i
  %byte = load volatile i8, ptr %at
  store i8 %byte, ptr %out
  ret void
}

; A wide value is read where it is loaded, and waits in registers.
; PTX-LABEL: .entry swap(
; PTX-NOT: {{local|st\.}}
; PTX-COUNT-16: ld.global.v4.b32
; PTX-COUNT-16: st.global.v4.b32
define ptx_kernel void @swap(ptr %a, ptr %b) {
  %x = load <32 x i32>, ptr %a, align 16
  %y = load <32 x i32>, ptr %b, align 16
  store <32 x i32> %y, ptr %a, align 16
  store <32 x i32> %x, ptr %b, align 16
  ret void
}

; A narrower one is left alone.
; CHECK-LABEL: @narrow(
; CHECK-NEXT: load <31 x i32>
; CHECK-NEXT: store <31 x i32>
define ptx_kernel void @narrow(ptr %to, ptr %from) {
  %x = load <31 x i32>, ptr %from, align 4
  store <31 x i32> %x, ptr %to, align 4
  ret void
}

; A wide constant of one byte is a fill.
; CHECK-LABEL: @cleared(
; CHECK: phi i64
; CHECK: store <2 x i32> zeroinitializer
define ptx_kernel void @cleared(ptr %to) {
  store [500 x i64] zeroinitializer, ptr %to, align 8
  ret void
}

; A parameter that is written is copied in wide pieces.
; PTX-LABEL: .entry written(
; PTX-NOT: .b8 %
; PTX: st.local.v4.b32
; PTX-NOT: .b8 %
; PTX: ret;
define ptx_kernel void @written(ptr byval([256 x i32]) align 16 %record, i64 %i, i64 %j, ptr %out) {
  %at = getelementptr i32, ptr %record, i64 %i
  store i32 1, ptr %at
  %other = getelementptr i32, ptr %record, i64 %j
  %word = load i32, ptr %other
  store i32 %word, ptr %out
  ret void
}

; One that is only read is not.
; CHECK-LABEL: @read(
; CHECK-NOT: alloca
; CHECK: ret void
define ptx_kernel void @read(ptr byval([256 x i32]) align 16 %record, ptr %out) {
  call void @llvm.memcpy(ptr align 16 %out, ptr align 16 %record, i64 1024, i1 false)
  ret void
}

; PTX has no volatile read of a parameter.
; CHECK-LABEL: @read_volatile(
; CHECK-NEXT: [[COPY:%.+]] = alloca [4 x i8]
; CHECK: load volatile i32, ptr [[COPY]]
define ptx_kernel void @read_volatile(ptr byval(i32) %word) {
  load volatile i32, ptr %word
  ret void
}
