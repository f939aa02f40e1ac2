; A test that runs before the program's own must not branch on poison that the
; program never looks at.

; RUN: ptxopt version-loops %s | FileCheck --check-prefix=HOISTED %s
; RUN: ptxopt merge-checks %s | FileCheck --check-prefix=MERGED %s
; RUN: %ptxld -O3 --allow-undefined %s -o %t.ptx && %ptxas -c -arch=sm_80 %t.ptx

declare void @may_stop()

; The first check may fail before the count is ever compared.
; HOISTED-LABEL: @count(
; HOISTED:       [[LAST:%.*]] = freeze i64
; HOISTED:       icmp ult i64 [[LAST]], %length
define ptx_kernel void @count(ptr %x, i64 noundef %length, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %body]
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %body, label %fail
body:
  %at = getelementptr i32, ptr %x, i64 %i
  store i32 1, ptr %at
  %next = add i64 %i, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; The call may end the thread before the check of %j.
; MERGED-LABEL: @stops(
; MERGED:       [[ALL:%.*]] = freeze i1
; MERGED-NEXT:  br i1 [[ALL]], label %unchecked, label %checked
define ptx_kernel void @stops(i64 %length, i64 %i, i64 %j) {
entry:
  %ok = icmp ult i64 %i, %length
  br i1 %ok, label %later, label %fail
later:
  call void @may_stop()
  %j1 = add i64 %j, 1
  %j2 = add i64 %j, 2
  %ok0 = icmp ult i64 %j, %length
  %ok1 = icmp ult i64 %j1, %length
  %ok2 = icmp ult i64 %j2, %length
  %both = and i1 %ok0, %ok1
  %all = and i1 %both, %ok2
  br i1 %all, label %done, label %fail
done:
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
