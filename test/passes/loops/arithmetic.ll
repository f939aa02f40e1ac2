; RUN: ptxopt narrow-integers,dce %s | FileCheck --check-prefix=NARROW %s
; RUN: ptxopt fold-clamps,dce %s | FileCheck --check-prefix=CLAMP %s
; RUN: ptxopt shorten-remainders %s | FileCheck --check-prefix=REM %s
; RUN: ptxopt keep-comparisons -O3 %s | FileCheck --check-prefix=KEEP %s
; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx
; RUN: FileCheck --check-prefix=PTX %s < %t.ptx

; What halves from 32 bits is worked out in 32; what may not fit is not.
; NARROW-LABEL: @halving(
; NARROW:       [[HALF:%.*]] = phi i32 [ %size, %entry ], [ [[NEXT:%.*]], %loop ]
; NARROW:       %product = mul i64
; NARROW:       [[NEXT]] = lshr i32 [[HALF]], 1
; NARROW-NEXT:  icmp eq i32 [[NEXT]], 0
define ptx_kernel void @halving(ptr %p, i32 %size) {
entry:
  %first = zext i32 %size to i64
  br label %loop
loop:
  %half = phi i64 [%first, %entry], [%next, %loop]
  %product = mul i64 %half, %half
  store volatile i64 %product, ptr %p
  %next = lshr i64 %half, 1
  %end = icmp eq i64 %next, 0
  br i1 %end, label %done, label %loop
done:
  ret void
}

; What doubles is bounded only by the test that lets the loop go round.
; NARROW-LABEL: @doubling(
; NARROW:       phi i32 [ 1, %entry ]
define ptx_kernel void @doubling(ptr %p) {
entry:
  br label %loop
loop:
  %distance = phi i64 [1, %entry], [%next, %loop]
  %by = load volatile i64, ptr %p
  store volatile i64 %distance, ptr %p
  %next = shl i64 %distance, %by
  %more = icmp ult i64 %next, 1024
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A clamp to zero becomes a maximum; a choice on another value stays.
; CLAMP-LABEL: @clamps(
; CLAMP:       [[LOW:%.*]] = call i32 @llvm.smax.i32(i32 %i, i32 0)
; CLAMP:       call i32 @llvm.umin.i32(i32 [[LOW]],
; CLAMP:       %other = select
define ptx_kernel void @clamps(ptr %p, i32 %i, i32 %j, i32 %n) {
  %min = call i32 @llvm.umin.i32(i32 %i, i32 %n)
  %negative = icmp slt i32 %i, 0
  %clamped = select i1 %negative, i32 0, i32 %min
  store volatile i32 %clamped, ptr %p
  %unrelated = icmp slt i32 %j, 0
  %other = select i1 %unrelated, i32 0, i32 %min
  store volatile i32 %other, ptr %p
  ret void
}

; A signed minimum will do only if the bounds are known to be in order.
; CLAMP-LABEL: @signed_clamps(
; CLAMP:       %unknown = select
; CLAMP:       [[LOW:%.*]] = call i32 @llvm.smax.i32(i32 %i, i32 0)
; CLAMP-NEXT:  call i32 @llvm.smin.i32(i32 [[LOW]], i32 %n)
; CLAMP-NOT:   select
; CLAMP:       ret void
define ptx_kernel void @signed_clamps(ptr %p, i32 %i, i32 %n) {
  %min = call i32 @llvm.smin.i32(i32 %i, i32 %n)
  %negative = icmp slt i32 %i, 0
  %unknown = select i1 %negative, i32 0, i32 %min
  store volatile i32 %unknown, ptr %p
  %in_order = icmp sge i32 %n, 0
  br i1 %in_order, label %clamp, label %done
clamp:
  %known = select i1 %negative, i32 0, i32 %min
  store volatile i32 %known, ptr %p
  br label %done
done:
  ret void
}

; An index that wraps round is divided only if subtracting was not enough. Any
; other remainder stays.
; REM-LABEL: @remainders(
; REM:       [[LESS:%.*]] = select
; REM-NEXT:  [[LARGE:%.*]] = icmp uge i64 [[LESS]], %n
; REM-NEXT:  br i1 [[LARGE]]
; REM:       %wrapped = urem i64 %before, %n
; REM:       phi i64 [ [[LESS]], %entry ], [ %wrapped,
; REM-NOT:   br
; REM:       %plain = urem
; REM-NOT:   br
; REM:       ret void
define ptx_kernel void @remainders(ptr %p, i64 %i, i64 %n) {
entry:
  %past = add i64 %i, %n
  %before = add i64 %past, -1
  %wrapped = urem i64 %before, %n
  store volatile i64 %wrapped, ptr %p
  %plain = urem i64 %i, %n
  store volatile i64 %plain, ptr %p
  ret void
}

; Two 64-bit comparisons stay two; on 32 bits a maximum is cheaper.
; KEEP-LABEL: @comparisons(
; KEEP:       fake.use(i1 %a.ok)
; KEEP:       fake.use(i1 %b.ok)
; KEEP-NOT:   fake.use(i1
; PTX-LABEL:  .entry comparisons(
; PTX-NOT:    max.u64
; PTX:        max.u32
; PTX-NOT:    max.u64
define ptx_kernel void @comparisons(ptr %p, i64 %a, i64 %b, i64 %n, i32 %c, i32 %d, i32 %m) {
  %a.ok = icmp ult i64 %a, %n
  %b.ok = icmp ult i64 %b, %n
  %wide = and i1 %a.ok, %b.ok
  store volatile i1 %wide, ptr %p
  %c.ok = icmp ult i32 %c, %m
  %d.ok = icmp ult i32 %d, %m
  %narrow = and i1 %c.ok, %d.ok
  store volatile i1 %narrow, ptr %p
  ret void
}

; The product of two words is no counter, and gets a reciprocal too.
; REM-LABEL: @squares(
; REM:       udiv i64 -1,
; REM-NOT:   urem
; PTX-LABEL:  .entry squares(
; VALUES: squares fffffffb 10000 -> 19
define ptx_kernel void @squares(ptr %in, ptr %out) {
entry:
  %in.1 = getelementptr i32, ptr %in, i64 1
  %short = load i32, ptr %in
  %first = load i32, ptr %in.1
  %modulus = zext i32 %short to i64
  br label %loop
loop:
  %x = phi i32 [%first, %entry], [%next, %loop]
  %wide = zext i32 %x to i64
  %square = mul i64 %wide, %wide
  %rest = urem i64 %square, %modulus
  %next = trunc i64 %rest to i32
  %again = icmp ult i32 %next, 9
  br i1 %again, label %loop, label %done
done:
  store i32 %next, ptr %out
  ret void
}
