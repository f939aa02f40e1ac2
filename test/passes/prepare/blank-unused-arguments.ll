; RUN: ptxopt blank-unused-arguments %s | FileCheck %s --implicit-check-not=@place
; RUN: %ptxld %s -O3 -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

@place = private constant i32 1
@read = private constant i32 2

; A global that is only handed on to a parameter with no use goes, and with it
; the promise that the argument is defined.
; CHECK-LABEL: define internal void @inner(ptr %out, ptr %unused, ptr noundef %used)
define internal void @inner(ptr %out, ptr noundef %unused, ptr noundef %used) noinline {
  %word = load i32, ptr %used
  store i32 %word, ptr %out
  ret void
}

; CHECK: call void @inner(ptr %out, ptr poison, ptr %used)
define internal void @outer(ptr %out, ptr noundef %unused, ptr %used) noinline {
  call void @inner(ptr %out, ptr noundef %unused, ptr %used)
  ret void
}

define internal void @copies(ptr byval(i32) %unused) noinline {
  ret void
}

define weak void @replaceable(ptr %unused) {
  ret void
}

; What is read, copied or passed to code that may be replaced stays.
; CHECK:      call void @outer(ptr %out, ptr poison, ptr @read)
; CHECK-NEXT: call void @copies(ptr byval(i32) @read)
; CHECK-NEXT: call void @replaceable(ptr @read)
; VALUES: blanked 0 -> 2
define ptx_kernel void @blanked(ptr %in, ptr %out) {
  call void @outer(ptr %out, ptr noundef @place, ptr @read)
  call void @copies(ptr byval(i32) @read)
  call void @replaceable(ptr @read)
  ret void
}
