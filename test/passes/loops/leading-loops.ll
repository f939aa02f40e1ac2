; RUN: ptxopt unroll-loops,simplifycfg %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; If the ranges lie apart, four loads come before four stores. The loop as it was
; does the rest, or all. The first word gives the trips, and the second whether
; it reads what it wrote last.
; CHECK-LABEL:   @copies(
; CHECK:         icmp uge i64
; CHECK:         loop.leading:
; CHECK-COUNT-4: load i32
; CHECK-COUNT-4: store i32
; CHECK:         {{^}}loop:
; CHECK:         load i32
; CHECK:         store i32
; VALUES: copies 3 0 10 20 30 40 50 60 -> 0 11 21 31 0
; VALUES: copies 4 0 10 20 30 40 50 60 -> 0 11 21 31 41 0
; VALUES: copies 6 0 10 20 30 40 50 60 -> 0 11 21 31 41 51 61 0
; VALUES: copies 6 1 -> 0 1 2 3 4 5 6 0
define ptx_kernel void @copies(ptr %in, ptr %out) {
entry:
  %x = addrspacecast ptr %in to ptr addrspace(1)
  %y = addrspacecast ptr %out to ptr addrspace(1)
  %n = load i32, ptr addrspace(1) %x
  %x.1 = getelementptr i32, ptr addrspace(1) %x, i64 1
  %x.2 = getelementptr i32, ptr addrspace(1) %x, i64 2
  %word = load i32, ptr addrspace(1) %x.1
  %own = icmp ne i32 %word, 0
  %source = select i1 %own, ptr addrspace(1) %y, ptr addrspace(1) %x.2
  %count = zext i32 %n to i64
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %next = add i64 %i, 1
  %from = getelementptr i32, ptr addrspace(1) %source, i64 %i
  %to = getelementptr i32, ptr addrspace(1) %y, i64 %next
  %v = load i32, ptr addrspace(1) %from
  %w = add i32 %v, 1
  store i32 %w, ptr addrspace(1) %to
  %more = icmp ne i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; An update in place needs only a stride that is not zero.
; CHECK-LABEL:   @updates(
; CHECK:         icmp uge i64 %{{.*}}, 4
; CHECK:         loop.leading:
; CHECK-COUNT-4: load i32
; CHECK-COUNT-4: store i32
; VALUES: updates 5 2 -> 1 0 1 0 1 0 1 0 1 0 0
; VALUES: updates 9 0 -> 9 0
define ptx_kernel void @updates(ptr %in, ptr %out) {
entry:
  %x = addrspacecast ptr %in to ptr addrspace(1)
  %y = addrspacecast ptr %out to ptr addrspace(1)
  %n = load i32, ptr addrspace(1) %x
  %x.1 = getelementptr i32, ptr addrspace(1) %x, i64 1
  %word = load i32, ptr addrspace(1) %x.1
  %stride = zext i32 %word to i64
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %at = phi ptr addrspace(1) [%y, %entry], [%on, %loop]
  %v = load i32, ptr addrspace(1) %at
  %w = add i32 %v, 1
  store i32 %w, ptr addrspace(1) %at
  %on = getelementptr i32, ptr addrspace(1) %at, i64 %stride
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A load of what the iteration before stored stays below it.
; CHECK-LABEL: @carries(
; CHECK-NOT:   leading
; CHECK:       ret void
; VALUES: carries 6 -> 0 1 2 3 4 5 6 0
define ptx_kernel void @carries(ptr %in, ptr %out) {
entry:
  %x = addrspacecast ptr %in to ptr addrspace(1)
  %y = addrspacecast ptr %out to ptr addrspace(1)
  %n = load i32, ptr addrspace(1) %x
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %at = phi ptr addrspace(1) [%y, %entry], [%on, %loop]
  %on = getelementptr i32, ptr addrspace(1) %at, i64 1
  %v = load i32, ptr addrspace(1) %at
  %w = add i32 %v, 1
  store i32 %w, ptr addrspace(1) %on
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A load that may be skipped may be of memory that is not there.
; CHECK-LABEL: @sometimes(
; CHECK-NOT:   leading
; CHECK:       ret void
define ptx_kernel void @sometimes(ptr %in, ptr %out) {
entry:
  %x = addrspacecast ptr %in to ptr addrspace(1)
  %y = addrspacecast ptr %out to ptr addrspace(1)
  %n = load i32, ptr addrspace(1) %x
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %from = phi ptr addrspace(1) [%x, %entry], [%from.next, %latch]
  %to = phi ptr addrspace(1) [%y, %entry], [%to.next, %latch]
  %early = icmp ult i32 %i, 2
  br i1 %early, label %copy, label %latch
copy:
  %v = load i32, ptr addrspace(1) %from
  store i32 %v, ptr addrspace(1) %to
  br label %latch
latch:
  %from.next = getelementptr i32, ptr addrspace(1) %from, i64 1
  %to.next = getelementptr i32, ptr addrspace(1) %to, i64 1
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Of two counted exits, neither stands between the loads.
; CHECK-LABEL: @two_exits(
; CHECK:       loop.leading:
; CHECK-NOT:   br
; CHECK:       load i32
; CHECK-NOT:   br
; CHECK:       load i32
; CHECK-NOT:   br
; CHECK:       load i32
; CHECK-NOT:   br
; CHECK:       load i32
; CHECK:       br i1 %{{.*}}, label %loop.leading,
; VALUES: two_exits 0 9 1 2 4 8 10 20 -> 0 1
; VALUES: two_exits 4 9 1 2 4 8 10 20 -> f 1
; VALUES: two_exits 5 9 1 2 4 8 10 20 -> 1f 1
; VALUES: two_exits 4 4 1 2 4 8 10 20 -> f 2
; VALUES: two_exits 9 6 1 2 4 8 10 20 -> 3f 2
define ptx_kernel void @two_exits(ptr %in, ptr %out) {
entry:
  %x = addrspacecast ptr %in to ptr addrspace(1)
  %y = addrspacecast ptr %out to ptr addrspace(1)
  %n = load i32, ptr addrspace(1) %x
  %x.1 = getelementptr i32, ptr addrspace(1) %x, i64 1
  %x.2 = getelementptr i32, ptr addrspace(1) %x, i64 2
  %m = load i32, ptr addrspace(1) %x.1
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%new, %latch]
  %ends = icmp eq i32 %i, %n
  br i1 %ends, label %done, label %latch
latch:
  %from = getelementptr i32, ptr addrspace(1) %x.2, i32 %i
  %v = load i32, ptr addrspace(1) %from
  %new = add i32 %sum, %v
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %m
  br i1 %more, label %loop, label %done
done:
  %total = phi i32 [%sum, %loop], [%new, %latch]
  %way = phi i32 [1, %loop], [2, %latch]
  store i32 %total, ptr addrspace(1) %y
  %y.1 = getelementptr i32, ptr addrspace(1) %y, i64 1
  store i32 %way, ptr addrspace(1) %y.1
  ret void
}

; The counter might wrap, but not before it is near its end. A loop with less
; than two iterations to come does not divide.
; CHECK-LABEL:   @strides(
; CHECK:         icmp ugt i32
; CHECK:         br i1
; CHECK:         udiv i32
; CHECK:         loop.leading:
; CHECK-COUNT-4: load i32
; VALUES: strides 9 9 1 2 4 8 10 20 40 80 100 -> 1
; VALUES: strides 7 2 1 2 4 8 10 20 40 80 100 -> 55
; VALUES: strides 8 2 1 2 4 8 10 20 40 80 100 -> 55
; VALUES: strides 9 2 1 2 4 8 10 20 40 80 100 -> 155
define ptx_kernel void @strides(ptr %in, ptr %out) {
entry:
  %in.1 = getelementptr i32, ptr %in, i64 1
  %in.2 = getelementptr i32, ptr %in, i64 2
  %n = load i32, ptr %in
  %stride = load i32, ptr %in.1
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%new, %loop]
  %from = getelementptr i32, ptr %in.2, i32 %i
  %v = load i32, ptr %from
  %new = add i32 %sum, %v
  %next = add i32 %i, %stride
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  store i32 %new, ptr %out
  ret void
}

@tile = addrspace(3) global [256 x i32] undef

; A count would take a division, and there are no slow loads to overlap.
; CHECK-LABEL: @only_shared(
; CHECK-NOT:   udiv
define ptx_kernel void @only_shared(ptr addrspace(1) %item, i32 %end, i32 %stride) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %at = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  %v = load i32, ptr addrspace(1) %item
  store i32 %v, ptr addrspace(3) %at
  %next = add i32 %i, %stride
  %more = icmp ult i32 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}
