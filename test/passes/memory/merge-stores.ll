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
