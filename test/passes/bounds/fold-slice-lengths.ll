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
