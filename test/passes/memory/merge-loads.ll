; RUN: ptxopt merge-loads %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; The second half of an aligned pair is loaded beside the first.
; CHECK-LABEL: @pair(
; CHECK:       %second = load
; CHECK:       br i1 %wanted
; VALUES: pair 1 5 -> 5
; VALUES: pair 0 5 -> 0
define ptx_kernel void @pair(ptr %in, ptr %out) {
  %first = load i32, ptr %in, align 8
  %wanted = icmp ne i32 %first, 0
  br i1 %wanted, label %more, label %done
more:
  %place = getelementptr i8, ptr %in, i64 4
  %second = load i32, ptr %place, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; Without that alignment, it may be in a page that is not there.
; CHECK-LABEL: @unaligned(
; CHECK:       more:
; CHECK:       %second = load
define ptx_kernel void @unaligned(ptr %in, ptr %out) {
  %first = load i32, ptr %in, align 4
  %wanted = icmp ne i32 %first, 0
  br i1 %wanted, label %more, label %done
more:
  %place = getelementptr i8, ptr %in, i64 4
  %second = load i32, ptr %place, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; So may the next pair.
; CHECK-LABEL: @next_pair(
; CHECK:       more:
; CHECK:       %second = load
define ptx_kernel void @next_pair(ptr %in, ptr %out) {
  %first = load i32, ptr %in, align 8
  %wanted = icmp ne i32 %first, 0
  br i1 %wanted, label %more, label %done
more:
  %place = getelementptr i8, ptr %in, i64 8
  %second = load i32, ptr %place, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; A store may change it, and after a barrier so may another thread.
; CHECK-LABEL: @written(
; CHECK:       more:
; CHECK:       %second = load
; VALUES: written 1 5 -> 9
define ptx_kernel void @written(ptr %in, ptr %out) {
  %first = load i32, ptr %in, align 8
  %wanted = icmp ne i32 %first, 0
  br i1 %wanted, label %more, label %done
more:
  %some = getelementptr i32, ptr %in, i32 %first
  store i32 9, ptr %some
  %place = getelementptr i8, ptr %in, i64 4
  %second = load i32, ptr %place, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: @waited_for(
; CHECK:       more:
; CHECK:       %second = load
define ptx_kernel void @waited_for(ptr %in, ptr %out) {
  %first = load i32, ptr %in, align 8
  %wanted = icmp ne i32 %first, 0
  br i1 %wanted, label %more, label %done
more:
  call void @llvm.nvvm.bar.warp.sync(i32 1)
  %place = getelementptr i8, ptr %in, i64 4
  %second = load i32, ptr %place, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; That the pair is aligned may show only later, if it does on all ways.
; CHECK-LABEL: @aligned_later(
; CHECK:       %first = load
; CHECK:       br i1 %wanted
; VALUES: aligned_later 6 1 -> 6
define ptx_kernel void @aligned_later(ptr %in, ptr %out) {
  %place = getelementptr i8, ptr %in, i64 4
  %second = load i32, ptr %place, align 4
  %wanted = icmp ne i32 %second, 0
  br i1 %wanted, label %more, label %other
more:
  %first = load i32, ptr %in, align 8
  store i32 %first, ptr %out
  ret void
other:
  store i32 0, ptr %in, align 8
  ret void
}

; CHECK-LABEL: @aligned_on_one_way(
; CHECK:       br i1 %wanted
; CHECK:       %first = load
define ptx_kernel void @aligned_on_one_way(ptr %in, ptr %out) {
  %place = getelementptr i8, ptr %in, i64 4
  %second = load i32, ptr %place, align 4
  %wanted = icmp ne i32 %second, 0
  br i1 %wanted, label %more, label %other
more:
  %first = load i32, ptr %in, align 8
  store i32 %first, ptr %out
  ret void
other:
  store i32 0, ptr %in, align 4
  ret void
}
