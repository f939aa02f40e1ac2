; The switches for finding a faulty pass.

; RUN: ptxld --print=passes > %t.passes && FileCheck %s --check-prefix=NAMES --match-full-lines < %t.passes
; NAMES: collapse-traps
; NAMES: instcombine
; NAMES: version-loops

; The manual explains each.
; RUN: cat %root/docs/passes.md %root/docs/workarounds.md | grep -o '`[a-z-]*`' | tr -d '`' > %t.explained
; RUN: %fails grep -vxFf %t.explained %t.passes

; Ours and LLVM's can be turned off, in the optimizer and in a stage.
; RUN: %ptxld -O3 %s -o - | FileCheck %s --check-prefix=ALL --implicit-check-not=call
; RUN: %ptxld -O3 %s --disable-pass=inline -o - | grep call
; RUN: %ptxld -O3 %s --disable-pass=gvn,select-atomics --disable-pass=shorten-remainders --emit=llvm-ir -o - | not grep select
; RUN: ptxld -O3 %s --disable-pass=select-atomics -o - | not grep 'begin inline asm'
; ALL: selp
; ALL: red.relaxed.sys

; RUN: %fails ptxld %s --disable-pass=gvm -o /dev/null 2>&1 | FileCheck %s --check-prefix=UNKNOWN --match-full-lines
; UNKNOWN:      ptxld: error: unknown pass 'gvm'
; UNKNOWN-NEXT: >>> help: --print=passes lists them

; Bisection numbers each run of an optional pass, the backend's too. Any limit
; gives valid code, and one past the end changes nothing.
; RUN: %ptxld -O3 %s --opt-bisect-limit=2 -o %t.ptx 2>&1 | FileCheck %s --check-prefix=BISECT
; RUN: grep call %t.ptx && grep atom.relaxed.sys %t.ptx && %ptxas -arch=sm_80 %t.ptx
; BISECT:      ptxld: running 1: join-reductions on the module
; BISECT-NEXT: ptxld: running 2: collapse-traps on the module
; BISECT-NEXT: ptxld: skipping 3: blank-unused-arguments on the module
; BISECT:      ptxld: skipping {{[0-9]+}}: instcombine on k
; BISECT:      ptxld: skipping {{[0-9]+}}: the backend's {{.*}} on k
; RUN: for limit in $(seq 0 7 140); do %ptxld -O3 %s --opt-bisect-limit=$limit -o %t.ptx 2>/dev/null || exit 1; done
; RUN: %ptxld -O3 %s --opt-bisect-limit=9999 -o %t.ptx 2>&1 | not grep skipping
; RUN: %ptxld -O3 %s -o - | cmp - %t.ptx

; In a module that is split, the numbers do not depend on the threads.
; RUN: %python %S/../../linker/parts/Inputs/library.py > %t.ll
; RUN: ptxld -O3 %t.ll --opt-bisect-limit=900 --threads=1 -o - > %t.one 2>&1
; RUN: ptxld -O3 %t.ll --opt-bisect-limit=900 --threads=4 -o - 2>&1 | cmp - %t.one

; --verify-each names the pass that has left invalid IR.
; RUN: %fails ptxopt verify-broken %s --verify-each 2>&1 | FileCheck %s --check-prefix=BROKEN
; BROKEN: error: internal error: LLVM failing with: the pass broken left invalid IR: Basic Block in function 'next' does not have terminator!

define internal i32 @next(i32 %i, i32 %n) {
  %after = add i32 %i, 1
  %wrapped = urem i32 %after, %n
  ret i32 %wrapped
}

define ptx_kernel void @k(ptr %out, i32 %i, i32 %n) {
  %r = call i32 @next(i32 %i, i32 %n)
  store i32 %r, ptr %out
  atomicrmw add ptr %out, i32 1 monotonic
  ret void
}
