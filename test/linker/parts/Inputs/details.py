"""usage: details.py LINK...

Changes one detail of a kernel at a time, and requires a miss of the cache for
each. In the text, «a|b» is `a`, but once `b`.
"""

import re
import subprocess
import sys
from pathlib import Path

TEXT = """
%T = type «{ i8, i32 }|<{ i8, i32 }>»
@v = «global|externally_initialized global» i32 0, align «4|8»
@c = internal constant [2 x i16] [i16 1, i16 «2|3»]
@w = internal constant ptr getelementptr «inbounds|» (i8, ptr @c, i64 «2|0»)
declare i32 @vprintf(ptr, ptr) «nounwind|»
define internal i32 @shared(i32 «noundef|» %x) «|cold» { %r = add i32 %x, «1|2»  ret i32 %r }
define ptx_kernel void @other(ptr %p) { call i32 @shared(i32 1)  store volatile i32 1, ptr @v  ret void }
define ptx_kernel void @k(ptr «align 4|align 8» %p, i32 %x, ptr byval(«i32|i64») %b,
                          <2 x float> %f) "nvvm.maxntid"="«64|32»" {
entry:
  %slot = alloca «i32|i64», align «4|16»
  %a = «add|sub» «nsw|nuw» i32 «%x, 1|1, %x»
  %l = load «|volatile» i32, ptr «%p|%b», align «4|2», «!range|!annotated» !«0|1»
  %g = getelementptr «inbounds|nuw» «%T|i64», ptr %p, i32 %l
  %z = zext «nneg|» i32 %a to i64
  %r = atomicrmw «add|max» ptr %g, i64 %z syncscope("«block|device»") «acquire|release»
  %pair = cmpxchg «weak|» ptr %g, i64 %r, i64 1 acq_rel «acquire|monotonic»
  %e = extractvalue { i32, i32 } { i32 1, i32 2 }, «0|1»
  %i = insertvalue [2 x i32] «undef|poison», i32 %x, «0|1»
  fence «seq_cst|acquire»
  %s = shufflevector <2 x float> %f, <2 x float> %f, <2 x i32> <i32 0, i32 «1|2»>
  %m = fmul «nnan|contract» <2 x float> %s, <float «1.5|2.5», float 1.0>
  %n = fadd float «0.0|-0.0», 1.0
  store <2 x float> %m, ptr @v, !nontemporal !2
  call void asm «sideeffect|» "«// a|// b»", "«r|r,~{memory}»"(i32 %a)
  %t = «tail|» call i32 @shared(i32 «signext|zeroext» %a)
  call i32 @vprintf(ptr @w, ptr %slot) «|convergent»
  call void @llvm.assume(i1 true) ["«align|dereferenceable»"(ptr %p, i64 4)]
  %c = icmp «samesign|» «ult|slt» i32 %t, %e
  br i1 %c, «label %one, label %two|label %two, label %one»
one:
  switch i32 %x, label %two [i32 «1|2», label %one], !llvm.loop !3
two:
  %phi = phi i32 «[1, %entry], [2, %one]|[1, %one], [2, %entry]»
  store i32 %phi, ptr %p
  ret void
}
!0 = !{i32 0, i32 «5|6»}
!1 = !{i32 0, i32 9}
!2 = !{i32 1}
!3 = distinct !{!3, !{!"llvm.loop.unroll.«disable|enable»"}}
"""
CHOICE = re.compile("«(.*?)\\|(.*?)»")
# The optimizer has no work with it, but it makes the module large.
FILLER = (
    "define ptx_kernel void @filler() {\n" + "add i32 1, 1\n" * 3000 + "ret void\n}"
)


def misses(changed):
    text = CHOICE.sub(lambda match: match[1 + (match.start() == changed)], TEXT)
    Path("details.ll").write_text(text + FILLER)
    done = subprocess.run([*sys.argv[1:], "details.ll"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    hits, parts = re.search(r"optimizing: (\d+) of (\d+)", done.stderr).groups()
    return int(parts) - int(hits)


assert misses(None) and not misses(None)
unseen = [match[0] for match in CHOICE.finditer(TEXT) if not misses(match.start())]
assert not unseen, unseen
