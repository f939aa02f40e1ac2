; RUN: ptxopt pass-by-address -O3 %s | FileCheck %s
; RUN: for level in O0 O3; do %ptxld %s --target-cpu=sm_90 -$level -o %t.ptx && %ptxas -arch=sm_90 %t.ptx || exit; done
; RUN: sed -n '/.entry indexed/,/^}/p' %t.ptx | FileCheck %s --check-prefix=PTX --implicit-check-not=local

target triple = "nvptx64-nvidia-cuda"

%Table = type [256 x i32]

; A kernel's large parameter that is only stored is copied from where it lies.
; CHECK-LABEL: define ptx_kernel void @stored(ptr %0, ptr noalias readonly byval([256 x i32]) align 4 dereferenceable(1024) %1)
; CHECK-NEXT:    call void @llvm.memcpy.p0.p0.i64(ptr align 4 %0, ptr align 4 %1, i64 1024, i1 false)
; CHECK-NEXT:    ret void
define ptx_kernel void @stored(ptr %out, %Table %table) {
  store %Table %table, ptr %out
  ret void
}

; If the copy is only read, none is made.
; PTX: .param .align 4 .b8 indexed_param_2[1024]
; PTX: ld.param.b32 %r{{[0-9]+}}, [%rd
define ptx_kernel void @indexed(ptr %out, i64 %i, %Table %table) {
  %slot = alloca %Table
  store %Table %table, ptr %slot
  %at = getelementptr inbounds i32, ptr %slot, i64 %i
  %word = load i32, ptr %at
  store i32 %word, ptr %out
  ret void
}

; One that is small, or taken apart, or stored as volatile, stays a value.
; CHECK-LABEL: define ptx_kernel void @kept(ptr %out, [255 x i32] %small, [256 x i32] %apart, [256 x i32] %shown)
define ptx_kernel void @kept(ptr %out, [255 x i32] %small, %Table %apart, %Table %shown) {
  store [255 x i32] %small, ptr %out
  %word = extractvalue %Table %apart, 7
  store i32 %word, ptr %out
  store volatile %Table %shown, ptr %out
  ret void
}

; A function's body takes addresses. Its name is left to a converter.
; CHECK-LABEL: define internal void @step.llvm.(ptr noalias align 4 dereferenceable(1024) %0, i32 %1, ptr noalias align 4 dereferenceable(1024) %2)
; CHECK-NOT:     {{load|store}} [256 x i32]
; CHECK:         ret void
; CHECK-LABEL: define internal [256 x i32] @step([256 x i32] %table, i32 %i)
; CHECK:         call void @step.llvm.(
define internal %Table @step(%Table %table, i32 %i) noinline {
  %slot = alloca %Table
  store %Table %table, ptr %slot
  %at = getelementptr i32, ptr %slot, i32 %i
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  %result = load %Table, ptr %slot
  ret %Table %result
}

; The argument is what was loaded, though that memory changes before the call.
; CHECK-LABEL: define internal void @through(
; CHECK:       call void @llvm.memcpy.p0.p0.i64(ptr align 4 [[ARG:%.*]], ptr align 4 %in,
; CHECK-NEXT:  store i32 9, ptr %in
; CHECK:       call void @step.llvm.(ptr {{.*}}[[ARG]], i32 1,
; VALUES: overwritten 1 2 3 -> 1 3 3
define ptx_kernel void @overwritten(ptr %in, ptr %out) {
  %table = alloca %Table
  call void @llvm.memcpy.p0.p0.i64(ptr %table, ptr %in, i64 12, i1 false)
  call void @through(ptr %table)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %table, i64 12, i1 false)
  ret void
}
define internal void @through(ptr %in) {
  %before = load %Table, ptr %in
  store i32 9, ptr %in
  %after = call %Table @step(%Table %before, i32 1)
  store %Table %after, ptr %in
  ret void
}

; A result is the next call's argument, and the one before it is still wanted.
; VALUES: carried 3 5 -> 7 8
define ptx_kernel void @carried(ptr %in, ptr %out) {
entry:
  %count = load i32, ptr %in
  %pair = load [2 x i32], ptr %in
  %word = extractvalue [2 x i32] %pair, 1
  %first = insertvalue %Table zeroinitializer, i32 %word, 0
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %old = phi %Table [%first, %entry], [%new, %loop]
  %new = call %Table @step(%Table %old, i32 0)
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %count
  br i1 %more, label %loop, label %end
end:
  %a = extractvalue %Table %old, 0
  %b = extractvalue %Table %new, 0
  store i32 %a, ptr %out
  %next = getelementptr i32, ptr %out, i32 1
  store i32 %b, ptr %next
  ret void
}

; A callee that writes its `byval` argument gets a copy.
; CHECK-LABEL: @copied(
; CHECK:       call void @llvm.memcpy.p0.p0.i64(ptr align 4 [[COPY:%[0-9]+]], ptr align 4 %table, i64 1024,
; CHECK-NEXT:  call i32 @bump.llvm.(ptr {{.*}}[[COPY]])
; VALUES: copied 4 -> 5 4
define ptx_kernel void @copied(ptr %in, ptr %out) {
  %table = alloca %Table
  %word = load i32, ptr %in
  store i32 %word, ptr %table
  %bumped = call i32 @bump(ptr byval(%Table) %table)
  store i32 %bumped, ptr %out
  %still = load i32, ptr %table
  %next = getelementptr i32, ptr %out, i32 1
  store i32 %still, ptr %next
  ret void
}
define internal i32 @bump(ptr byval(%Table) %table) noinline {
  %old = load i32, ptr %table
  %new = add i32 %old, 1
  store volatile i32 %new, ptr %table
  ret i32 %new
}

; A call through a pointer still passes values, from a converter.
; CHECK-LABEL: @indirect(
; CHECK:       call void @[[THUNK:indirect.llvm.*]](ptr {{.*}}, i32 2, ptr %callee, ptr
; CHECK:       define internal void @[[THUNK]](
; CHECK:       call [256 x i32] %{{[0-9]+}}([256 x i32] %{{[0-9]+}}, i32 %{{[0-9]+}})
; VALUES: indirect 1 2 3 -> 1 2 4
@callee = internal global ptr @step
define ptx_kernel void @indirect(ptr %in, ptr %out) {
  %table = alloca %Table
  call void @llvm.memcpy.p0.p0.i64(ptr %table, ptr %in, i64 12, i1 false)
  %callee = load volatile ptr, ptr @callee
  %before = load %Table, ptr %table
  %after = call %Table %callee(%Table %before, i32 2)
  store %Table %after, ptr %table
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %table, i64 12, i1 false)
  ret void
}
