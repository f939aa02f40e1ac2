; A variable follows those that it names, and otherwise keeps its place.
; RUN: ptxopt order-variables %s | FileCheck %s
; RUN: %ptxld %s --export-symbol=first -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

; CHECK:      @third =
; CHECK-NEXT: @second =
; CHECK-NEXT: @first =
; CHECK-NEXT: @apart =
@first = global ptr @second
@second = global ptr @third
@third = global i32 0
@apart = global i32 0
