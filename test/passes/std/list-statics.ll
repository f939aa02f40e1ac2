; A module of tests lists what it can write in global memory, and no other does.
; RUN: ptxopt list-statics %s | FileCheck %s
; RUN: sed /^@__ptxforge_tests/d %s | ptxopt list-statics - | not grep __ptxforge

; CHECK:      @__ptxforge_statics = constant [2 x { ptr, i64 }]
; CHECK-SAME: { ptr @lock, i64 4 }
; CHECK-SAME: { ptr addrspacecast (ptr addrspace(1) @table to ptr), i64 24 }
@__ptxforge_tests = constant i32 1
@lock = internal global i32 0
@empty = internal global {} zeroinitializer
@shared = internal addrspace(3) global i32 undef
@table = internal addrspace(1) global [3 x i64] [i64 1, i64 2, i64 3]
