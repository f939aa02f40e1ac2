; A program's calls through pointers share one function for each way of passing.
; RUN: ptxopt share-indirect-calls %s | FileCheck %s
; RUN: sed s/__ptxforge_start/kernel/ %s | ptxopt share-indirect-calls - | not grep __ptxforge

; CHECK-LABEL: @__ptxforge_start(
; CHECK-NEXT:    [[A:%.*]] = call i8 @__ptxforge_relay(i8 1, ptr %f)
; CHECK-NEXT:    [[B:%.*]] = call i8 @__ptxforge_relay(i8 [[A]], ptr %g)
; CHECK-NEXT:    call i8 @__ptxforge_relay{{\.?1}}(i8 signext [[B]], ptr %g)
; CHECK-NEXT:    call void %f(ptr byval(i64) %g)
define ptx_kernel void @__ptxforge_start(ptr %f, ptr %g) {
  %a = call i8 %f(i8 noundef 1)
  %b = call i8 %g(i8 %a)
  %c = call i8 %g(i8 signext %b)
  call void %f(ptr byval(i64) %g)
  ret void
}

; CHECK-LABEL: define internal i8 @__ptxforge_relay{{\.?1}}(i8 signext %0, ptr %1)
; CHECK-NEXT:    call i8 %1(i8 signext %0)
