; RUN: ptxopt unroll-fixed-loops %s | FileCheck --check-prefix=FIXED %s
; RUN: ptxopt unroll-loops %s | FileCheck --check-prefix=COUNTED %s
; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck --check-prefix=PTX %s < %t.ptx

declare void @llvm.trap()
declare void @llvm.nvvm.bar.warp.sync(i32)

; A long loop is unrolled whole if it steps over a local array, but not else.
; FIXED-LABEL:     @fixed(
; FIXED-COUNT-100: store volatile i32
; FIXED:           phi i64
; FIXED:           store volatile i8
; FIXED-NOT:       store
; FIXED:           ret void
define ptx_kernel void @fixed(ptr %x) {
entry:
  %array = alloca [100 x i32]
  br label %local
local:
  %i = phi i64 [0, %entry], [%i.next, %local]
  %p = getelementptr i32, ptr %array, i64 %i
  store volatile i32 0, ptr %p
  %i.next = add i64 %i, 1
  %i.end = icmp eq i64 %i.next, 100
  br i1 %i.end, label %global, label %local
global:
  %j = phi i64 [0, %local], [%j.next, %global]
  %q = getelementptr i8, ptr %x, i64 %j
  store volatile i8 0, ptr %q
  %j.next = add i64 %j, 1
  %j.end = icmp eq i64 %j.next, 100
  br i1 %j.end, label %done, label %global
done:
  ret void
}

; Four copies, and a loop for the rest. In the PTX the count falls to zero, and
; the branch that goes round is the conditional one.
; COUNTED-LABEL:   @counted(
; COUNTED-COUNT-4: load float
; COUNTED:         loop.epil:
; COUNTED:         load float
; COUNTED-NOT:     load float
; COUNTED:         ret void
; PTX-LABEL:       .entry counted(
; PTX-COUNT-4:     ld.global.b32
; PTX:             add.s32 [[LEFT:%r[0-9]+]], [[LEFT]], -4;
; PTX-NEXT:        setp.ne.b32 [[MORE:%p[0-9]+]], [[LEFT]], 0;
; PTX-NEXT:        @[[MORE]] bra
define ptx_kernel void @counted(ptr %x, i32 %n) {
entry:
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%next, %loop]
  %sum = phi float [0.0, %entry], [%new, %loop]
  %p = getelementptr float, ptr %x, i32 %k
  %v = load float, ptr %p
  %new = fadd float %sum, %v
  %next = add nuw nsw i32 %k, 1
  %end = icmp eq i32 %next, %n
  br i1 %end, label %done, label %loop
done:
  store float %new, ptr %x
  ret void
}

; With a check on a loaded index, the indices are marked to be read ahead, and
; in the end eight are loaded before any branch.
; COUNTED-LABEL:   @gather(
; COUNTED-COUNT-8: load i64, {{.*}} !ptxforge.read_ahead
; COUNTED-NOT:     load float, {{.*}} !ptxforge.read_ahead
; PTX-LABEL:       .entry gather(
; PTX:             ld.global.v2.b64 {{.*}}, [[[WIDE:%rd[0-9]+]]];
; PTX-NOT:         bra
; PTX:             ld.global.v2.b64 {{.*}}, [[[WIDE]]+48];
define ptx_kernel void @gather(ptr %indices, ptr %x, i64 %length, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %body]
  %sum = phi float [0.0, %entry], [%new, %body]
  %p = getelementptr i64, ptr %indices, i64 %k
  %i = load i64, ptr %p, !ptxforge.array_read !{}
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  %q = getelementptr float, ptr %x, i64 %i
  %v = load float, ptr %q
  %new = fadd float %sum, %v
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  store float %new, ptr %x
  ret void
}

; These stay as they are: a loop that stops at a sentinel, one that writes
; between its checks, one with a warp operation, one whose count would take a
; division, and one that is unrolled already.
; COUNTED-LABEL: @left_alone(
; COUNTED-NOT:   {{read_ahead|\.epil}}
; COUNTED:       ret void
define ptx_kernel void @left_alone(ptr %x, i64 %length, i64 %n, i64 %stride) {
entry:
  br label %search
search:
  %a = phi i64 [0, %entry], [%a.next, %search.on]
  %a.at = getelementptr i64, ptr %x, i64 %a
  %value = load i64, ptr %a.at, !ptxforge.array_read !{}
  %not.found = icmp ult i64 %value, %length
  br i1 %not.found, label %search.on, label %fail
search.on:
  %a.next = add i64 %a, 1
  %a.end = icmp eq i64 %a.next, %n
  br i1 %a.end, label %scatter, label %search

scatter:
  %b = phi i64 [0, %search.on], [%b.next, %scatter.on]
  %b.at = getelementptr i64, ptr %x, i64 %b
  %index = load i64, ptr %b.at, !ptxforge.array_read !{}
  %ok = icmp ult i64 %index, %length
  br i1 %ok, label %scatter.on, label %fail
scatter.on:
  %to = getelementptr i64, ptr %x, i64 %index
  store i64 0, ptr %to
  %b.next = add i64 %b, 1
  %b.end = icmp eq i64 %b.next, %n
  br i1 %b.end, label %warp, label %scatter

warp:
  %c = phi i64 [0, %scatter.on], [%c.next, %warp]
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  %c.next = add i64 %c, 1
  %c.end = icmp eq i64 %c.next, %n
  br i1 %c.end, label %prepare, label %warp

prepare:
  %step = or i64 %stride, 1
  %rounded = and i64 %n, -4
  br label %strided
strided:
  %d = phi i64 [0, %prepare], [%d.next, %strided]
  store volatile i64 %d, ptr %x
  %d.next = add nuw i64 %d, %step
  %d.more = icmp ult i64 %d.next, %n
  br i1 %d.more, label %strided, label %by.four

by.four:
  %e = phi i64 [0, %strided], [%e.next, %by.four]
  store volatile i64 %e, ptr %x
  %e.next = add nuw i64 %e, 4
  %e.end = icmp eq i64 %e.next, %rounded
  br i1 %e.end, label %done, label %by.four
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

; So does one whose thread finishes, rather than panics, on a large index.
; COUNTED-LABEL: @finishes(
; COUNTED-NOT:   {{read_ahead|\.epil}}
; COUNTED:       ret void
define ptx_kernel void @finishes(ptr %indices, ptr %x, i64 %length, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %body]
  %last = phi i64 [0, %entry], [%v, %body]
  %p = getelementptr i64, ptr %indices, i64 %k
  %i = load i64, ptr %p, !ptxforge.array_read !{}
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %finish
body:
  %q = getelementptr i64, ptr %x, i64 %i
  %v = load i64, ptr %q
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
finish:
  store i64 %last, ptr %x
  call void asm sideeffect "exit;", "~{memory}"()
  unreachable
done:
  ret void
}

; A pragma is obeyed instead.
; PTX-LABEL:   .entry by_pragma(
; PTX-COUNT-3: st.volatile
; PTX-NOT:     st.volatile
define ptx_kernel void @by_pragma(ptr %x, i32 %n) {
entry:
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %k, ptr %x
  %next = add i32 %k, 1
  %end = icmp eq i32 %next, %n
  br i1 %end, label %done, label %loop, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 2}

; Nothing says how much data a raw pointer has, so it is not read ahead.
; COUNTED-LABEL: @raw_pointer(
; COUNTED-NOT:   read_ahead
; COUNTED:       ret void
define ptx_kernel void @raw_pointer(ptr %indices, ptr %x, i64 %length, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %body]
  %sum = phi float [0.0, %entry], [%new, %body]
  %p = getelementptr i64, ptr %indices, i64 %k
  %i = load i64, ptr %p
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  %q = getelementptr float, ptr %x, i64 %i
  %v = load float, ptr %q
  %new = fadd float %sum, %v
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
fail:
  call void @llvm.trap()
  unreachable
done:
  store float %new, ptr %x
  ret void
}

; A small loop over a parameter is unrolled eight times, not four.
; COUNTED-LABEL:   @polynomial(
; COUNTED-COUNT-8: fmul
; COUNTED:         fmul float {{.*}}.epil
; COUNTED-NOT:     fmul
; COUNTED:         ret void
define ptx_kernel void @polynomial(ptr byval([32 x float]) %terms, i64 %n, float %x, ptr %out) {
entry:
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %loop]
  %sum = phi float [0.0, %entry], [%new, %loop]
  %at = getelementptr float, ptr %terms, i64 %k
  %term = load float, ptr %at
  %scaled = fmul float %sum, %x
  %new = fadd float %scaled, %term
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  store float %new, ptr %out
  ret void
}

; It steps an offset from zero, and what is left over steps another.
; COUNTED-LABEL: @stepping(
; COUNTED-NOT:   phi ptr
; COUNTED:       getelementptr i8, ptr %terms, i64 %
; COUNTED:       {{^}}loop.epil:
; COUNTED:       [[REST:%[0-9]+]] = phi i64 [ 0, %loop.epil.preheader ]
; COUNTED:       add i64 %{{.*}}, [[REST]]
define ptx_kernel void @stepping(ptr byval([32 x float]) %terms, i64 %n, ptr %out) {
entry:
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %loop]
  %at = phi ptr [%terms, %entry], [%after, %loop]
  %sum = phi float [0.0, %entry], [%new, %loop]
  %term = load float, ptr %at
  %new = fadd float %sum, %term
  %after = getelementptr i8, ptr %at, i64 4
  %next = add i64 %k, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  store float %new, ptr %out
  ret void
}

; A loop that may end before its array does is unrolled with its exits.
; FIXED-LABEL:   @at_most(
; FIXED-COUNT-6: store volatile i32
define ptx_kernel void @at_most(ptr %in, ptr %out) {
entry:
  %array = alloca [6 x i32]
  %length = load i32, ptr %in
  %few = call i32 @llvm.umin.i32(i32 %length, i32 5)
  %last = zext i32 %few to i64
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr i32, ptr %array, i64 %i
  store volatile i32 0, ptr %p
  %next = add i64 %i, 1
  %end = icmp eq i64 %i, %last
  br i1 %end, label %done, label %loop
done:
  ret void
}

; But not if another index keeps the array in memory.
; FIXED-LABEL: @indexed(
; FIXED:       store volatile i32
; FIXED-NOT:   store
; FIXED:       ret void
define ptx_kernel void @indexed(ptr %in, ptr %out) {
entry:
  %array = alloca [6 x i32]
  %length = load i32, ptr %in
  %few = call i32 @llvm.umin.i32(i32 %length, i32 5)
  %last = zext i32 %few to i64
  %any = getelementptr i32, ptr %array, i32 %length
  store i32 1, ptr %any
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr i32, ptr %array, i64 %i
  store volatile i32 0, ptr %p
  %next = add i64 %i, 1
  %end = icmp eq i64 %i, %last
  br i1 %end, label %done, label %loop
done:
  ret void
}

; The check of a subslice has two terms, and only one is on the index.
; COUNTED-LABEL:   @subslices(
; COUNTED-COUNT-8: load i32, ptr %from
; VALUES: subslices 3 5 4 5 7 8 -> 17
define ptx_kernel void @subslices(ptr %in, ptr %out) {
entry:
  %count = load i32, ptr %in
  %n = zext i32 %count to i64
  br label %loop
loop:
  %k = phi i64 [1, %entry], [%next, %body]
  %sum = phi i32 [0, %entry], [%new, %body]
  %p = getelementptr i32, ptr %in, i64 %k
  %word = load i32, ptr %p
  %start = zext i32 %word to i64
  %stop = add i64 %start, %n
  %ordered = icmp ule i64 %start, %stop
  %inside = icmp ule i64 %stop, 16
  %fits = and i1 %ordered, %inside
  br i1 %fits, label %body, label %fail
body:
  %from = getelementptr i32, ptr %in, i64 %start
  %v = load i32, ptr %from
  %new = add i32 %sum, %v
  %next = add nuw i64 %k, 1
  %end = icmp eq i64 %k, %n
  br i1 %end, label %done, label %loop
done:
  store i32 %new, ptr %out
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
