; Checks that each tell of their own failure get one test. Where a check must
; fail if that does, the checked way does not lead back.

; RUN: ptxopt merge-checks %s | FileCheck %s --check-prefix=MERGED
; RUN: ptxopt 'function(merge-checks),settle-failures' %s | FileCheck %s
; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

@told = global i64 0

define internal void @fail(i64 %index) noreturn noinline {
  store volatile i64 %index, ptr @told
  call void @llvm.trap()
  unreachable
}

; MERGED-LABEL: @adjacent(
; MERGED:       br i1 %second, label %{{.*}}, label %fail2, !ptxforge.must_fail
; CHECK-LABEL:  @adjacent(
; CHECK:        br i1 %{{.*}}, label %unchecked, label %checked
; CHECK:        br i1 %first, label %between, label %fail1
; CHECK:        between:
; CHECK-NEXT:   br label %fail2
define ptx_kernel void @adjacent(i64 %i, i64 %j, i64 %n) {
  %first = icmp ult i64 %i, %n
  br i1 %first, label %between, label %fail1
between:
  %second = icmp ult i64 %j, %n
  br i1 %second, label %done, label %fail2
done:
  ret void
fail1:
  call void @fail(i64 %i)
  unreachable
fail2:
  call void @fail(i64 %j)
  unreachable
}

; The test asks for `i + 2 < n`, which is more than the checks do.
; CHECK-LABEL: @stricter(
; CHECK:       label %unchecked, label %checked
; CHECK:       br i1 %second, label %done.join, label %fail2
define ptx_kernel void @stricter(i64 %any, i64 %n) {
  %i = and i64 %any, 255
  %first = icmp ult i64 %i, %n
  br i1 %first, label %between, label %fail1
between:
  %j = add i64 %i, 2
  %second = icmp ne i64 %j, %n
  br i1 %second, label %done, label %fail2
done:
  ret void
fail1:
  call void @fail(i64 %i)
  unreachable
fail2:
  call void @fail(i64 %j)
  unreachable
}

; Nothing is gained by copying a store.
; CHECK-LABEL: @apart(
; CHECK-NOT:   unchecked
define ptx_kernel void @apart(i64 %i, i64 %j, i64 %n) {
  %first = icmp ult i64 %i, %n
  br i1 %first, label %between, label %fail1
between:
  store i64 0, ptr @told
  %second = icmp ult i64 %j, %n
  br i1 %second, label %done, label %fail2
done:
  ret void
fail1:
  call void @fail(i64 %i)
  unreachable
fail2:
  call void @fail(i64 %j)
  unreachable
}

; Steps of one cannot pass the length without meeting it.
; CHECK-LABEL: @row(
; CHECK:       last:
; CHECK-NEXT:  br label %fail
define ptx_kernel void @row(i64 %i, i64 %n) {
  %first = icmp ult i64 %i, %n
  br i1 %first, label %between, label %fail
between:
  %j = add i64 %i, 1
  %second = icmp ne i64 %j, %n
  br i1 %second, label %last, label %fail
last:
  %k = add i64 %i, 2
  %third = icmp ne i64 %k, %n
  br i1 %third, label %done, label %fail
done:
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; CHECK-LABEL: @row_with_gap(
; CHECK:       br i1 %third, label %done.join, label %fail
define ptx_kernel void @row_with_gap(i64 %i, i64 %n) {
  %first = icmp ult i64 %i, %n
  br i1 %first, label %between, label %fail
between:
  %j = add i64 %i, 1
  %second = icmp ne i64 %j, %n
  br i1 %second, label %last, label %fail
last:
  %k = add i64 %i, 3
  %third = icmp ne i64 %k, %n
  br i1 %third, label %done, label %fail
done:
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
