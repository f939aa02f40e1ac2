; RUN: ptxopt fold-checks %s | FileCheck %s
; RUN: ptxopt narrow-indices %s | FileCheck %s --check-prefix=NARROW
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; The index was worked out before the test that bounds it.
; CHECK-LABEL: @settled(
; CHECK:       br i1 true, label %passed
; VALUES: settled 1 -> 0 0 0 9
define ptx_kernel void @settled(ptr %in, ptr %out) {
entry:
  %word = load i32, ptr %in
  %t = zext i32 %word to i64
  %even = shl nuw i64 %t, 1
  %odd = add nuw i64 %even, 1
  %works = icmp ult i64 %t, 16
  br i1 %works, label %check, label %done
check:
  %fits = icmp ult i64 %odd, 32
  br i1 %fits, label %passed, label %fail
passed:
  %at = getelementptr i32, ptr %out, i64 %odd
  store i32 9, ptr %at
  br label %done
done:
  ret void
fail:
  call void @llvm.nvvm.exit()
  unreachable
}

; Only the term that is settled goes.
; CHECK-LABEL: @in_part(
; CHECK:       br i1 %other, label %passed
; VALUES: in_part 0 -> 0 0
; VALUES: in_part 1 -> 0 0 0 9
define ptx_kernel void @in_part(ptr %in, ptr %out) {
entry:
  %word = load i32, ptr %in
  %t = zext i32 %word to i64
  %even = shl nuw i64 %t, 1
  %odd = add nuw i64 %even, 1
  %works = icmp ult i64 %t, 16
  br i1 %works, label %check, label %done
check:
  %fits = icmp ult i64 %odd, 32
  %other = icmp ne i32 %word, 0
  %both = and i1 %fits, %other
  br i1 %both, label %passed, label %fail
passed:
  %at = getelementptr i32, ptr %out, i64 %odd
  store i32 9, ptr %at
  br label %done
done:
  ret void
fail:
  call void @llvm.nvvm.exit()
  unreachable
}

; The last thread would fail this one. It can be made in 32 bits.
; CHECK-LABEL: @too_short(
; CHECK:       br i1 %fits, label %passed
; NARROW-LABEL: @too_short(
; NARROW:      icmp ult i32 %{{.*}}, 31
define ptx_kernel void @too_short(ptr %in, ptr %out) {
entry:
  %word = load i32, ptr %in
  %t = zext i32 %word to i64
  %even = shl nuw i64 %t, 1
  %odd = add nuw i64 %even, 1
  %works = icmp ult i64 %t, 16
  br i1 %works, label %check, label %done
check:
  %fits = icmp ult i64 %odd, 31
  br i1 %fits, label %passed, label %fail
passed:
  %at = getelementptr i32, ptr %out, i64 %odd
  store i32 9, ptr %at
  br label %done
done:
  ret void
fail:
  call void @llvm.nvvm.exit()
  unreachable
}
