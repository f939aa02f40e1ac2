; RUN: ptxopt drop-loop-scopes %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

; The first number is read again in the loop, and without the pass it is not.
; DEFINE: %{optimized} = %ptxld %s --target-cpu=sm_90 -O3 --emit=llvm-ir -o -
; RUN: %{optimized} | FileCheck --check-prefix=AGAIN %s
; RUN: %{optimized} --disable-pass=drop-loop-scopes | not FileCheck --check-prefix=AGAIN %s
; AGAIN-LABEL: @running(
; AGAIN:       %first{{.*}} = load
; AGAIN-LABEL: @once(

target triple = "nvptx64-nvidia-cuda"

; The first call writes what the later ones read. The scope around the loop stays.
; CHECK-LABEL: @running(
; CHECK:       noalias.scope.decl(metadata [[OUTER:![0-9]+]])
; CHECK-NOT:   noalias.scope.decl
; CHECK:       store i32 %more, ptr %item{{.*}} !noalias [[OUTER]]{{$}}
; VALUES: running 3 0 1 2 3 -> 18
define ptx_kernel void @running(ptr %in, ptr %out) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !{!3})
  %count = load i32, ptr %in, !alias.scope !{!3}
  %start.at = getelementptr i32, ptr %in, i64 1
  %start = load i32, ptr %start.at
  %items = getelementptr i32, ptr %in, i64 2
  %before = load i32, ptr %items
  %none = icmp eq i32 %before, 0
  br i1 %none, label %done, label %loop
loop:
  %i = phi i32 [%start, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%total, %latch]
  call void @llvm.experimental.noalias.scope.decl(metadata !{!1})
  %item = getelementptr i32, ptr %items, i32 %i
  %old = load i32, ptr %item, !noalias !{!1}
  %more = add i32 %old, 10
  store i32 %more, ptr %item, !noalias !{!1, !3}
  %later = icmp ugt i32 %old, 1
  br i1 %later, label %look, label %latch
look:
  %first = load i32, ptr %items, !alias.scope !{!1}
  %part = add i32 %first, 1
  br label %latch
latch:
  %added = phi i32 [0, %loop], [%part, %look]
  %total = add i32 %sum, %added
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  %result = phi i32 [0, %entry], [%total, %latch]
  store i32 %result, ptr %out
  ret void
}

; A scope that starts once is left alone.
; CHECK-LABEL: @once(
; CHECK:       noalias.scope.decl(metadata [[ONCE:![0-9]+]])
; CHECK:       store {{.*}} !noalias [[ONCE]]
; VALUES: once 7 -> 7
define ptx_kernel void @once(ptr %in, ptr %out) {
  call void @llvm.experimental.noalias.scope.decl(metadata !{!5})
  %value = load i32, ptr %in, !alias.scope !{!5}
  store i32 %value, ptr %out, !noalias !{!5}
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2}
!3 = distinct !{!3, !2}
!4 = distinct !{!4}
!5 = distinct !{!5, !4}
