; RUN: ptxopt carry-best %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; A field of the best record is read once before the loop, and then carried.
; The input is a count, and records of a payload and a key.
; CHECK-LABEL: @by_reference(
; CHECK:         [[FIRST:%.*]] = load i32, ptr %{{[0-9]+}}
; CHECK:         [[KEPT:%.*]] = phi i32 [ [[FIRST]], %entry ], [ [[NEXT:%.*]], %loop ]
; CHECK-NOT:     %old =
; CHECK:         [[NEXT]] = select i1 %less, i32 %new, i32 [[KEPT]]
; VALUES: by_reference 3 a 5 b 2 c 3 -> b
; VALUES: by_reference 3 a 1 b 2 c 3 -> a
define ptx_kernel void @by_reference(ptr %in, ptr %out) {
entry:
  %count = load i32, ptr %in
  %records = getelementptr i32, ptr %in, i64 1
  br label %loop
loop:
  %i = phi i32 [1, %entry], [%next, %loop]
  %place = phi ptr [%records, %entry], [%chosen, %loop]
  %record = getelementptr [2 x i32], ptr %records, i32 %i
  %old.key = getelementptr i32, ptr %place, i64 1
  %new.key = getelementptr i32, ptr %record, i64 1
  %old = load i32, ptr %old.key
  %new = load i32, ptr %new.key
  %less = icmp ult i32 %new, %old
  %chosen = select i1 %less, ptr %record, ptr %place
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  %payload = load i32, ptr %chosen
  store i32 %payload, ptr %out
  ret void
}

; Each index that it takes has passed the same check.
; CHECK-LABEL: @by_index(
; CHECK:         %fits = icmp ult i64 %i, %length
; CHECK:         %best.fits = icmp ult i64 2, %length
; VALUES: by_index 4 9 2 3 -> 1
define ptx_kernel void @by_index(ptr %in, ptr %out) {
entry:
  %count = load i32, ptr %in
  %length = zext i32 %count to i64
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %compare]
  %place = phi i64 [2, %entry], [%chosen, %compare]
  %fits = icmp ult i64 %i, %length
  br i1 %fits, label %check, label %fail
check:
  %best.fits = icmp ult i64 %place, %length
  br i1 %best.fits, label %compare, label %fail
compare:
  %old.at = getelementptr i32, ptr %in, i64 %place
  %new.at = getelementptr i32, ptr %in, i64 %i
  %old = load i32, ptr %old.at
  %new = load i32, ptr %new.at
  %better = icmp ugt i32 %new, %old
  %chosen = select i1 %better, i64 %i, i64 %place
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %done
done:
  %result = trunc i64 %chosen to i32
  store i32 %result, ptr %out
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; Here it takes an index that has been neither checked nor read.
; CHECK-LABEL: @unchecked_offer(
; CHECK:         %old = load
; CHECK:         %best.fits = icmp ult i64 %place, %length
define ptx_kernel void @unchecked_offer(ptr %in, i64 %length, i64 %count, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %compare]
  %place = phi i64 [0, %entry], [%chosen, %compare]
  %old.at = getelementptr i32, ptr %in, i64 %place
  %old = load i32, ptr %old.at
  %best.fits = icmp ult i64 %place, %length
  br i1 %best.fits, label %compare, label %fail
compare:
  %new.at = getelementptr i32, ptr %in, i64 %i
  %new = load i32, ptr %new.at
  %better = icmp ugt i32 %new, %old
  %next = add i64 %i, 1
  %chosen = select i1 %better, i64 %next, i64 %place
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i64 %chosen, ptr %out
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

; Not if the loop may write the best.
; CHECK-LABEL: @written(
; CHECK:         %old = load
; VALUES: written 1 5 3 -> 2
define ptx_kernel void @written(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [1, %entry], [%next, %loop]
  %place = phi i32 [0, %entry], [%chosen, %loop]
  %old.at = getelementptr i32, ptr %in, i32 %place
  %new.at = getelementptr i32, ptr %in, i32 %i
  %old = load i32, ptr %old.at
  %new = load i32, ptr %new.at
  store i32 0, ptr %new.at
  %better = icmp ugt i32 %new, %old
  %chosen = select i1 %better, i32 %i, i32 %place
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  store i32 %chosen, ptr %out
  ret void
}

; Nor if two places take turns: they differ in each iteration, but the one that
; is written may be the next one's best.
; CHECK-LABEL: @swapped(
; CHECK:         %old = load
; VALUES: swapped 1 2 -> 9
define ptx_kernel void @swapped(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %best = phi ptr [%out, %entry], [%winner, %loop]
  %trial = phi ptr [%in, %entry], [%loser, %loop]
  %old.at = getelementptr i32, ptr %best, i64 1
  %new.at = getelementptr i32, ptr %trial, i64 1
  %old = load i32, ptr %old.at
  %new = load i32, ptr %new.at
  %more = add i32 %new, 7
  store i32 %more, ptr %new.at
  %better = icmp ugt i32 %new, %old
  %winner = select i1 %better, ptr %trial, ptr %best
  %loser = select i1 %better, ptr %best, ptr %trial
  %next = add i32 %i, 1
  %last = load i32, ptr %in
  %again = icmp ule i32 %next, %last
  br i1 %again, label %loop, label %done
done:
  store i32 %old, ptr %out
  ret void
}
