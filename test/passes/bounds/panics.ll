; RUN: ptxopt collapse-traps %s | FileCheck --check-prefix=TRAP %s
; RUN: ptxopt mark-cold -O3 %s | FileCheck --check-prefix=COLD %s
; RUN: ptxopt sink-below-checks %s | FileCheck --check-prefix=GATHER %s
; RUN: %ptxld -O3 %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

@message = internal global i64 0

; COLD: Function Attrs: minsize
; COLD-NEXT: @handler(
define internal void @handler(ptr %info) {
  call void @llvm.trap()
  unreachable
}

define internal void @builds_message(i64 %index) {
  %info = alloca i64
  store i64 %index, ptr %info
  call void @handler(ptr %info)
  unreachable
}

define internal void @reports(i64 %index) {
  store volatile i64 %index, ptr @message
  call void @llvm.trap()
  unreachable
}

define internal void @may_spin(i64 %index) {
entry:
  br label %loop
loop:
  %zero = icmp eq i64 %index, 0
  br i1 %zero, label %loop, label %end
end:
  call void @llvm.trap()
  unreachable
}

; What the kernel calls on its way to a return is hot.
; COLD:     @may_spin(
; COLD-NOT: minsize
; COLD:     @work(
define internal i32 @work(i32 %x) {
  ret i32 %x
}

; Only a chain that can do nothing but trap becomes the trap.
; TRAP-LABEL: @panics(
; TRAP:       silent:
; TRAP-NEXT:    call void @llvm.trap()
; TRAP:       loud:
; TRAP-NEXT:    call void @reports(
; TRAP:       endless:
; TRAP-NEXT:    call void @may_spin(
define ptx_kernel void @panics(i64 %i) {
  switch i64 %i, label %fine [i64 1, label %silent  i64 2, label %loud  i64 0, label %endless]
silent:
  call void @builds_message(i64 %i)
  unreachable
loud:
  call void @reports(i64 %i)
  unreachable
endless:
  call void @may_spin(i64 %i)
  unreachable
fine:
  call i32 @work(i32 1)
  ret void
}

; A load and its use sink below the next check, but a store does not, nor a load
; that comes before a store.
; GATHER-LABEL: @checks(
; GATHER:       %early = load i32, ptr %y
; GATHER-NEXT:  store i32 0, ptr %x
; GATHER-NEXT:  %second = icmp
; GATHER-NEXT:  br i1 %second, label %body, label %fail2
; GATHER:       body:
; GATHER-NEXT:  %a = load
; GATHER-NEXT:  %b = mul
define ptx_kernel void @checks(ptr %x, ptr %y, i64 %i, i64 %j) {
  %first = icmp ult i64 %i, 8
  br i1 %first, label %between, label %fail1
between:
  %early = load i32, ptr %y
  store i32 0, ptr %x
  %a = load i32, ptr %y
  %b = mul i32 %a, %early
  %second = icmp ult i64 %j, 8
  br i1 %second, label %body, label %fail2
body:
  store i32 %b, ptr %y
  ret void
fail1:
  call void @llvm.trap()
  unreachable
fail2:
  call void @llvm.trap()
  unreachable
}

define internal void @spins(ptr nonnull noundef %info) noreturn {
entry:
  br label %forever
forever:
  br label %forever
}

define internal void @prints(ptr %info) noreturn {
entry:
  store volatile ptr %info, ptr @message
  br label %forever
forever:
  br label %forever
}

define internal void @for_spinner(i64 %index) {
  %info = alloca i64
  store i64 %index, ptr %info
  call void @spins(ptr %info)
  unreachable
}

define internal void @for_printer(i64 %index) {
  %info = alloca i64
  store i64 %index, ptr %info
  call void @prints(ptr %info)
  unreachable
}

; Any handler that ignores its message is called directly; one that uses it is not.
; TRAP:       @spins(ptr nonnull %info)
; TRAP-LABEL: @halts(
; TRAP:       silent:
; TRAP-NEXT:    call void @spins(ptr null)
; TRAP:       loud:
; TRAP-NEXT:    call void @for_printer(
define ptx_kernel void @halts(i64 %i) {
  switch i64 %i, label %fine [i64 1, label %silent  i64 2, label %loud]
silent:
  call void @for_spinner(i64 %i)
  unreachable
loud:
  call void @for_printer(i64 %i)
  unreachable
fine:
  ret void
}
