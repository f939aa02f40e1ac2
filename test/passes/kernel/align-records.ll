; RUN: ptxopt align-records %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
; RUN: FileCheck --check-prefix=PTX %s < %t.ptx

target triple = "nvptx64-nvidia-cuda"

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; Each pointer is tested for as much as its records gain by. The other body is
; as it was.
; CHECK-LABEL: @pairs(
; CHECK-DAG:   and i32 %{{.*}}, 15
; CHECK-DAG:   and i32 %{{.*}}, 7
; CHECK:       br i1 %{{.*}}, label %aligned, label %aligned.plain
; CHECK:       %a = load i32, ptr %from, align 16
; CHECK:       %b = load i32, ptr %from.1, align 4
; CHECK:       %c = load i32, ptr %from.2, align 8
; CHECK:       store i32 %ab, ptr %to, align 8
; CHECK:       aligned.plain:
; CHECK-NOT:   align {{8|16}}
; CHECK:       ret void
; PTX-LABEL:   .entry pairs(
; PTX:         ld.global.v4.b32
; PTX:         st.global.v2.b32
; VALUES: pairs 1 2 4 8 -> 3 c
define ptx_kernel void @pairs(ptr %in, ptr %out) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %from = getelementptr [4 x i32], ptr %in, i32 %thread
  %from.1 = getelementptr i8, ptr %from, i64 4
  %from.2 = getelementptr i8, ptr %from, i64 8
  %from.3 = getelementptr i8, ptr %from, i64 12
  %a = load i32, ptr %from
  %b = load i32, ptr %from.1
  %c = load i32, ptr %from.2
  %d = load i32, ptr %from.3
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %to = getelementptr [2 x i32], ptr %out, i32 %thread
  %to.1 = getelementptr i8, ptr %to, i64 4
  store i32 %ab, ptr %to
  store i32 %cd, ptr %to.1
  ret void
}

; A slice's pointer is unpacked for the test. One side of this copy starts within
; its record.
; CHECK-LABEL: @copies(
; CHECK-NEXT:  %word = extractvalue
; CHECK-NEXT:  %in = inttoptr
; CHECK:       memcpy.p0.p0.i64(ptr align 4 %to, ptr align 16 %from,
; CHECK:       memcpy.p0.p0.i64(ptr align 4 %to.plain, ptr align 4 %from.plain,
define ptx_kernel void @copies([2 x i64] %slice, ptr %out, i64 %i) {
  %word = extractvalue [2 x i64] %slice, 0
  %in = inttoptr i64 %word to ptr
  %from = getelementptr [8 x i32], ptr %in, i64 %i
  %to = getelementptr [9 x i32], ptr %out, i64 %i, i64 1
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 32, i1 false)
  ret void
}

; Records of 12 bytes are not aligned, though the first is.
; CHECK-LABEL: @triples(
; CHECK-NOT:   {{plain|align 8|align 16}}
; CHECK:       ret void
define ptx_kernel void @triples(ptr %out, i64 %i) {
  %to = getelementptr [3 x i32], ptr %out, i64 %i
  %to.1 = getelementptr i8, ptr %to, i64 4
  store i32 1, ptr %to
  store i32 2, ptr %to.1
  ret void
}

; A pointer from memory may differ by thread.
; CHECK-LABEL: @loaded(
; CHECK-NOT:   {{plain|align 16}}
; CHECK:       ret void
define ptx_kernel void @loaded(ptr %table) {
  %to = load ptr, ptr %table
  %to.1 = getelementptr i8, ptr %to, i64 4
  store i32 1, ptr %to
  store i32 2, ptr %to.1
  ret void
}

; This would declare its register twice.
; CHECK-LABEL: @declares(
; CHECK-NOT:   {{plain|align 16}}
; CHECK:       ret void
define ptx_kernel void @declares(ptr %to) {
  call void asm sideeffect ".reg .b32 mine;", ""()
  %to.1 = getelementptr i8, ptr %to, i64 4
  store i32 1, ptr %to
  store i32 2, ptr %to.1
  ret void
}

; A check between two fields does not part them.
; CHECK-LABEL: @checked(
; CHECK:       %a = load i32, ptr %pair, align 8
; PTX-LABEL:   .entry checked(
; PTX:         ld.global.v2.b32
; VALUES: checked 2 5 -> a
define ptx_kernel void @checked(ptr %in, ptr %out) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %pair = getelementptr [2 x i32], ptr %in, i32 %thread
  %a = load i32, ptr %pair
  %small = icmp ult i32 %a, 9
  br i1 %small, label %passed, label %failed
passed:
  %pair.1 = getelementptr i8, ptr %pair, i64 4
  %b = load i32, ptr %pair.1
  %ab = mul i32 %a, %b
  store i32 %ab, ptr %out
  ret void
failed:
  call void @llvm.trap()
  unreachable
}

; Of two bodies, only the usual one is copied, and only it relies on the test.
; CHECK-LABEL: @two_bodies(
; CHECK:       usual:
; CHECK:       label %aligned, label %aligned.plain
; CHECK:       store i32 1, ptr %to, align 16
; CHECK:       store i32 3, ptr %to, align 4
; CHECK-NOT:   store i32 3
; CHECK:       store i32 1, ptr %to, align 4
define ptx_kernel void @two_bodies(ptr %to, i1 %small) {
  %to.1 = getelementptr i8, ptr %to, i64 4
  br i1 %small, label %usual, label %rare, !prof !{!"branch_weights", i32 2000, i32 1}, !ptxforge.bodies !{}
usual:
  store i32 1, ptr %to
  store i32 2, ptr %to.1
  br label %done
rare:
  store i32 3, ptr %to
  store i32 4, ptr %to.1
  br label %done
done:
  ret void
}

; Threads that have parted on a likely branch must meet at one barrier.
; CHECK-LABEL: @parted(
; CHECK-NEXT:  ptrtoint
define ptx_kernel void @parted(ptr %to, i32 %n) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %inside = icmp ult i32 %thread, %n
  br i1 %inside, label %work, label %meet, !prof !{!"branch_weights", i32 2000, i32 1}
work:
  %to.1 = getelementptr i8, ptr %to, i64 4
  store i32 1, ptr %to
  store i32 2, ptr %to.1
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %more, label %meet
more:
  store volatile i32 3, ptr %to
  br label %meet
meet:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  call void @llvm.nvvm.exit()
  unreachable
}
