; Each kernel is given a number to skip, a length, and that many words.

; RUN: ptxopt split-first-steps %s | FileCheck --check-prefix=SPLIT %s
; RUN: ptxopt carry-sums %s | FileCheck --check-prefix=SUMS %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; As `skip(n).step_by(3)`. The first `next` is copied, and the work is not.
; SPLIT-LABEL: @strides(
; SPLIT:       br label %next.first
; SPLIT:       %word = load
; SPLIT-NOT:   load
; SPLIT:       next.first:
; SPLIT:       br i1 %more.first, label %work, label %done
; VALUES: strides 1 7 1 2 4 8 10 20 40 -> 16
; VALUES: strides 0 7 1 2 4 8 10 20 40 -> 61
; VALUES: strides 7 7 1 2 4 8 10 20 40 -> 0
define ptx_kernel void @strides(ptr %in, ptr %out) {
entry:
  %skipped = load i32, ptr %in
  %in.1 = getelementptr i32, ptr %in, i64 1
  %length = load i32, ptr %in.1
  %words = getelementptr i32, ptr %in, i64 2
  br label %next
next:
  %gap = phi i32 [%skipped, %entry], [2, %work]
  %place = phi i32 [0, %entry], [%after, %work]
  %sum = phi i32 [0, %entry], [%new, %work]
  %at = add i32 %place, %gap
  %more = icmp ult i32 %at, %length
  br i1 %more, label %work, label %done
work:
  %from = getelementptr i32, ptr %words, i32 %at
  %word = load i32, ptr %from
  %thrice = mul i32 %sum, 3
  %new = add i32 %thrice, %word
  %after = add i32 %at, 1
  br label %next
done:
  store i32 %sum, ptr %out
  ret void
}

; What it reads on the way is more than a `next`. And the gap is stored, so it
; must be carried.
; SPLIT-LABEL: @reads_first(
; SPLIT-NOT:   .first
; SUMS-LABEL:  @strides(
; SUMS:        [[FIRST:%.*]] = add i32 0, %skipped
; SUMS:        phi i32 [ [[FIRST]], %entry ], [ [[LATER:%.*]], %work ]
; SUMS:        [[LATER]] = add i32 %after, 2
; SUMS-LABEL:  @reads_first(
; SUMS:        %at = add i32 %place, %gap
; VALUES: reads_first 2 9 7 7 7 0 -> 2
; VALUES: reads_first 5 9 7 7 7 0 -> 5
define ptx_kernel void @reads_first(ptr %in, ptr %out) {
entry:
  %skipped = load i32, ptr %in
  br label %next
next:
  %gap = phi i32 [%skipped, %entry], [2, %work]
  %place = phi i32 [0, %entry], [%after, %work]
  %at = add i32 %place, %gap
  %from = getelementptr i32, ptr %in, i32 %at
  %word = load i32, ptr %from
  %more = icmp ne i32 %word, 0
  br i1 %more, label %work, label %done
work:
  %after = add i32 %at, 1
  br label %next
done:
  store i32 %gap, ptr %out
  ret void
}
