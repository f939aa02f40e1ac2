; RUN: ptxopt trim-fills %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
; RUN: FileCheck --check-prefix=PTX %s < %t.ptx

target triple = "nvptx64-nvidia-cuda"

; Counts the nodes of a full tree: one of depth d gives way to two of d - 1. The
; fill is the first push too, and that much of it stays.
; CHECK-LABEL: @tree(
; CHECK:       memset.p0.i64(ptr %stack, i8 0, i64 4,
; PTX-LABEL:   .entry tree(
; PTX-COUNT-3: st.local.b32
; PTX-NOT:     st.local
; PTX:         ret;
; VALUES: tree 0 -> 1
; VALUES: tree 5 -> 3f
define ptx_kernel void @tree(ptr %in, ptr %out) {
entry:
  %stack = alloca [64 x i32]
  %deepest = load i32, ptr %in
  call void @llvm.memset.p0.i64(ptr %stack, i8 0, i64 256, i1 false)
  br label %pop
pop:
  %height = phi i32 [1, %entry], [%after, %next]
  %count = phi i32 [0, %entry], [%counted, %next]
  %top = add i32 %height, -1
  %top.wide = zext i32 %top to i64
  %last = getelementptr i32, ptr %stack, i64 %top.wide
  %depth = load i32, ptr %last
  %counted = add i32 %count, 1
  %leaf = icmp eq i32 %depth, %deepest
  br i1 %leaf, label %next, label %push
push:
  %deeper = add i32 %depth, 1
  store i32 %deeper, ptr %last
  %height.wide = zext i32 %height to i64
  %free = getelementptr i32, ptr %stack, i64 %height.wide
  store i32 %deeper, ptr %free
  %higher = add i32 %height, 1
  br label %next
next:
  %after = phi i32 [%top, %pop], [%higher, %push]
  %empty = icmp eq i32 %after, 0
  br i1 %empty, label %done, label %pop
done:
  store i32 %counted, ptr %out
  ret void
}

; Each word is stored, and kept if it is odd; a zero ends them. Nothing reads the
; second field, which may therefore be left out.
; CHECK-LABEL: @last_odd(
; CHECK-NOT:   store i64
; CHECK:       br label %loop
; VALUES: last_odd 3 4 5 6 0 -> 5
define ptx_kernel void @last_odd(ptr %in, ptr %out) {
entry:
  %stack = alloca [8 x {i32, i32}]
  %second = getelementptr i8, ptr %stack, i64 8
  store i64 -1, ptr %stack
  store i64 -1, ptr %second
  br label %loop
loop:
  %at = phi ptr [%in, %entry], [%on, %loop]
  %height = phi i64 [0, %entry], [%after, %loop]
  %word = load i32, ptr %at
  %free = getelementptr {i32, i32}, ptr %stack, i64 %height
  store i32 %word, ptr %free
  %odd = trunc i32 %word to i1
  %kept = zext i1 %odd to i64
  %after = add i64 %height, %kept
  %on = getelementptr i32, ptr %at, i64 1
  %end = icmp eq i32 %word, 0
  br i1 %end, label %done, label %loop
done:
  %top = add i64 %after, -1
  %last = getelementptr {i32, i32}, ptr %stack, i64 %top
  %found = load i32, ptr %last
  store i32 %found, ptr %out
  ret void
}

; The top rises over a slot that only some rounds store.
; CHECK-LABEL: @gaps(
; CHECK:       memset.p0.i64(ptr %stack, i8 7, i64 64,
; VALUES: gaps 3 5 0 -> 7070707
define ptx_kernel void @gaps(ptr %in, ptr %out) {
entry:
  %stack = alloca [16 x i32]
  call void @llvm.memset.p0.i64(ptr %stack, i8 7, i64 64, i1 false)
  br label %loop
loop:
  %height = phi i64 [0, %entry], [%after, %next]
  %at = getelementptr i32, ptr %in, i64 %height
  %word = load i32, ptr %at
  %free = getelementptr i32, ptr %stack, i64 %height
  %end = icmp eq i32 %word, 0
  br i1 %end, label %next, label %push
push:
  store i32 %word, ptr %free
  br label %next
next:
  %after = add i64 %height, 1
  br i1 %end, label %done, label %loop
done:
  %found = load i32, ptr %free
  store i32 %found, ptr %out
  ret void
}

; A push stores one field, and the other is read.
; CHECK-LABEL: @half_pushed(
; CHECK:       memset.p0.i64(ptr %stack, i8 7, i64 128,
; VALUES: half_pushed 3 5 0 -> 7070707
define ptx_kernel void @half_pushed(ptr %in, ptr %out) {
entry:
  %stack = alloca [16 x {i32, i32}]
  call void @llvm.memset.p0.i64(ptr %stack, i8 7, i64 128, i1 false)
  br label %loop
loop:
  %height = phi i64 [0, %entry], [%after, %loop]
  %at = getelementptr i32, ptr %in, i64 %height
  %word = load i32, ptr %at
  %free = getelementptr {i32, i32}, ptr %stack, i64 %height
  store i32 %word, ptr %free
  %after = add i64 %height, 1
  %end = icmp eq i32 %word, 0
  br i1 %end, label %done, label %loop
done:
  %other = getelementptr i8, ptr %free, i64 4
  %found = load i32, ptr %other
  store i32 %found, ptr %out
  ret void
}

; Each round fills the array again, over what the last one has pushed.
; CHECK-LABEL: @refilled(
; CHECK:       memset.p0.i64(ptr %stack, i8 7, i64 64,
; VALUES: refilled 3 5 0 -> 7070707
define ptx_kernel void @refilled(ptr %in, ptr %out) {
entry:
  %stack = alloca [16 x i32]
  br label %loop
loop:
  %height = phi i64 [0, %entry], [%after, %loop]
  call void @llvm.memset.p0.i64(ptr %stack, i8 7, i64 64, i1 false)
  %at = getelementptr i32, ptr %in, i64 %height
  %word = load i32, ptr %at
  %free = getelementptr i32, ptr %stack, i64 %height
  store i32 %word, ptr %free
  %after = add i64 %height, 1
  %end = icmp eq i32 %word, 0
  br i1 %end, label %done, label %loop
done:
  %below = getelementptr i8, ptr %free, i64 -4
  %found = load i32, ptr %below
  store i32 %found, ptr %out
  ret void
}

; An index from elsewhere may reach any slot.
; CHECK-LABEL: @table(
; CHECK:       memset.p0.i64(ptr %slots, i8 7, i64 256,
; VALUES: table 3 5 -> 7070707
define ptx_kernel void @table(ptr %in, ptr %out) {
  %slots = alloca [64 x i32]
  call void @llvm.memset.p0.i64(ptr %slots, i8 7, i64 256, i1 false)
  %second = getelementptr i32, ptr %in, i64 1
  %i = load i32, ptr %in
  %j = load i32, ptr %second
  %to = getelementptr i32, ptr %slots, i32 %i
  store i32 1, ptr %to
  %from = getelementptr i32, ptr %slots, i32 %j
  %found = load i32, ptr %from
  store i32 %found, ptr %out
  ret void
}
