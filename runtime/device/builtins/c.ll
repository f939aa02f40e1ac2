; The functions of C's library, and of C++'s runtime, that need no library.
;
; A line ";--- NAME..." starts the text that defines each of those names. It is
; parsed only when a link asks for one, which then stands for $N.

;--- memcmp bcmp
define i32 @$N(ptr %a, ptr %b, i64 %n) {
entry:
  br label %test
test:
  %i = phi i64 [0, %entry], [%next, %step]
  %end = icmp eq i64 %i, %n
  br i1 %end, label %done, label %step
step:
  %pa = getelementptr i8, ptr %a, i64 %i
  %pb = getelementptr i8, ptr %b, i64 %i
  %x = load i8, ptr %pa
  %y = load i8, ptr %pb
  %wx = zext i8 %x to i32
  %wy = zext i8 %y to i32
  %difference = sub i32 %wx, %wy
  %next = add i64 %i, 1
  %same = icmp eq i8 %x, %y
  br i1 %same, label %test, label %done
done:
  %r = phi i32 [0, %test], [%difference, %step]
  ret i32 %r
}

;--- memcpy memmove
define ptr @$N(ptr %to, ptr %from, i64 %n) {
  call void @llvm.$N(ptr %to, ptr %from, i64 %n, i1 false)
  ret ptr %to
}

;--- memset
define ptr @memset(ptr %to, i32 %value, i64 %n) {
  %byte = trunc i32 %value to i8
  call void @llvm.memset(ptr %to, i8 %byte, i64 %n, i1 false)
  ret ptr %to
}

;--- strlen
define i64 @strlen(ptr %s) {
entry:
  br label %step
step:
  %i = phi i64 [0, %entry], [%next, %step]
  %p = getelementptr i8, ptr %s, i64 %i
  %c = load i8, ptr %p
  %next = add i64 %i, 1
  %end = icmp eq i8 %c, 0
  br i1 %end, label %done, label %step
done:
  ret i64 %i
}

;--- printf
declare i32 @vprintf(ptr, ptr)
define i32 @printf(ptr %format, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %arguments = load ptr, ptr %list
  %r = call i32 @vprintf(ptr %format, ptr %arguments)
  ret i32 %r
}

;--- __cxa_pure_virtual
define void @__cxa_pure_virtual() {
  call void @llvm.trap()
  unreachable
}
