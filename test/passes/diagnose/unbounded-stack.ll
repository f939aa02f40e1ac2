; The driver provides a stack whose size ptxas can tell, however large. Where it
; cannot, and the default may be too small, the link says how much is needed.

; RUN: %ptxld %s -O0 --target-cpu=sm_90 -o %t.ptx 2>&1 | FileCheck %s --implicit-check-not=warning:
; RUN: %ptxld %s -O0 --target-cpu=sm_90 -Wno-stack-size -Werror -o %t.ptx

; CHECK:      warning: kernel recurses ({{.*}}) may need 1100 bytes of stack or more, and the default limit is 1024 [-Wstack-size]
; CHECK-NEXT: >>> again may call itself, so the driver cannot tell how much
; CHECK-NEXT: >>> help: raise the limit before the launch, with cuCtxSetLimit(CU_LIMIT_STACK_SIZE, ...)
define ptx_kernel void @recurses(i1 %more) {
  %slot = alloca [500 x i8]
  store volatile i8 0, ptr %slot
  call void @again(i1 %more)
  ret void
}

define ptx_kernel void @recurses_in_little(i1 %more) {
  call void @again(i1 %more)
  ret void
}

define internal void @again(i1 %more) {
  %slot = alloca [600 x i8]
  store volatile i8 0, ptr %slot
  br i1 %more, label %deeper, label %done
deeper:
  call void @again(i1 false)
  br label %done
done:
  ret void
}

define ptx_kernel void @is_large() {
  %slot = alloca [5000 x i8]
  store volatile i8 0, ptr %slot
  ret void
}

; CHECK:      warning: kernel points ({{.*}}) may need 2000 bytes
; CHECK-NEXT: >>> relay may call itself
define ptx_kernel void @points(ptr %other) {
  call void %other(ptr @relay)
  ret void
}

define internal void @relay(ptr %other) {
  %slot = alloca [2000 x i8]
  store volatile i8 0, ptr %slot
  call void %other(ptr null)
  ret void
}

; ptxas takes one function's address for a call of all whose addresses are taken.
; CHECK:      warning: kernel names_another ({{.*}}) may need 1200 bytes
; CHECK-NEXT: >>> it uses a function pointer, and one in this module leads to relay, which may call itself, so the driver cannot tell how much
define ptx_kernel void @names_another(ptr %out) {
  %slot = alloca [800 x i8]
  store volatile ptr @pointed, ptr %slot
  call void @pointed()
  ret void
}

; It does count a callee that no pointer leads to, and any of a kernel that takes
; no address.
define ptx_kernel void @calls_its_own(ptr %out) {
  %slot = alloca [1200 x i8]
  store volatile ptr @pointed, ptr %slot
  call void @direct()
  ret void
}

define ptx_kernel void @only_calls(ptr %out) {
  %slot = alloca [800 x i8]
  store volatile i8 0, ptr %slot
  call void @pointed()
  ret void
}

define internal void @pointed() {
  %slot = alloca [400 x i8]
  store volatile i8 0, ptr %slot
  ret void
}

define internal void @direct() {
  %slot = alloca [400 x i8]
  store volatile i8 0, ptr %slot
  ret void
}
