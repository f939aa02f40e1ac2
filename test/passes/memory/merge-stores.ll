; RUN: ptxopt merge-stores %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; One store, with the field that a branch may leave alone as it was loaded.
; CHECK-LABEL: @update(
; CHECK-NOT:   store
; CHECK:       phi i32 [ 7, %raise ], [ %old, %0 ]
; CHECK:       store <2 x i32> {{.*}}, align 8
; CHECK-NOT:   store
; VALUES: update 3 -> 3 7
; VALUES: update 0 -> 0 0
define ptx_kernel void @update(ptr %in, ptr %out) {
  %v = load i32, ptr %in
  %y = getelementptr i8, ptr %out, i64 4
  %old = load i32, ptr %y, align 4, !noundef !0
  store i32 %v, ptr %out, align 8
  %large = icmp ugt i32 %v, %old
  br i1 %large, label %raise, label %done
raise:
  store i32 7, ptr %y, align 4
  br label %done
done:
  ret void
}

; A load that was only speculated may have raced with the field's real owner.
; CHECK-LABEL: @speculated(
; CHECK-NOT:   store <
; CHECK:       store i32 7, ptr %y
define ptx_kernel void @speculated(ptr %in, ptr %out) {
  %v = load i32, ptr %in
  %y = getelementptr i8, ptr %out, i64 4
  %old = load i32, ptr %y, align 4
  store i32 %v, ptr %out, align 8
  %large = icmp ugt i32 %v, %old
  br i1 %large, label %raise, label %done
raise:
  store i32 7, ptr %y, align 4
  br label %done
done:
  ret void
}

; After a barrier, the field may be another thread's.
; CHECK-LABEL: @handed_over(
; CHECK-NOT:   store <
; CHECK:       store i32 7, ptr %y
define ptx_kernel void @handed_over(ptr %in, ptr %out) {
  %v = load i32, ptr %in
  %y = getelementptr i8, ptr %out, i64 4
  %old = load i32, ptr %y, align 4, !noundef !0
  call void @llvm.nvvm.bar.warp.sync(i32 1)
  store i32 %v, ptr %out, align 8
  %large = icmp ugt i32 %v, %old
  br i1 %large, label %raise, label %done
raise:
  store i32 7, ptr %y, align 4
  br label %done
done:
  ret void
}

; The first store does not wait for what may read it, or may end the thread.
; CHECK-LABEL: @read_back(
; CHECK-NOT:   store <
; CHECK:       store i32 7, ptr %y
define ptx_kernel void @read_back(ptr %in, ptr %out) {
  %v = load i32, ptr %in
  %y = getelementptr i8, ptr %out, i64 4
  %old = load i32, ptr %y, align 4, !noundef !0
  store i32 %v, ptr %out, align 8
  %seen = load volatile i32, ptr %in
  %large = icmp ugt i32 %v, %old
  br i1 %large, label %raise, label %done
raise:
  store i32 7, ptr %y, align 4
  br label %done
done:
  ret void
}

; CHECK-LABEL: @aliased(
; CHECK-NOT:   store <
; CHECK:       store i32 7, ptr %y
define ptx_kernel void @aliased(ptr %in, ptr %out) {
  %v = load i32, ptr %in
  %y = getelementptr i8, ptr %out, i64 4
  %old = load i32, ptr %y, align 4, !noundef !0
  store i32 %v, ptr %out, align 8
  %seen = load i32, ptr %in
  %large = icmp ugt i32 %v, %old
  br i1 %large, label %raise, label %done
raise:
  store i32 7, ptr %y, align 4
  br label %done
done:
  ret void
}

; CHECK-LABEL: @checked(
; CHECK-NOT:   store <
; CHECK:       store i32 7, ptr %y
define ptx_kernel void @checked(ptr %in, ptr %out) {
  %v = load i32, ptr %in
  %y = getelementptr i8, ptr %out, i64 4
  %old = load i32, ptr %y, align 4, !noundef !0
  store i32 %v, ptr %out, align 8
  %fits = icmp ult i32 %v, 100
  br i1 %fits, label %passed, label %fail
fail:
  call void @llvm.trap()
  unreachable
passed:
  %large = icmp ugt i32 %v, %old
  br i1 %large, label %raise, label %done
raise:
  store i32 7, ptr %y, align 4
  br label %done
done:
  ret void
}

; Of two stores to one field, the later counts.
; CHECK-LABEL: @twice(
; CHECK-NOT:   store
; CHECK:       store <2 x i32>
; CHECK-NOT:   store
; VALUES: twice 1 -> 40000000 1
; VALUES: twice 0 -> 3f800000 0
define ptx_kernel void @twice(ptr %in, ptr %out) {
  %v = load i32, ptr %in
  store float 1.0, ptr %out, align 8
  %y = getelementptr i8, ptr %out, i64 4
  store i32 %v, ptr %y, align 4
  %again = icmp ne i32 %v, 0
  br i1 %again, label %bounce, label %done
bounce:
  store float 2.0, ptr %out, align 8
  br label %done
done:
  ret void
}

!0 = !{}

; A field keeps what this thread has stored. Where the fourth of a chunk is not
; known, half of the chunk is merged. The `if` may share its end with others.
; CHECK-LABEL: @in_part(
; CHECK:       {{^}}work:
; CHECK-NOT:   store i32
; CHECK:       store <2 x i32> {{.*}}, align 8
; VALUES: in_part 0 -> 0 5
; VALUES: in_part 3 -> 3 5
; VALUES: in_part 9 -> 8 5
define ptx_kernel void @in_part(ptr %in, ptr %out) {
entry:
  %y = getelementptr i8, ptr %out, i64 4
  store i32 5, ptr %y, align 4
  %v = load i32, ptr %in
  %idle = icmp eq i32 %v, 0
  br i1 %idle, label %done, label %work
work:
  store i32 %v, ptr %out, align 16
  %large = icmp ugt i32 %v, 8
  br i1 %large, label %limit, label %done
limit:
  store i32 8, ptr %out, align 16
  br label %done
done:
  ret void
}

; That the last pair is aligned says nothing of those before it.
; CHECK-LABEL: @aligned_at_last(
; CHECK-NOT:   store <
; CHECK:       ret void
define ptx_kernel void @aligned_at_last(ptr %start, ptr %end, i1 %raises) {
entry:
  br label %loop
loop:
  %pair = phi ptr [%start, %entry], [%next, %again]
  %last = icmp eq ptr %pair, %end
  br i1 %last, label %done, label %fill
fill:
  %y = getelementptr i8, ptr %pair, i64 4
  store i32 1, ptr %pair, align 4
  store i32 2, ptr %y, align 4
  br i1 %raises, label %raise, label %again
raise:
  store i32 3, ptr %y, align 4
  br label %again
again:
  %next = getelementptr i8, ptr %pair, i64 12
  br label %loop
done:
  store i32 0, ptr %pair, align 8
  ret void
}
