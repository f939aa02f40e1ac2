; The distance of two bytes or halves is one instruction.
; RUN: ptxopt select-distances %s | FileCheck %s
; RUN: %ptxld %s --target-cpu=sm_90 -O3 --disable-pass=align-records -o %t.ptx
; RUN: %ptxas -arch=sm_90 %t.ptx
; RUN: grep sad.s32 %t.ptx | count 4

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @bytes(
; CHECK: call i32 @llvm.nvvm.sad.i(
; VALUES: bytes 3 ff -> fc
; VALUES: bytes ff 0 -> ff
define ptx_kernel void @bytes(ptr %in, ptr %out) {
  %a = load i8, ptr %in
  %second = getelementptr i32, ptr %in, i64 1
  %b = load i8, ptr %second
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %gap = sub i32 %x, %y
  %distance = call i32 @llvm.abs.i32(i32 %gap, i1 false)
  store i32 %distance, ptr %out
  ret void
}

; CHECK-LABEL: @signed_halves(
; CHECK: call i32 @llvm.nvvm.sad.i(
; VALUES: signed_halves 8000 7fff -> ffff
; VALUES: signed_halves 1 ffff -> 2
define ptx_kernel void @signed_halves(ptr %in, ptr %out) {
  %a = load i16, ptr %in
  %second = getelementptr i32, ptr %in, i64 1
  %b = load i16, ptr %second
  %x = sext i16 %a to i32
  %y = sext i16 %b to i32
  %gap = sub i32 %x, %y
  %distance = call i32 @llvm.abs.i32(i32 %gap, i1 false)
  store i32 %distance, ptr %out
  ret void
}

; CHECK-LABEL: @chosen(
; CHECK: call i32 @llvm.nvvm.sad.i(
; VALUES: chosen 0 ffff -> ffff
; VALUES: chosen 8001 1 -> 8000
define ptx_kernel void @chosen(ptr %in, ptr %out) {
  %a = load i16, ptr %in
  %second = getelementptr i32, ptr %in, i64 1
  %b = load i16, ptr %second
  %test = icmp ult i16 %a, %b
  %up = sub i16 %b, %a
  %down = sub i16 %a, %b
  %distance = select i1 %test, i16 %up, i16 %down
  %wide = zext i16 %distance to i32
  store i32 %wide, ptr %out
  ret void
}

; CHECK-LABEL: @chosen_signed(
; CHECK: call i32 @llvm.nvvm.sad.i(
; VALUES: chosen_signed 80 7f -> ff
; VALUES: chosen_signed 1 ff -> 2
define ptx_kernel void @chosen_signed(ptr %in, ptr %out) {
  %a = load i8, ptr %in
  %second = getelementptr i32, ptr %in, i64 1
  %b = load i8, ptr %second
  %test = icmp slt i8 %a, %b
  %up = sub i8 %b, %a
  %down = sub i8 %a, %b
  %distance = select i1 %test, i8 %up, i8 %down
  %wide = zext i8 %distance to i32
  store i32 %wide, ptr %out
  ret void
}

; This is the distance with its sign turned.
; CHECK-LABEL: @negated(
; CHECK-NOT: sad
; CHECK: ret void
; VALUES: negated 1 3 -> fffe
define ptx_kernel void @negated(ptr %in, ptr %out) {
  %a = load i16, ptr %in
  %second = getelementptr i32, ptr %in, i64 1
  %b = load i16, ptr %second
  %test = icmp ugt i16 %a, %b
  %up = sub i16 %b, %a
  %down = sub i16 %a, %b
  %distance = select i1 %test, i16 %up, i16 %down
  %wide = zext i16 %distance to i32
  store i32 %wide, ptr %out
  ret void
}

; CHECK-LABEL: @mixed(
; CHECK-NOT: sad
; CHECK: ret void
; VALUES: mixed ff ff -> 100
define ptx_kernel void @mixed(ptr %in, ptr %out) {
  %a = load i8, ptr %in
  %second = getelementptr i32, ptr %in, i64 1
  %b = load i8, ptr %second
  %x = sext i8 %a to i32
  %y = zext i8 %b to i32
  %gap = sub i32 %x, %y
  %distance = call i32 @llvm.abs.i32(i32 %gap, i1 false)
  store i32 %distance, ptr %out
  ret void
}
