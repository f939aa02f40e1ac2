; RUN: ptxopt flatten-switches %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; The letters share one branch, and anything else leaves.
; CHECK-LABEL: @letters(
; CHECK:       br i1
; CHECK:       switch i32 %x, label %done [
; CHECK-NEXT:  ]
; CHECK-COUNT-2: select i1
; VALUES: letters 41 -> 7
; VALUES: letters 43 -> 44
; VALUES: letters 54 -> 3
; VALUES: letters 55 -> 3
; VALUES: letters 42 -> 0
define ptx_kernel void @letters(ptr %in, ptr %out) {
entry:
  %x = load i32, ptr %in
  switch i32 %x, label %done [i32 65, label %known  i32 67, label %c  i32 84, label %t  i32 85, label %t]
c:
  %more = add i32 %x, 1
  br label %known
t:
  br label %known
known:
  %code = phi i32 [7, %entry], [%more, %c], [3, %t]
  store volatile i32 %code, ptr %out
  br label %done
done:
  ret void
}

; The default is among those that meet. The arms with work keep their branches.
; CHECK-LABEL: @mixed(
; CHECK:       switch i32 %x, label %two [
; CHECK-NEXT:    i32 3, label %three
; CHECK-NEXT:  ]
; CHECK:       select i1 %{{.*}}, i32 %twice, i32 %thrice
; VALUES: mixed 1 -> 2
; VALUES: mixed 2 -> 1 5
; VALUES: mixed 3 -> 0 6
; VALUES: mixed 9 -> 1b
define ptx_kernel void @mixed(ptr %in, ptr %out) {
entry:
  %x = load i32, ptr %in
  %second = getelementptr i32, ptr %out, i64 1
  switch i32 %x, label %other [i32 1, label %one  i32 2, label %two  i32 3, label %three]
one:
  %twice = shl i32 %x, 1
  br label %join
other:
  %thrice = mul i32 %x, 3
  br label %join
two:
  store volatile i32 5, ptr %second
  br label %join
three:
  store volatile i32 6, ptr %second
  ret void
join:
  %r = phi i32 [%twice, %one], [%thrice, %other], [1, %two]
  store i32 %r, ptr %out
  ret void
}

; A load or a division is not made for threads that do not ask for it. But the
; default that cannot be is no exit.
; CHECK-LABEL: @working(
; CHECK-NOT:   select
; CHECK:       ret void
; RUN: sed -n '/entry working/,/^}/p' %t.ptx | not grep exit
; VALUES: working 0 8 -> 8
; VALUES: working 1 8 -> 2
; VALUES: working 2 8 -> 4
define ptx_kernel void @working(ptr %in, ptr %out) {
entry:
  %x = load i32, ptr %in, !range !{i32 0, i32 3}
  %second = getelementptr i32, ptr %in, i64 1
  switch i32 %x, label %never [i32 0, label %reads  i32 1, label %waits  i32 2, label %divides]
never:
  unreachable
reads:
  %read = load i32, ptr %second
  br label %join
waits:
  call void @llvm.nvvm.bar.warp.sync(i32 1)
  br label %join
divides:
  %quotient = udiv i32 8, %x
  br label %join
join:
  %r = phi i32 [%read, %reads], [2, %waits], [%quotient, %divides]
  store i32 %r, ptr %out
  ret void
}

; Several codes may share an arm, up to as many as four bits hold.
; CHECK-LABEL: @codes(
; CHECK:       switch i32 %x, label %done [
; CHECK-NEXT:  ]
; CHECK:       select i1
; VALUES: codes 8 -> 1
; VALUES: codes 9 -> 12
; VALUES: codes a -> 0
define ptx_kernel void @codes(ptr %in, ptr %out) {
entry:
  %x = load i32, ptr %in
  switch i32 %x, label %done [
    i32 0, label %join  i32 2, label %join  i32 4, label %join  i32 6, label %join  i32 8, label %join
    i32 1, label %odd  i32 3, label %odd  i32 5, label %odd  i32 7, label %odd  i32 9, label %odd
  ]
odd:
  %twice = shl i32 %x, 1
  br label %join
join:
  %value = phi i32 [1, %entry], [1, %entry], [1, %entry], [1, %entry], [1, %entry], [%twice, %odd]
  store i32 %value, ptr %out
  br label %done
done:
  ret void
}
