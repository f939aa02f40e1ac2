; RUN: ptxopt guard-costly %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx

target triple = "nvptx64-nvidia-cuda"

; The root of a negative number is not taken.
; CHECK-LABEL: @root(
; CHECK:       br i1
; CHECK:       call float @llvm.sqrt.f32
; CHECK:       phi float
; VALUES: root 40800000 -> 40400000
; VALUES: root bf800000 -> bf800000
; The backend leaves it so.
; RUN: FileCheck --check-prefix=PTX %s < %t.ptx
; PTX-LABEL: .entry root(
; PTX:       bra
; PTX:       sqrt.rn.f32
; PTX:       st.global
define ptx_kernel void @root(ptr %in, ptr %out) {
  %d = load float, ptr %in
  %root = call float @llvm.sqrt.f32(float %d)
  %t = fadd float %root, 1.0
  %missed = fcmp olt float %d, 0.0
  %r = select i1 %missed, float %d, float %t
  store float %r, ptr %out
  ret void
}

; A quotient that also decides whether it is chosen waits for the other test.
; CHECK-LABEL: @nearer(
; CHECK:       [[HIT:%.*]] = freeze i1 %hit
; CHECK-NEXT:  br i1 [[HIT]]
; CHECK:       fdiv
; VALUES: nearer 40000000 -> 3f000000
; VALUES: nearer 3e800000 -> 40000000
; VALUES: nearer 0 -> 40000000
define ptx_kernel void @nearer(ptr %in, ptr %out) {
  %d = load float, ptr %in
  %hit = fcmp one float %d, 0.0
  %t = fdiv float 1.0, %d
  %near = fcmp olt float %t, 2.0
  %better = select i1 %hit, i1 %near, i1 false
  %r = select i1 %better, float %t, float 2.0
  store float %r, ptr %out
  ret void
}

; One that counts either way stays, and so does one that is approximate.
; CHECK-LABEL: @always(
; CHECK-NOT:   br
; CHECK:       ret void
define ptx_kernel void @always(float %d, ptr %out) {
  %root = call float @llvm.sqrt.f32(float %d)
  %other = fadd float %root, 1.0
  %missed = fcmp olt float %d, 0.0
  %r = select i1 %missed, float %other, float %root
  store volatile float %r, ptr %out
  %rough = call afn float @llvm.sqrt.f32(float %d)
  %s = select i1 %missed, float %d, float %rough
  store volatile float %s, ptr %out
  ret void
}

; The quotient of one of a few invariants is worked out for each, before the
; loop. That of anything else stays in it.
; CHECK-LABEL: @chosen(
; CHECK:       [[A:%.*]] = fdiv float 1.000000e+00, %a
; CHECK-NEXT:  [[B:%.*]] = fdiv float 1.000000e+00, %b
; CHECK:       loop:
; CHECK:       %side = select i1 %low, float [[A]], float [[B]]
; CHECK-NOT:   fdiv
; CHECK:       %share = fdiv float %a, %varying
; VALUES: chosen 40000000 3f000000 -> 40400000 3f2aaaab
define ptx_kernel void @chosen(ptr %in, ptr %out) {
entry:
  %in.1 = getelementptr float, ptr %in, i64 1
  %out.1 = getelementptr float, ptr %out, i64 1
  %a = load float, ptr %in
  %b = load float, ptr %in.1
  br label %loop
loop:
  %sum = phi float [0.0, %entry], [%next, %loop]
  %low = fcmp olt float %sum, 1.0
  %side = select ninf i1 %low, float %a, float %b
  %step = fdiv float 1.0, %side
  %next = fadd float %sum, %step
  %varying = select i1 %low, float %a, float %next
  %share = fdiv float %a, %varying
  store float %share, ptr %out.1
  br i1 %low, label %loop, label %done
done:
  store float %next, ptr %out
  ret void
}
