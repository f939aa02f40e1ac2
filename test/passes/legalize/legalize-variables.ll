; RUN: ptxopt legalize-variables %s | FileCheck %s
; RUN: %ptxld %s --export-symbol=all -o %t.ptx && %ptxas -arch=sm_80 %t.ptx

; Odd types become the same bytes, with the same alignment.
; CHECK: @colour = global [4 x i8] c"p\11\01\00", align 4
; CHECK: @mask = global [1 x i8] c"\0D", align 1
; CHECK: @nothing = global [1 x i8] zeroinitializer, align 8
; CHECK: @mixed = global <{ [8 x i8], ptr }> <{ [8 x i8] c"\02\00\00\00\00\00\00\00", ptr @colour }>
; CHECK: @wide = global [16 x i8] c"\01\00\00\00\00\00\00\00\02\00
; CHECK: @one = global [2 x i8] c"\00<", align 2
@colour = global i24 70000
@mask = global <4 x i1> <i1 1, i1 0, i1 1, i1 1>
@nothing = global [0 x i64] zeroinitializer
@mixed = global { i2, ptr } { i2 2, ptr @colour }
@wide = global i128 u0x20000000000000001
@one = global half 1.0

; Arithmetic on an address becomes an offset, or a number.
; CHECK: @sum = global ptr getelementptr (i8, ptr @colour, i64 3)
; CHECK: @number = global [8 x i8] c"\04\00\00\00\00\00\00\00"
@sum = global [1 x i64] [i64 add (i64 ptrtoint (ptr @colour to i64), i64 3)]
@number = global ptr getelementptr (i8, ptr null, i64 4)

; The rest is left alone.
; CHECK: @plain = global { i16, double } { i16 1, double 2.0
; CHECK: @all = global [7 x ptr]
@plain = global { i16, double } { i16 1, double 2.0 }
@all = global [7 x ptr] [ptr @colour, ptr @mask, ptr @nothing, ptr @mixed, ptr @sum, ptr @number, ptr @plain]
