; C's math functions that are exact, or wrappers of other math. The format is
; that of c.ll, but each name is that of a double version, and stands for its
; float version too.
;
; $T is double or float, $B an integer of that size, and $F "" or "f". $I is the
; name, or what follows it after "=".

; Multiplies in the order that CPU runtimes do, and so gives the same bits.
;--- __powidf2
define $T @$N($T %x, i32 %n) {
entry:
  %magnitude = call i32 @llvm.abs(i32 %n, i1 false)
  br label %step
step:
  %bits = phi i32 [%magnitude, %entry], [%rest, %step]
  %power = phi $T [%x, %entry], [%squared, %step]
  %sofar = phi $T [1.0, %entry], [%product, %step]
  %odd = trunc i32 %bits to i1
  %times = fmul $T %sofar, %power
  %product = select i1 %odd, $T %times, $T %sofar
  %squared = fmul $T %power, %power
  %rest = lshr i32 %bits, 1
  %end = icmp eq i32 %rest, 0
  br i1 %end, label %done, label %step
done:
  %negative = icmp slt i32 %n, 0
  br i1 %negative, label %invert, label %keep
invert:
  %inverse = fdiv $T 1.0, %product
  ret $T %inverse
keep:
  ret $T %product
}

;--- ceil fabs floor nearbyint rint round roundeven sqrt trunc
define $T @$N($T %x) {
  %r = call $T @llvm.$I($T %x)
  ret $T %r
}

;--- copysign fmax=maxnum fmaximum=maximum fmaximum_num=maximumnum fmin=minnum fminimum=minimum fminimum_num=minimumnum
define $T @$N($T %x, $T %y) {
  %r = call $T @llvm.$I($T %x, $T %y)
  ret $T %r
}

;--- llrint llround lrint lround
define i64 @$N($T %x) {
  %r = call i64 @llvm.$I($T %x)
  ret i64 %r
}

;--- ldexp scalbn
define $T @$N($T %x, i32 %n) {
  %r = call $T @llvm.ldexp($T %x, i32 %n)
  ret $T %r
}

;--- scalbln
define $T @$N($T %x, i64 %n) {
  %r = call $T @llvm.ldexp($T %x, i64 %n)
  ret $T %r
}

;--- fma
define $T @$N($T %x, $T %y, $T %z) {
  %r = call $T @llvm.fma($T %x, $T %y, $T %z)
  ret $T %r
}

;--- frexp
define $T @$N($T %x, ptr %out) {
  %pair = call {$T, i32} @llvm.frexp($T %x)
  %fraction = extractvalue {$T, i32} %pair, 0
  %exponent = extractvalue {$T, i32} %pair, 1
  store i32 %exponent, ptr %out
  ret $T %fraction
}

;--- modf
define $T @$N($T %x, ptr %out) {
  %pair = call {$T, $T} @llvm.modf($T %x)
  %fraction = extractvalue {$T, $T} %pair, 0
  %whole = extractvalue {$T, $T} %pair, 1
  store $T %whole, ptr %out
  ret $T %fraction
}

; The rest are for compiler_builtins, which lacks them; libdevice's win.
;--- ilogb
define i32 @$N($T %x) {
  %pair = call {$T, i32} @llvm.frexp($T %x)
  %above = extractvalue {$T, i32} %pair, 1
  %exponent = sub i32 %above, 1
  %size = call $T @llvm.fabs($T %x)
  %infinite = fcmp oeq $T %size, 0x7FF0000000000000
  %none = fcmp ueq $T %x, 0.0
  %some = select i1 %infinite, i32 2147483647, i32 %exponent
  %r = select i1 %none, i32 -2147483648, i32 %some
  ret i32 %r
}

;--- logb
define $T @$N($T %x) {
  %pair = call {$T, i32} @llvm.frexp($T %x)
  %above = extractvalue {$T, i32} %pair, 1
  %exponent = sub i32 %above, 1
  %float = sitofp i32 %exponent to $T
  %size = call $T @llvm.fabs($T %x)
  %finite = fcmp olt $T %size, 0x7FF0000000000000
  %zero = fcmp oeq $T %x, 0.0
  %some = select i1 %finite, $T %float, $T %size
  %r = select i1 %zero, $T 0xFFF0000000000000, $T %some
  ret $T %r
}

;--- nextafter
define $T @$N($T %x, $T %y) {
  %zero = fcmp oeq $T %x, 0.0
  %signed = call $T @llvm.copysign($T 0.0, $T %y)
  %start = select i1 %zero, $T %signed, $T %x
  %bits = bitcast $T %start to $B
  %up = fcmp olt $T %x, %y
  %negative = icmp slt $B %bits, 0
  %outward = xor i1 %up, %negative
  %step = select i1 %outward, $B 1, $B -1
  %next = add $B %bits, %step
  %moved = bitcast $B %next to $T
  %there = fcmp oeq $T %x, %y
  %nan = fcmp uno $T %x, %y
  %number = select i1 %there, $T %y, $T %moved
  %r = select i1 %nan, $T 0x7FF8000000000000, $T %number
  ret $T %r
}

; Long division for the last three bits of the quotient; each step is exact.
;--- remquo
define $T @$N($T %x, $T %y, ptr %out) {
entry:
  %ax = call $T @llvm.fabs($T %x)
  %ay = call $T @llvm.fabs($T %y)
  %eight = fmul $T %ay, 8.0
  %first = frem $T %ax, %eight
  br label %step
step:
  %bit = phi i32 [4, %entry], [%lower, %step]
  %before = phi $T [%first, %entry], [%rest, %step]
  %sofar = phi i32 [0, %entry], [%q, %step]
  %factor = sitofp i32 %bit to $T
  %part = fmul $T %ay, %factor
  %fits = fcmp oge $T %before, %part
  %less = fsub $T %before, %part
  %rest = select i1 %fits, $T %less, $T %before
  %digit = select i1 %fits, i32 %bit, i32 0
  %q = or i32 %sofar, %digit
  %lower = lshr i32 %bit, 1
  %end = icmp eq i32 %lower, 0
  br i1 %end, label %round, label %step
round:
  %twice = fadd $T %rest, %rest
  %past = fcmp ogt $T %twice, %ay
  %reached = fcmp oge $T %twice, %ay
  %up = select i1 %fits, i1 %reached, i1 %past
  %over = fsub $T %rest, %ay
  %size = select i1 %up, $T %over, $T %rest
  %carry = zext i1 %up to i32
  %count = add i32 %q, %carry
  %sx = call $T @llvm.copysign($T 1.0, $T %x)
  %sy = call $T @llvm.copysign($T 1.0, $T %y)
  %alike = fcmp oeq $T %sx, %sy
  %negated = sub i32 0, %count
  %quotient = select i1 %alike, i32 %count, i32 %negated
  store i32 %quotient, ptr %out
  %r = fmul $T %size, %sx
  ret $T %r
}

;--- remainder
declare $T @remquo$F($T, $T, ptr)
define $T @$N($T %x, $T %y) {
  %quotient = alloca i32
  %r = call $T @remquo$F($T %x, $T %y, ptr %quotient)
  ret $T %r
}

;--- atanh
declare $T @log1p$F($T)
define $T @$N($T %x) {
  %size = call $T @llvm.fabs($T %x)
  %twice = fadd $T %size, %size
  %gap = fsub $T 1.0, %size
  %ratio = fdiv $T %twice, %gap
  %log = call $T @log1p$F($T %ratio)
  %half = fmul $T %log, 0.5
  %r = call $T @llvm.copysign($T %half, $T %x)
  ret $T %r
}

;--- lgamma
declare $T @lgamma$F_r($T, ptr)
define $T @$N($T %x) {
  %sign = alloca i32
  %r = call $T @lgamma$F_r($T %x, ptr %sign)
  ret $T %r
}

;--- exp10
declare $T @pow$F($T, $T)
define $T @$N($T %x) {
  %r = call $T @pow$F($T 10.0, $T %x)
  ret $T %r
}

;--- sincos
declare $T @sin$F($T)
declare $T @cos$F($T)
define void @$N($T %x, ptr %sine, ptr %cosine) {
  %s = call $T @sin$F($T %x)
  %c = call $T @cos$F($T %x)
  store $T %s, ptr %sine
  store $T %c, ptr %cosine
  ret void
}
