"""Prints a kernel and a helper, each of some hundred instructions. An argument
gives the helper so many stores more.
"""

import sys

STEPS = 150
MORE = "store volatile i32 0, ptr %out\n" * int(sys.argv[1] if sys.argv[1:] else 0)


def body(entry):
    steps = "".join(
        f"%y{i} = mul i32 %x{i}, 3\n%x{i + 1} = xor i32 %y{i}, {i}\n"
        for i in range(STEPS)
    )
    return (
        f"{steps}%old = atomicrmw add ptr @count, i32 %x{STEPS} monotonic\n"
        f"%at = getelementptr i32, ptr @table, i32 {entry}\n%word = load i32, ptr %at\n"
        f"%to = getelementptr i32, ptr %out, i32 {entry}\nstore i32 %word, ptr %to\n"
    )


x = 5
for i in range(STEPS):
    x = (x * 3 ^ i) & 0xFFFFFFFF
print(f"""; VALUES: halves 5 -> {7000:x} {7001:x} {2 * x & 0xFFFFFFFF:x}
@table = internal constant [2 x i32] [i32 7000, i32 7001]
@count = internal global i32 0
define internal void @helper(ptr %out, i32 %x0, i32 %entry) noinline {{
{body("%entry")}{MORE}ret void
}}
define ptx_kernel void @halves(ptr %in, ptr %out) {{
%x0 = load i32, ptr %in
{body(0)}call void @helper(ptr %out, i32 %x0, i32 1)
%sum = load i32, ptr @count
%last = getelementptr i32, ptr %out, i32 2
store i32 %sum, ptr %last
ret void
}}""")
