; RUN: ptxopt keep-records,sroa,instcombine %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; In Rust, one field of an element shows that all are there. The other is loaded
; before the loop, and stored after it only if the loop has stored it.
; CHECK-LABEL: @known(
; CHECK:       store i32 7
; CHECK:       load i32
; CHECK:       {{^}}loop:
; CHECK-NOT:   {{load |store }}
; CHECK:       {{^}}done:
; CHECK:       @llvm.masked.store
; VALUES: known a 0 0 -> 7 a
; VALUES: known 0 0 0 -> 7 0
define ptx_kernel void @known(ptr %in, ptr %out) "ptxforge-rust" {
entry:
  %wanted = load i32, ptr %in
  %in.1 = getelementptr i32, ptr %in, i64 1
  %i = load i64, ptr %in.1, align 4
  %r = getelementptr inbounds [16 x i8], ptr %out, i64 %i
  %r.1 = getelementptr inbounds i8, ptr %r, i64 4
  store i32 7, ptr %r
  br label %loop
loop:
  %k = phi i32 [1, %entry], [%next, %latch]
  %bit = and i32 %k, %wanted
  %hit = icmp ne i32 %bit, 0
  br i1 %hit, label %update, label %latch
update:
  %old = load i32, ptr %r.1
  %new = add i32 %old, %k
  store i32 %new, ptr %r.1
  br label %latch
latch:
  %next = shl i32 %k, 1
  %end = icmp eq i32 %next, 16
  br i1 %end, label %done, label %loop
done:
  ret void
}

; Elsewhere it is read when the loop does, until it has been stored.
; CHECK-LABEL: @lazy(
; CHECK-NOT:   load i32, ptr %r.1
; CHECK:       {{^}}update:
; CHECK:       @llvm.masked.load
; CHECK-NOT:   store i32
; CHECK:       {{^}}done:
; CHECK:       @llvm.masked.store
; VALUES: lazy d 0 0 -> 7 d
define ptx_kernel void @lazy(ptr %in, ptr %out) {
entry:
  %wanted = load i32, ptr %in
  %in.1 = getelementptr i32, ptr %in, i64 1
  %i = load i64, ptr %in.1, align 4
  %r = getelementptr inbounds [16 x i8], ptr %out, i64 %i
  %r.1 = getelementptr inbounds i8, ptr %r, i64 4
  store i32 7, ptr %r
  br label %loop
loop:
  %k = phi i32 [1, %entry], [%next, %latch]
  %bit = and i32 %k, %wanted
  %hit = icmp ne i32 %bit, 0
  br i1 %hit, label %update, label %latch
update:
  %old = load i32, ptr %r.1
  %new = add i32 %old, %k
  store i32 %new, ptr %r.1
  br label %latch
latch:
  %next = shl i32 %k, 1
  %end = icmp eq i32 %next, 16
  br i1 %end, label %done, label %loop
done:
  ret void
}

; A failing check leaves what has been stored, and no branch is added to it.
; CHECK-LABEL: @failing(
; CHECK:       {{^}}fail:
; CHECK-NOT:   br
; CHECK:       @llvm.masked.store
; CHECK-NEXT:  call void @llvm.nvvm.exit
; VALUES: failing 17 -> 3
; VALUES: failing 7 -> 7
define ptx_kernel void @failing(ptr %in, ptr %out) {
entry:
  %wanted = load i32, ptr %in
  br label %loop
loop:
  %k = phi i32 [1, %entry], [%next, %latch]
  %bit = and i32 %k, %wanted
  %hit = icmp ne i32 %bit, 0
  br i1 %hit, label %update, label %latch
update:
  %third = icmp eq i32 %k, 4
  %asked = icmp ugt i32 %wanted, 15
  %fails = and i1 %third, %asked
  br i1 %fails, label %fail, label %passed
passed:
  %old = load i32, ptr %out
  %new = add i32 %old, %k
  store i32 %new, ptr %out
  br label %latch
latch:
  %next = shl i32 %k, 1
  %end = icmp eq i32 %next, 16
  br i1 %end, label %done, label %loop
done:
  ret void
fail:
  call void @llvm.nvvm.exit()
  unreachable
}

; An array within the element is copied too, and the mask follows the index.
; CHECK-LABEL: @indexed(
; CHECK:       alloca [8 x i8]
; CHECK:       {{^}}update:
; CHECK:       shl {{.*}}i32 1,
; VALUES: indexed f 0 0 -> 7 e 1
define ptx_kernel void @indexed(ptr %in, ptr %out) "ptxforge-rust" {
entry:
  %wanted = load i32, ptr %in
  %in.1 = getelementptr i32, ptr %in, i64 1
  %i = load i64, ptr %in.1, align 4
  %r = getelementptr inbounds [16 x i8], ptr %out, i64 %i
  %r.1 = getelementptr inbounds i8, ptr %r, i64 4
  store i32 7, ptr %r
  br label %loop
loop:
  %k = phi i32 [1, %entry], [%next, %latch]
  %bit = and i32 %k, %wanted
  %hit = icmp ne i32 %bit, 0
  br i1 %hit, label %update, label %latch
update:
  %odd = and i32 %k, 1
  %j = zext i32 %odd to i64
  %at = getelementptr inbounds i32, ptr %r.1, i64 %j
  %old = load i32, ptr %at
  %new = add i32 %old, %k
  store i32 %new, ptr %at
  br label %latch
latch:
  %next = shl i32 %k, 1
  %end = icmp eq i32 %next, 16
  br i1 %end, label %done, label %loop
done:
  ret void
}

; A count that nobody looks at is not in the way, nor in Rust is a shuffle.
; CHECK-LABEL: @counted(
; CHECK:       @llvm.masked.store
; VALUES: counted 5 -> 5
define ptx_kernel void @counted(ptr noalias %in, ptr noalias %out) "ptxforge-rust" {
entry:
  %wanted = load i32, ptr %in
  br label %loop
loop:
  %k = phi i32 [1, %entry], [%next, %latch]
  %bit = and i32 %k, %wanted
  %hit = icmp ne i32 %bit, 0
  call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 1, i32 %k, i32 0, i32 31)
  br i1 %hit, label %update, label %latch
update:
  %old = load i32, ptr %out
  %new = add i32 %old, %k
  store i32 %new, ptr %out
  atomicrmw add ptr %in, i32 1 monotonic
  br label %latch
latch:
  %next = shl i32 %k, 1
  %end = icmp eq i32 %next, 16
  br i1 %end, label %done, label %loop
done:
  ret void
}

; But what may be the record is, and so are a barrier and what may be a lock.
; CHECK-LABEL: @overlapping(
; CHECK-NOT:   masked
define ptx_kernel void @overlapping(ptr %in, ptr %out) {
entry:
  %wanted = load i32, ptr %in
  br label %loop
loop:
  %k = phi i32 [1, %entry], [%next, %latch]
  %bit = and i32 %k, %wanted
  %hit = icmp ne i32 %bit, 0
  br i1 %hit, label %update, label %latch
update:
  %old = load i32, ptr %out
  %new = add i32 %old, %k
  store i32 %new, ptr %out
  store i32 %new, ptr %in
  br label %latch
latch:
  %next = shl i32 %k, 1
  %end = icmp eq i32 %next, 16
  br i1 %end, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @waiting(
; CHECK-NOT:   masked
define ptx_kernel void @waiting(ptr %in, ptr noalias %out) {
entry:
  %wanted = load i32, ptr %in
  br label %loop
loop:
  %k = phi i32 [1, %entry], [%next, %latch]
  %bit = and i32 %k, %wanted
  %hit = icmp ne i32 %bit, 0
  call void @llvm.nvvm.bar.warp.sync(i32 1)
  br i1 %hit, label %update, label %latch
update:
  %old = load i32, ptr %out
  %new = add i32 %old, %k
  store i32 %new, ptr %out
  br label %latch
latch:
  %next = shl i32 %k, 1
  %end = icmp eq i32 %next, 16
  br i1 %end, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @locking(
; CHECK-NOT:   masked
; CHECK:       ret void
define ptx_kernel void @locking(ptr noalias %in, ptr noalias %out) {
entry:
  %wanted = load i32, ptr %in
  br label %loop
loop:
  %k = phi i32 [1, %entry], [%next, %latch]
  %bit = and i32 %k, %wanted
  %hit = icmp ne i32 %bit, 0
  br i1 %hit, label %update, label %latch
update:
  %old = load i32, ptr %out
  %new = add i32 %old, %k
  store i32 %new, ptr %out
  store atomic i32 0, ptr %in monotonic, align 4
  br label %latch
latch:
  %next = shl i32 %k, 1
  %end = icmp eq i32 %next, 16
  br i1 %end, label %done, label %loop
done:
  ret void
}

; What is read lazily may be the index into another record.
; CHECK-LABEL: @pushing(
; CHECK:       @llvm.masked.load
; VALUES: pushing 6 0 0 0 -> 7 2 4
define ptx_kernel void @pushing(ptr noalias %in, ptr noalias %out) "ptxforge-rust" {
entry:
  %wanted = load i32, ptr %in
  %in.1 = getelementptr i32, ptr %in, i64 1
  %in.3 = getelementptr i32, ptr %in, i64 3
  %short = load i32, ptr %in.3
  %i = zext i32 %short to i64
  %r = getelementptr inbounds [20 x i8], ptr %out, i64 %i
  store i32 7, ptr %r
  br label %loop
loop:
  %k = phi i32 [1, %entry], [%next, %latch]
  %bit = and i32 %k, %wanted
  %hit = icmp ne i32 %bit, 0
  br i1 %hit, label %test, label %latch
test:
  %length = load i64, ptr %in.1, align 4
  %room = icmp ult i64 %length, 4
  br i1 %room, label %push, label %latch
push:
  %items = getelementptr inbounds i8, ptr %r, i64 4
  %at = getelementptr inbounds i32, ptr %items, i64 %length
  store i32 %k, ptr %at
  %longer = add i64 %length, 1
  store i64 %longer, ptr %in.1, align 4
  br label %latch
latch:
  %next = shl i32 %k, 1
  %end = icmp eq i32 %next, 16
  br i1 %end, label %done, label %loop
done:
  ret void
}

; A small record that is only read goes before the loop, if its index was tested on
; each way to it.
; CHECK-LABEL: @walking(
; CHECK:       load i64
; CHECK:       {{^}}loop:
; CHECK-NOT:   load
; CHECK:       {{^}}done:
define ptx_kernel void @walking([2 x i64] %slice, ptr noalias %out, i64 %n) "ptxforge-rust" {
entry:
  %word = extractvalue [2 x i64] %slice, 0
  %length = extractvalue [2 x i64] %slice, 1
  %some = icmp ne i64 %word, 0
  call void @llvm.assume(i1 %some)
  %x = inttoptr i64 %word to ptr
  %first = icmp ult i64 %n, %length
  br i1 %first, label %outer, label %done
outer:
  %i = phi i64 [%n, %entry], [%i.next, %after]
  %r = getelementptr inbounds [8 x i8], ptr %x, i64 %i
  br label %loop
loop:
  %k = phi i64 [1, %outer], [%next, %latch]
  %bit = and i64 %k, %n
  %hit = icmp ne i64 %bit, 0
  br i1 %hit, label %read, label %latch
read:
  %field = load i64, ptr %r
  %p = getelementptr i64, ptr %out, i64 %k
  store i64 %field, ptr %p
  br label %latch
latch:
  %next = shl i64 %k, 1
  %end = icmp eq i64 %next, 16
  br i1 %end, label %after, label %loop
after:
  %i.next = add i64 %i, %n
  %more = icmp ult i64 %i.next, %length
  br i1 %more, label %outer, label %done
done:
  ret void
}

; Here the second may be past the end.
; CHECK-LABEL: @straying(
; CHECK-NOT:   load
; CHECK:       {{^}}read:
; CHECK:       load
define ptx_kernel void @straying([2 x i64] %slice, ptr noalias %out, i64 %n) "ptxforge-rust" {
entry:
  %word = extractvalue [2 x i64] %slice, 0
  %length = extractvalue [2 x i64] %slice, 1
  %some = icmp ne i64 %word, 0
  call void @llvm.assume(i1 %some)
  %x = inttoptr i64 %word to ptr
  %first = icmp ult i64 %n, %length
  br i1 %first, label %outer, label %done
outer:
  %i = phi i64 [%n, %entry], [%i.next, %after]
  %r = getelementptr inbounds [8 x i8], ptr %x, i64 %i
  br label %loop
loop:
  %k = phi i64 [1, %outer], [%next, %latch]
  %bit = and i64 %k, %n
  %hit = icmp ne i64 %bit, 0
  br i1 %hit, label %read, label %latch
read:
  %field = load i64, ptr %r
  %p = getelementptr i64, ptr %out, i64 %k
  store i64 %field, ptr %p
  br label %latch
latch:
  %next = shl i64 %k, 1
  %end = icmp eq i64 %next, 16
  br i1 %end, label %after, label %loop
after:
  %i.next = add i64 %i, %n
  %more = icmp ult i64 %i.next, 100
  br i1 %more, label %outer, label %done
done:
  ret void
}
