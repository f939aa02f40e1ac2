; RUN: ptxopt lower-conversions %s > %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: sed '/^target/d' %t.ll | lli
; RUN: %ptxld %s --export-symbol=main -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

; CHECK-LABEL: @to_float(
; CHECK-NOT: fp i128
; CHECK: uitofp i64
define float @to_float(i128 %x) {
  %r = sitofp i128 %x to float
  ret float %r
}

; CHECK-LABEL: @saturate(
; CHECK-NOT: fptosi
; CHECK: ret i128
define i128 @saturate(double %x) {
  %r = call i128 @llvm.fptosi.sat(double %x)
  ret i128 %r
}

; CHECK-LABEL: @to_bit(
; CHECK-NEXT: fcmp oge float %x, 1.0
define i1 @to_bit(float %x) {
  %r = fptoui float %x to i1
  ret i1 %r
}

; CHECK-LABEL: @from_bit(
; CHECK-NEXT: select i1 %x, bfloat {{0xRBF80|-1.000000e\+00}}, bfloat {{0xR0000|0.000000e\+00}}
define bfloat @from_bit(i1 %x) {
  %r = sitofp i1 %x to bfloat
  ret bfloat %r
}

; Up to 64 bits the GPU has an instruction.
; CHECK-LABEL: @native(
; CHECK-NEXT: sitofp i64 %x to double
define double @native(i64 %x) {
  %r = sitofp i64 %x to double
  ret double %r
}

; -(2^100 + 2^76 + 1) is just past a tie, which rounding twice would miss.
define i32 @main() {
  %past = call float @to_float(i128 -1267650675786093127411026624513)
  %a = fcmp oeq float %past, 0xC630000020000000
  %low = call i128 @saturate(double -1.0e300)
  %b = icmp eq i128 %low, -170141183460469231731687303715884105728
  %nan = call i128 @saturate(double 0x7FF8000000000000)
  %c = icmp eq i128 %nan, 0
  %whole = call i128 @saturate(double -2.5)
  %d = icmp eq i128 %whole, -2
  %ab = and i1 %a, %b
  %cd = and i1 %c, %d
  %all = and i1 %ab, %cd
  %status = select i1 %all, i32 0, i32 1
  ret i32 %status
}
