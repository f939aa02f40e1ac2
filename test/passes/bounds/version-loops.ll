; RUN: ptxopt version-loops,simplifycfg %s | FileCheck %s
; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

declare void @llvm.trap()
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()

; A strided index is tested once. The fallback keeps its check; the loop does not.
; CHECK-LABEL: @strided(
; CHECK:         br i1 %{{.*}}, label %entry.split, label %loop.checked, !prof
; CHECK:       loop.checked:
; CHECK:         br i1 %ok.checked, label %body.checked, label %fail
; CHECK:       loop:
; CHECK-NOT:     label %fail
; CHECK:         store
; CHECK-NOT:     label %fail
; It is counted in 32 bits.
; CHECK:         [[LAST:%.*]] = icmp eq i32 %left, 0
; CHECK-NEXT:    br i1 [[LAST]], label %done, label %loop
; CHECK:       fail:
define ptx_kernel void @strided(ptr %x, i64 %length, i64 %stride, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %body]
  %i = mul i64 %k, %stride
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  %p = getelementptr i32, ptr %x, i64 %i
  store i32 1, ptr %p
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

; An index that is loaded has no range.
; CHECK-LABEL: @gather(
; CHECK-NOT:   .checked
define ptx_kernel void @gather(ptr %x, i64 %length, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %body]
  %p = getelementptr i64, ptr %x, i64 %k
  %i = load i64, ptr %p
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

; With a barrier, a test that depends only on the block needs no vote.
; CHECK-LABEL: @barrier_by_block(
; CHECK-NOT:   barrier.cta.red
; CHECK:       loop.checked:
define ptx_kernel void @barrier_by_block(i64 %length, i64 %n) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %start = zext i32 %id to i64
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %body]
  %i = add i64 %k, %start
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

; In a tree reduction the thread is below a bound that is the block's.
; CHECK-LABEL: @tree(
; CHECK:       loop.checked:
define ptx_kernel void @tree(ptr %x, i32 %size) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %loop
loop:
  %half = phi i32 [%size, %entry], [%next, %sync]
  %active = icmp ult i32 %id, %half
  br i1 %active, label %check, label %sync
check:
  %i = add i32 %id, %half
  %ok = icmp ult i32 %i, 256
  br i1 %ok, label %sync, label %fail
sync:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %next = lshr i32 %half, 1
  %end = icmp eq i32 %next, 0
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

; A u32 index may wrap in the fallback, but steps in 64 bits in the copy.
; CHECK-LABEL: @narrow_index(
; CHECK:         getelementptr i32, ptr %x, i64 %wide.checked
; CHECK:       loop:
; CHECK-NEXT:    [[PLAIN:%.*]] = phi i64
; CHECK:         getelementptr i32, ptr %x, i64 [[PLAIN]]
define ptx_kernel void @narrow_index(ptr %x, i64 %length, i32 %start, i32 %n) {
entry:
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%next, %body]
  %i = add i32 %k, %start
  %wide = zext i32 %i to i64
  %ok = icmp ult i64 %wide, %length
  br i1 %ok, label %body, label %fail
body:
  %p = getelementptr i32, ptr %x, i64 %wide
  store i32 1, ptr %p
  %next = add i32 %k, 1
  %end = icmp eq i32 %next, %n
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

; A sum in memory is tested to lie apart from its operands.
; CHECK-LABEL: @accumulate(
; CHECK:         store i32 %new.checked, ptr %y, align 4{{$}}
; CHECK:         noalias.scope.decl(metadata [[SCOPE:![0-9]+]])
; CHECK:         %v = load i32, ptr %p, align 4, !noalias [[SCOPE]]
; CHECK:         store i32 %new, ptr %y, align 4, !alias.scope [[SCOPE]]
define ptx_kernel void @accumulate(ptr %x, ptr %y, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr i32, ptr %x, i64 %k
  %v = load i32, ptr %p
  %old = load i32, ptr %y
  %new = add i32 %old, %v
  store i32 %new, ptr %y
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}

; So are the fields of a record. One that is only read needs no test, though it
; is in the same array.
; With an offset of one, the operands overlap the record.
; CHECK-LABEL: @accumulate_fields(
; CHECK:         %old = load i32, ptr %second, align 4, !alias.scope
; VALUES: accumulate_fields 4 2 3 0 1 2 3 4 -> 1e
; VALUES: accumulate_fields 1 2 3 1 0 -> 40
define ptx_kernel void @accumulate_fields(ptr %in, ptr %out) {
entry:
  %offset = load i32, ptr %in
  %word = ptrtoint ptr %in to i64
  %bytes = mul i32 %offset, 4
  %wide = zext i32 %bytes to i64
  %moved = add i64 %word, %wide
  %x = inttoptr i64 %moved to ptr
  %in.1 = getelementptr i8, ptr %in, i64 4
  %count = load i32, ptr %in.1
  %n = zext i32 %count to i64
  %record = getelementptr i8, ptr %in, i64 8
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr [2 x i32], ptr %x, i64 %k
  %p.1 = getelementptr i8, ptr %p, i64 4
  %a = load i32, ptr %p
  %b = load i32, ptr %p.1
  %scale = load i32, ptr %record
  %second = getelementptr inbounds i8, ptr %record, i64 4
  %old = load i32, ptr %second
  %ab = add i32 %a, %b
  %scaled = mul i32 %ab, %scale
  %new = add i32 %old, %scaled
  store i32 %new, ptr %second
  %next = add nuw i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  store i32 %new, ptr %out
  ret void
}

; Not if it is in the same array as they are, nor if it is volatile.
; CHECK-LABEL: @accumulate_in_place(
; CHECK-NOT:   .checked
; CHECK:       ret void
define ptx_kernel void @accumulate_in_place(ptr %x, ptr %y, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr i32, ptr %x, i64 %k
  %v = load i32, ptr %p
  store i32 %v, ptr %x
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %watched, label %loop
watched:
  %j = phi i64 [0, %loop], [%after, %watched]
  %q = getelementptr i32, ptr %x, i64 %j
  %w = load i32, ptr %q
  store volatile i32 %w, ptr %y
  %after = add i64 %j, 1
  %last = icmp eq i64 %after, %n
  br i1 %last, label %done, label %watched
done:
  ret void
}

; An inequality that the loop does not change is tested with the range.
; CHECK-LABEL: @fixed_divisor(
; CHECK:         icmp ne i64 %{{.*}}, 0
; CHECK-NOT:     udiv
; CHECK:       {{^}}loop:
; CHECK-NOT:     label %fail
; CHECK:       {{^}}fail:
define ptx_kernel void @fixed_divisor(ptr %x, i64 %length, i64 %stride, i64 %n, i64 %by) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  %p = getelementptr i64, ptr %x, i64 %i
  store i64 0, ptr %p
  %divides = icmp ne i64 %by, 0
  br i1 %divides, label %latch, label %fail
latch:
  %next = add i64 %i, %stride
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
