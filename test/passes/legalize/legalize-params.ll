; RUN: ptxopt legalize-params %s | FileCheck %s
; RUN: %ptxld %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

; Empty parameters and results go, from direct and indirect calls alike.
; CHECK: define void @empty(i32 signext %{{.+}})
define {} @empty([0 x i8] %none, i32 signext %x, ptr byval({}) %nothing) {
  ret {} zeroinitializer
}

; Packed vectors and odd integers travel as whole ones.
; CHECK: define { i8, i32 } @odd(i8 %{{.+}}, i32 %{{.+}})
define { <8 x i1>, i32 } @odd(<8 x i1> %mask, i24 %small) {
  %r = insertvalue { <8 x i1>, i32 } zeroinitializer, <8 x i1> %mask, 0
  ret { <8 x i1>, i32 } %r
}

; A kernel's parameters keep their sizes in memory, and so their offsets.
; CHECK: @k(ptr %{{.+}}, i1 %{{.+}}, i32 %{{.+}}, i128 %{{.+}})
; CHECK: call void @empty(i32 signext 1)
; CHECK: call void %{{.+}}(i32 2)
; CHECK: call { i8, i32 } @odd(i8
define ptx_kernel void @k(ptr %f, i1 %flag, {} %none, i24 %small, i96 %large) {
  call {} @empty([0 x i8] undef, i32 signext 1, ptr byval({}) %f)
  call {} %f({} %none, i32 2)
  call { <8 x i1>, i32 } @odd(<8 x i1> splat (i1 true), i24 %small)
  ret void
}
