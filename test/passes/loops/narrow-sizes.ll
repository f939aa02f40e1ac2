; RUN: ptxopt narrow-integers,dce %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; Sizes below 2^31 get a body in 32 bits.
; CHECK-LABEL: @search(
; CHECK:       [[SMALL:%.*]] = icmp ule i64 %{{.*}}, 2147483647
; CHECK-NEXT:  br i1 [[SMALL]], label %small, label %small.large
; CHECK:       {{^}}loop:
; CHECK-NOT:   {{(phi|add|lshr|icmp ult) i64}}
; CHECK:       br i1 %{{.*}}, label %loop, label %done{{$}}
; CHECK:       {{^}}loop.large:
; CHECK:       lshr i64
define internal void @search(ptr %table, i64 %first, i64 %last, ptr %out) noinline {
entry:
  %back = sub i64 0, %first
  %keys = getelementptr i32, ptr %table, i64 %back
  br label %loop
loop:
  %low = phi i64 [%first, %entry], [%new.low, %loop]
  %high = phi i64 [%last, %entry], [%new.high, %loop]
  %both = add i64 %low, %high
  %middle = lshr i64 %both, 1
  %at = getelementptr i32, ptr %keys, i64 %middle
  %key = load i32, ptr %at
  %below = icmp ult i32 %key, 5
  %above = add i64 %middle, 1
  %new.low = select i1 %below, i64 %above, i64 %low
  %new.high = select i1 %below, i64 %high, i64 %middle
  %more = icmp ult i64 %new.low, %new.high
  br i1 %more, label %loop, label %done
done:
  store i64 %new.low, ptr %out
  ret void
}

; VALUES: searches 0 0 4 0 1 3 5 7 -> 2 0
; VALUES: searches 7ffffffb 0 7fffffff 0 1 2 3 4 -> 7fffffff 0
; VALUES: searches 7ffffffe 0 80000002 0 1 3 4 7 -> 80000001 0
; VALUES: searches fffffffe 0 2 1 1 3 4 7 -> 1 1
define ptx_kernel void @searches(ptr %in, ptr %out) {
  %in.1 = getelementptr i64, ptr %in, i64 1
  %table = getelementptr i64, ptr %in, i64 2
  %first = load i64, ptr %in
  %last = load i64, ptr %in.1
  call void @search(ptr %table, i64 %first, i64 %last, ptr %out)
  ret void
}

; Threads that wait for each other must run the same copy. Those of a kernel do.
; CHECK-LABEL: @together(
; CHECK-NOT:   {{large|phi i32}}
; CHECK-LABEL: @together_in_kernel(
; CHECK:       label %small, label %small.large
define void @together(ptr %table, i64 %first, i64 %last, ptr %out) {
entry:
  %back = sub i64 0, %first
  %keys = getelementptr i32, ptr %table, i64 %back
  br label %loop
loop:
  %low = phi i64 [%first, %entry], [%new.low, %loop]
  %high = phi i64 [%last, %entry], [%new.high, %loop]
  call void @llvm.nvvm.bar.warp.sync(i32 1)
  %both = add i64 %low, %high
  %middle = lshr i64 %both, 1
  %at = getelementptr i32, ptr %keys, i64 %middle
  %key = load i32, ptr %at
  %below = icmp ult i32 %key, 5
  %above = add i64 %middle, 1
  %new.low = select i1 %below, i64 %above, i64 %low
  %new.high = select i1 %below, i64 %high, i64 %middle
  %more = icmp ult i64 %new.low, %new.high
  br i1 %more, label %loop, label %done
done:
  store i64 %new.low, ptr %out
  ret void
}

define ptx_kernel void @together_in_kernel(ptr %table, i64 %first, i64 %last, ptr %out) {
entry:
  %back = sub i64 0, %first
  %keys = getelementptr i32, ptr %table, i64 %back
  br label %loop
loop:
  %low = phi i64 [%first, %entry], [%new.low, %loop]
  %high = phi i64 [%last, %entry], [%new.high, %loop]
  call void @llvm.nvvm.bar.warp.sync(i32 1)
  %both = add i64 %low, %high
  %middle = lshr i64 %both, 1
  %at = getelementptr i32, ptr %keys, i64 %middle
  %key = load i32, ptr %at
  %below = icmp ult i32 %key, 5
  %above = add i64 %middle, 1
  %new.low = select i1 %below, i64 %above, i64 %low
  %new.high = select i1 %below, i64 %high, i64 %middle
  %more = icmp ult i64 %new.low, %new.high
  br i1 %more, label %loop, label %done
done:
  store i64 %new.low, ptr %out
  ret void
}

; A checked index is less than the length, and a product of two words takes one
; instruction. A seed is no size.
; CHECK-LABEL: @gather(
; CHECK-NEXT:  entry:
; CHECK-NOT:   %seed
; CHECK:       {{^}}loop:
; CHECK-NEXT:  phi i32
; CHECK:       trunc i64 %{{.*}} to i32
; CHECK-NEXT:  [[WIDTH:%.*]] = zext i32
; CHECK-NEXT:  %start = mul i64 %{{.*}}, [[WIDTH]]
; CHECK:       icmp ult i64 %start,
; CHECK:       udiv i32
define ptx_kernel void @gather(ptr %x, i64 %length, i64 %width, i64 %seed) {
entry:
  br label %loop
loop:
  %row = phi i64 [1, %entry], [%next, %inside]
  %start = mul i64 %row, %width
  %fits = icmp ult i64 %start, %length
  br i1 %fits, label %inside, label %done
inside:
  %at = getelementptr i64, ptr %x, i64 %start
  store i64 %seed, ptr %at
  %next = udiv i64 %start, 3
  br label %loop
done:
  ret void
}

; One comparison does not pay for a second body.
; CHECK-LABEL: @once(
; CHECK-NOT:   large
define ptx_kernel void @once(ptr %x, i64 %length, i32 %index) {
  %wide = zext i32 %index to i64
  %fits = icmp ult i64 %wide, %length
  br i1 %fits, label %inside, label %done
inside:
  %at = getelementptr i8, ptr %x, i64 %wide
  store i8 0, ptr %at
  br label %done
done:
  ret void
}

; What grows by one at most stays below the number of rounds, but not what may
; grow by a word.
; CHECK-LABEL: @counts(
; CHECK:       loop:
; CHECK-NEXT:  phi ptr
; CHECK-NEXT:  phi i32 [ 0,
; CHECK-NEXT:  %sum = phi i64
; VALUES: counts 2 ffffffff 0 3 -> 2 0 2 1
define ptx_kernel void @counts(ptr %in, ptr %out) {
entry:
  %short = load i16, ptr %in
  %last = zext i16 %short to i64
  %first = getelementptr i32, ptr %in, i64 1
  %end = getelementptr i32, ptr %first, i64 %last
  br label %loop
loop:
  %at = phi ptr [%first, %entry], [%rest, %loop]
  %count = phi i64 [0, %entry], [%count.next, %loop]
  %sum = phi i64 [0, %entry], [%sum.next, %loop]
  %word = load i32, ptr %at
  %wide = zext i32 %word to i64
  %sum.next = add i64 %sum, %wide
  %zero = icmp eq i32 %word, 0
  %one.more = add i64 %count, 1
  %count.next = select i1 %zero, i64 %count, i64 %one.more
  %rest = getelementptr i32, ptr %at, i64 1
  %again = icmp ne ptr %at, %end
  br i1 %again, label %loop, label %done
done:
  %out.1 = getelementptr i64, ptr %out, i64 1
  store i64 %count.next, ptr %out
  store i64 %sum.next, ptr %out.1
  ret void
}

; A counter whose next value may not fit keeps its width, and so can be counted.
; CHECK-LABEL: @strides(
; CHECK:       %i = phi i64
define ptx_kernel void @strides(ptr %in, ptr %out) {
entry:
  %stride = load i64, ptr %in
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  store volatile i64 %i, ptr %out
  %next = add i64 %i, %stride
  %again = icmp ult i64 %next, 100
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The ends of a row are in order if their products cannot wrap, and only then.
; CHECK-LABEL: @rows(
; CHECK:       %maybe = icmp ult i64
; CHECK:       store i1 false, ptr %out
; VALUES: rows ffffffff ffffffff -> 0 1
; VALUES: rows 5 0 -> 0 0
define ptx_kernel void @rows(ptr %in, ptr %out) {
  %in.1 = getelementptr i32, ptr %in, i64 1
  %out.1 = getelementptr i32, ptr %out, i64 1
  %index = load i32, ptr %in
  %any = load i64, ptr %in
  %short = load i16, ptr %in.1
  %row = zext i32 %index to i64
  %next = add i64 %row, 1
  %width = zext i16 %short to i64
  %start = mul i64 %row, %width
  %end = mul i64 %next, %width
  %never = icmp ult i64 %end, %start
  %far.start = mul i64 %row, %any
  %far.end = mul i64 %next, %any
  %maybe = icmp ult i64 %far.end, %far.start
  store i1 %never, ptr %out
  store i1 %maybe, ptr %out.1
  ret void
}
