"""Prints a module that is large enough to be split, with all that parts share.

Kernel k<N> takes (out, x), and stores a result that depends on both N and x.
"""

KERNELS, STEPS = 60, 40

print("""
%Pair = type { i32, i64 }
@counter = internal global i32 0
@seed = global i32 7
@tile = internal addrspace(3) global i32 undef
@table = internal constant [2 x ptr] [ptr @double, ptr @negate]
@chained = internal constant ptr @table

define internal i32 @double(i32 %x) { %r = shl i32 %x, 1  ret i32 %r }
define internal i32 @negate(i32 %x) { %r = sub i32 0, %x  ret i32 %r }
define internal i32 @tiny(i32 %x) { %r = xor i32 %x, 5  ret i32 %r }
define internal %Pair @outlined(%Pair %p) noinline {
  %n = load volatile i32, ptr @counter
  %r = insertvalue %Pair %p, i32 %n, 0
  store volatile i32 %n, ptr addrspace(3) @tile
  ret %Pair %r
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "library.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
""")

for k in range(KERNELS):
    scope = 100 + k
    at = f"!dbg !DILocation(line: {k + 1}, scope: !{scope})"
    steps = "\n".join(
        f"  %m{i} = mul i32 %v{i}, {2 * (k * STEPS + i) + 3}\n"
        f"  %s{i} = lshr i32 %m{i}, 7\n"
        f"  %v{i + 1} = xor i32 %m{i}, %s{i}"
        for i in range(STEPS)
    )
    print(f"""
!{scope} = distinct !DISubprogram(name: "k{k}", line: {k + 1}, type: !3, unit: !0,
  file: !DIFile(filename: "k{k}.c", directory: "/src"), spFlags: DISPFlagDefinition)
define ptx_kernel void @k{k}(ptr %out, i32 %x) !dbg !{scope} {{
  %v0 = call i32 @tiny(i32 %x), {at}
{steps}
  %functions = load volatile ptr, ptr @chained
  %which = and i32 %x, 1
  %slot = getelementptr ptr, ptr %functions, i32 %which
  %function = load ptr, ptr %slot
  %called = call i32 %function(i32 %v{STEPS}), {at}
  %wide = zext i32 %called to i64
  %in = insertvalue %Pair zeroinitializer, i64 %wide, 1
  %pair = call %Pair @outlined(%Pair %in), {at}
  %back = extractvalue %Pair %pair, 1
  %seed = load i32, ptr @seed
  %narrow = trunc i64 %back to i32
  %result = add i32 %narrow, %seed
  store i32 %result, ptr %out, {at}
  ret void
}}""")
