; RUN: %ptxld %s --target-cpu=sm_90 -O3 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
;
; The bug is still there.
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=hide-nulls-again,diagnose-lowering -o - | FileCheck --check-prefix=BUG %s
; RUN: %if llvm22 %{ %fails %ptxld %s -O3 --disable-pass=hide-nulls -o %t.ptx 2>&1 | FileCheck --check-prefix=CRASH %s %}
; RUN: %if llvm23 %{ %ptxld %s -O3 --disable-pass=hide-nulls -o - | FileCheck --check-prefix=BUG %s %}
; CRASH: infer-address-spaces left invalid IR
;
; Without the pass, the link is refused.
; RUN: %fails %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=hide-nulls-again,align-records -o %t.ptx 2>&1 | FileCheck --check-prefix=REFUSED --implicit-check-not=error: %s
; REFUSED-COUNT-5: error: a choice between a fixed address and another pointer could be compiled wrongly
; REFUSED: the pass hide-nulls-again rewrites this; unless --disable-pass names it, this is a bug in ptxforge

target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [4 x i32] undef
@fixed = addrspace(4) global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@other = global i32 0
@table = global [4 x i32] [i32 5, i32 6, i32 7, i32 8]

; Stores the address if it is below 256, and otherwise 256.
define void @report(ptr %p, ptr %out) noinline {
  %address = ptrtoint ptr %p to i64
  %r = call i64 @llvm.umin(i64 %address, i64 256)
  store i64 %r, ptr %out
  ret void
}

; Null is not converted to any space with a window of its own.
; CHECK-LABEL: .entry or_shared(
; CHECK-NOT: cvta.to.{{shared|local|const}}
; CHECK: ret;
; BUG: cvta.to.shared
; VALUES: or_shared 0 -> 0
; VALUES: or_shared 1 -> 100
define ptx_kernel void @or_shared(ptr %in, ptr %out) {
  %x = load i32, ptr %in
  %c = icmp ne i32 %x, 0
  %p = select i1 %c, ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr null
  %next.at = getelementptr i32, ptr %in, i64 1
  %next = load i32, ptr %next.at
  %far = icmp ugt i32 %next, 5
  br i1 %far, label %read, label %done
read:
  %at = getelementptr i8, ptr %p, i32 %x
  %byte = load i8, ptr %at
  store i8 %byte, ptr %in
  br label %done
done:
  call void @report(ptr %p, ptr %out)
  ret void
}

; CHECK-LABEL: .entry or_local(
; CHECK-NOT: cvta.to.{{shared|local|const}}
; CHECK: ret;
; VALUES: or_local 0 -> 0
; VALUES: or_local 1 -> 100
define ptx_kernel void @or_local(ptr %in, ptr %out) {
  %slot = alloca i32
  %x = load i32, ptr %in
  %c = icmp ne i32 %x, 0
  %p = select i1 %c, ptr %slot, ptr null
  %next.at = getelementptr i32, ptr %in, i64 1
  %next = load i32, ptr %next.at
  %far = icmp ugt i32 %next, 5
  br i1 %far, label %read, label %done
read:
  %at = getelementptr i8, ptr %p, i32 %x
  %byte = load i8, ptr %at
  store i8 %byte, ptr %in
  br label %done
done:
  call void @report(ptr %p, ptr %out)
  ret void
}

; CHECK-LABEL: .entry or_constant(
; CHECK-NOT: cvta.to.{{shared|local|const}}
; CHECK: ret;
; VALUES: or_constant 0 -> 0
; VALUES: or_constant 1 -> 100
define ptx_kernel void @or_constant(ptr %in, ptr %out) {
  %x = load i32, ptr %in
  %c = icmp ne i32 %x, 0
  %p = select i1 %c, ptr addrspacecast (ptr addrspace(4) @fixed to ptr), ptr null
  %next.at = getelementptr i32, ptr %in, i64 1
  %next = load i32, ptr %next.at
  %far = icmp ugt i32 %next, 5
  br i1 %far, label %read, label %done
read:
  %at = getelementptr i8, ptr %p, i32 %x
  %byte = load i8, ptr %at
  store i8 %byte, ptr %in
  br label %done
done:
  call void @report(ptr %p, ptr %out)
  ret void
}

; Nor is another fixed address.
; CHECK-LABEL: .entry dangling(
; CHECK-NOT: cvta.to.{{shared|local|const}}
; CHECK: ret;
; VALUES: dangling 0 -> 4
define ptx_kernel void @dangling(ptr %in, ptr %out) {
  %x = load i32, ptr %in
  %c = icmp ne i32 %x, 0
  %p = select i1 %c, ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr inttoptr (i64 4 to ptr)
  %next.at = getelementptr i32, ptr %in, i64 1
  %next = load i32, ptr %next.at
  %far = icmp ugt i32 %next, 5
  br i1 %far, label %read, label %done
read:
  %at = getelementptr i8, ptr %p, i32 %x
  %byte = load i8, ptr %at
  store i8 %byte, ptr %in
  br label %done
done:
  call void @report(ptr %p, ptr %out)
  ret void
}

; Nor a null that enters a loop.
; CHECK-LABEL: .entry by_loop(
; CHECK-NOT: cvta.to.{{shared|local|const}}
; CHECK: ret;
; VALUES: by_loop 2 -> 0
; VALUES: by_loop 4 -> 100
define ptx_kernel void @by_loop(ptr %in, ptr %out) {
entry:
  %n = load i32, ptr %in
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %best = phi ptr [null, %entry], [%chosen, %loop]
  %at = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 %i
  %is = icmp eq i32 %i, 3
  %chosen = select i1 %is, ptr %at, ptr %best
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  call void @report(ptr %chosen, ptr %out)
  ret void
}

; A pointer that is made from a generic constant meets a global one.
; CHECK-LABEL: .entry table_or_input(
; CHECK: selp.b64
; VALUES: table_or_input 2 -> 7
; VALUES: table_or_input 9 -> 9
define ptx_kernel void @table_or_input(ptr %in, ptr %out) {
  %i = load i32, ptr %in
  %at = getelementptr i32, ptr @table, i32 %i
  %c = icmp ult i32 %i, 4
  %p = select i1 %c, ptr %at, ptr %in
  %r = load i32, ptr %p
  store i32 %r, ptr %out
  ret void
}

; So does a choice between two such.
; CHECK-LABEL: .entry either_table(
; CHECK: selp.b64
; VALUES: either_table 1 -> 5
; VALUES: either_table 9 -> 9
define ptx_kernel void @either_table(ptr %in, ptr %out) {
  %i = load i32, ptr %in
  %odd = trunc i32 %i to i1
  %first = select i1 %odd, ptr @table, ptr @other
  %c = icmp ult i32 %i, 4
  %p = select i1 %c, ptr %first, ptr %in
  %r = load i32, ptr %p
  store i32 %r, ptr %out
  store i32 %r, ptr %p
  ret void
}

; Null is the same in global memory, which is still inferred.
; CHECK-LABEL: .entry or_global(
; CHECK: ld.volatile.global
; VALUES: or_global 1 0 -> 100
define ptx_kernel void @or_global(ptr %in, ptr %out) {
  %x = load i32, ptr %in
  %c = icmp ne i32 %x, 0
  %at = getelementptr i32, ptr %in, i32 %x
  %p = select i1 %c, ptr %at, ptr null
  call void @report(ptr %p, ptr %out)
  %r = load volatile i32, ptr %p
  ret void
}
