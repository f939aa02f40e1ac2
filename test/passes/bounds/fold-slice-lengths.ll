; RUN: ptxopt fold-slice-lengths,instcombine %s | FileCheck %s
; RUN: %ptxld -O3 %s --export-symbol=length --export-symbol=unrelated -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

; The end of a slice less its start is its length.
; CHECK-LABEL: @length(
; CHECK:       ret i64 %n
define i64 @length(i64 %start, i64 %n, ptr %keep) {
  %first = inttoptr i64 %start to ptr
  %end = getelementptr inbounds nuw float, ptr %first, i64 %n
  store ptr %end, ptr %keep
  %address = ptrtoint ptr %end to i64
  %bytes = sub nuw i64 %address, %start
  %length = lshr exact i64 %bytes, 2
  ret i64 %length
}

; CHECK-LABEL: @unrelated(
; CHECK:       sub i64 %address, %other
define i64 @unrelated(i64 %start, i64 %n, ptr %keep, i64 %other) {
  %first = inttoptr i64 %start to ptr
  %end = getelementptr inbounds nuw float, ptr %first, i64 %n
  store ptr %end, ptr %keep
  %address = ptrtoint ptr %end to i64
  %bytes = sub i64 %address, %other
  ret i64 %bytes
}

; A cursor that steps within its array yields no null.
; CHECK-LABEL: @yields(
; CHECK-NOT:   icmp
; CHECK:       ret i1
define i1 @yields(ptr nonnull %start, i64 %step, ptr %flag) {
entry:
  br label %loop
loop:
  %cursor = phi ptr [%start, %entry], [%next, %skip]
  %more = load volatile i1, ptr %flag
  br i1 %more, label %skip, label %done
skip:
  %next = getelementptr inbounds i32, ptr %cursor, i64 %step
  %again = load volatile i1, ptr %flag
  br i1 %again, label %loop, label %done
done:
  %item = phi ptr [null, %loop], [%next, %skip]
  %ended = icmp eq ptr %item, null
  ret i1 %ended
}

; One that wraps may.
; CHECK-LABEL: @wraps(
; CHECK:       icmp eq ptr %{{.*}}, null
define i1 @wraps(ptr nonnull %start, i64 %step, ptr %flag) {
entry:
  br label %loop
loop:
  %cursor = phi ptr [%start, %entry], [%next, %skip]
  %more = load volatile i1, ptr %flag
  br i1 %more, label %skip, label %done
skip:
  %next = getelementptr i32, ptr %cursor, i64 %step
  %again = load volatile i1, ptr %flag
  br i1 %again, label %loop, label %done
done:
  %item = phi ptr [null, %loop], [%next, %skip]
  %ended = icmp eq ptr %item, null
  ret i1 %ended
}

; CHECK-LABEL: @best_item(
; CHECK:       ret i1 false
define i1 @best_item(ptr nonnull %first, i64 %index, i1 %better) {
  %item = getelementptr inbounds i32, ptr %first, i64 %index
  %best = select i1 %better, ptr %item, ptr %first
  %none = icmp eq ptr %best, null
  ret i1 %none
}

; CHECK-LABEL: @item_or_none(
; CHECK:       xor i1 %found, true
define i1 @item_or_none(ptr nonnull %item, i1 %found) {
  %best = select i1 %found, ptr %item, ptr null
  %none = icmp eq ptr %best, null
  ret i1 %none
}
