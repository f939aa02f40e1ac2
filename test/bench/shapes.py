"""Programs that grow in one direction. Each function gives the text for a size."""

import random
from collections.abc import Callable
from typing import NamedTuple

TID = "%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"
BARRIER = "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)\n"
RUST = "#![no_std]\n#![feature(abi_ptx)]\n#![allow(warnings)]\n"
RUST_KERNEL = '#[unsafe(no_mangle)] pub extern "ptx-kernel" fn k'


def kernel(body: str, name: str = "k") -> str:
    return (
        f"define ptx_kernel void @{name}(ptr %p, i32 %m) {{\n{TID}{body}ret void\n}}\n"
    )


def repeat(count: int, text: str) -> str:
    """In the text, {i} counts from 0, and {j} from 1."""
    return "".join(text.format(i=i, j=i + 1) for i in range(count))


def exits(count: int, value: str, work: str) -> str:
    step = (
        f"b{{i}}:\n%c{{i}} = icmp ugt i32 {value}, {{i}}\n"
        f"br i1 %c{{i}}, label %s{{i}}, label %end\ns{{i}}:\n"
        f"store volatile i32 %t, ptr %p\n{work}br label %b{{j}}\n"
    )
    return kernel(
        f"br label %b0\n{repeat(count, step)}b{count}:\nbr label %end\nend:\n"
    )


def barriers(count: int) -> str:
    return exits(count, "%m", BARRIER)


def divergent_barriers(count: int) -> str:
    return exits(count, "%t", BARRIER)


def copied_variables(count: int) -> str:
    """The barrier warning follows a thread's index through each."""
    step = "%x{i} = load i32, ptr %v{i}\nstore i32 %x{i}, ptr %v{j}\n"
    return kernel(
        repeat(count + 1, "%v{i} = alloca i32\n")
        + f"store i32 %t, ptr %v0\n{repeat(count, step)}{BARRIER}"
        + f"store i32 %x{count - 1}, ptr %p\n{BARRIER}"
    )


def shared_table(kernels: int) -> str:
    """The table has 100 kB for each kernel."""
    data = "\\" + random.Random(1).randbytes(kernels * 100_000).hex("\\")
    step = (
        "%at{i} = getelementptr i8, ptr @table, i32 %x{i}\n"
        "%byte{i} = load i8, ptr %at{i}\n%y{i} = zext i8 %byte{i} to i32\n"
        "%z{i} = mul i32 %x{i}, %m\n%x{j} = xor i32 %z{i}, %y{i}\n"
    )
    body = f"%x0 = add i32 %t, 1\n{repeat(80, step)}store i32 %x80, ptr %p\n"
    return (
        f'@table = internal constant [{kernels * 100_000} x i8] c"{data}"\n'
        + "".join(kernel(body, f"k{index}") for index in range(kernels))
    )


def with_table(words: int, text: str) -> str:
    return f"{RUST}#[repr(C)] #[derive(Clone, Copy)] pub struct Table([u32; {words}]);{text}"


def lent_parameter(words: int) -> str:
    return with_table(
        words,
        "#[inline(never)] fn look(table: &Table, i: usize) -> u32 { table.0[i] }"
        + RUST_KERNEL
        + "(out: &mut u32, i: usize, table: Table) { *out = look(&table, i) }",
    )


def written_parameter(words: int) -> str:
    return with_table(
        words,
        RUST_KERNEL + "(out: &mut usize, i: usize, mut table: Table)"
        " { table.0[i] += 1; *out = table.0[*out] as usize }",
    )


def c_struct(words: int) -> str:
    return with_table(
        words,
        '#[inline(never)] #[unsafe(no_mangle)] pub extern "C"'
        " fn step(mut table: Table, i: usize) -> Table { table.0[i] += 1; table }"
        + RUST_KERNEL
        + "(table: &mut Table, i: usize) { *table = step(*table, i) }",
    )


def inlined_chain(length: int) -> str:
    link = (
        "define internal i32 @f{i}(ptr %p, i32 %x) {{\n%a = mul i32 %x, %x\n"
        "%b = xor i32 %a, {i}\nstore volatile i32 %b, ptr %p\n"
        "%r = call i32 @f{j}(ptr %p, i32 %b)\n%s = add i32 %r, %x\nret i32 %s\n}}\n"
    )
    return (
        repeat(length, link)
        + f"define internal i32 @f{length}(ptr %p, i32 %x) {{ ret i32 %x }}\n"
        + kernel("%r = call i32 @f0(ptr %p, i32 %t)\nstore i32 %r, ptr %p\n")
    )


def unroll_pragma(count: int) -> str:
    return (
        'extern "C" __global__ void k(float *y, const float *x, int n) {\n'
        f"  float sum = 0;\n#pragma unroll {count}\n"
        "  for (int i = 0; i < n; ++i)\n    sum = sum * 3 + x[i];\n  *y = sum;\n}\n"
    )


def straight_line(length: int) -> str:
    step = (
        "%at{i} = getelementptr i32, ptr %p, i32 {i}\n%y{i} = load i32, ptr %at{i}\n"
        "%x{j} = mul i32 %x{i}, %y{i}\nstore i32 %x{j}, ptr %at{i}\n"
    )
    return kernel("%x0 = add i32 %t, 1\n" + repeat(length, step))


def rust_kernel(body: str) -> str:
    return f"{RUST}{RUST_KERNEL}(y: &mut [u32], x: &[u32], n: usize) {{\n{body}}}\n"


def bounds_checks(count: int) -> str:
    return rust_kernel(repeat(count, "y[n + {i}] += x[n * {j}];\n"))


def loops(count: int) -> str:
    return rust_kernel(repeat(count, "for i in 0..n {{ y[i] = y[i] * {j} + x[i]; }}\n"))


def cases(count: int) -> str:
    arms = repeat(count, "{i} => y[0] = x[1] * {j} + y[1],\n")
    return rust_kernel(f"match n {{\n{arms}_ => {{}} }}")


def atomics(count: int) -> str:
    step = "%x{j} = atomicrmw add ptr %p, i32 %x{i} acq_rel\n"
    return kernel("%x0 = add i32 %t, 1\n" + repeat(count, step))


def shared_helpers(count: int) -> str:
    """As many kernels, each with a tile of its own, reach all the helpers."""
    helper = (
        "define internal void @f{i}(ptr %p) noinline {{\ncall void @f{j}(ptr %p)\n"
        "store volatile i32 {i}, ptr %p\nret void\n}}\n"
        "@tile{i} = internal addrspace(3) global [256 x i32] undef\n"
    )
    body = "store volatile i32 %t, ptr addrspace(3) @tile{}\ncall void @f0(ptr %p)\n"
    return (
        repeat(count, helper)
        + f"define internal void @f{count}(ptr %p) {{ ret void }}\n"
        + "".join(kernel(body.format(i), f"k{i}") for i in range(count))
    )


def always_inline_chain(length: int) -> str:
    link = (
        "#[inline(always)] fn f{i}(y: &mut [u32], x: u32) -> u32"
        " {{ y[{i}] = x * x ^ {i}; f{j}(y, y[0]) + x }}\n"
    )
    return (
        rust_kernel("y[0] = f0(y, x[n]);\n")
        + repeat(length, link)
        + f"fn f{length}(y: &mut [u32], x: u32) -> u32 {{ x }}\n"
    )


def chained(count: int, step: str, before: str = "") -> str:
    """A kernel whose steps each make %x{j} of %x{i}."""
    start = f"{before}%x0 = add i32 %t, 1\n"
    return kernel(f"{start}{repeat(count, step)}store i32 %x{count}, ptr %p\n")


def diamonds(count: int) -> str:
    return chained(
        count,
        "%c{i} = icmp ult i32 %x{i}, %m\nbr i1 %c{i}, label %a{i}, label %b{i}\n"
        "a{i}:\n%y{i} = load volatile i32, ptr %p\nbr label %e{i}\n"
        "b{i}:\nstore i32 %x{i}, ptr %p\nbr label %e{i}\n"
        "e{i}:\n%x{j} = phi i32 [%y{i}, %a{i}], [{i}, %b{i}]\n",
    )


def selects(count: int) -> str:
    return chained(
        count,
        "%c{i} = icmp ult i32 %x{i}, %m\n%y{i} = mul i32 %x{i}, %t\n"
        "%x{j} = select i1 %c{i}, i32 %y{i}, i32 {i}\n",
    )


def calls(count: int, attribute: str = "") -> str:
    return (
        f"define internal i32 @f(ptr %p, i32 %x) {attribute} {{\n"
        "%c = icmp eq i32 %x, 7\nbr i1 %c, label %a, label %b\n"
        "a:\nstore i32 %x, ptr %p\nbr label %b\n"
        "b:\n%y = mul i32 %x, %x\n%z = add i32 %y, 3\nret i32 %z\n}\n"
    ) + chained(count, "%x{j} = call i32 @f(ptr %p, i32 %x{i})\n")


def kept_calls(count: int) -> str:
    return calls(count, "noinline")


def callees(count: int) -> str:
    helper = (
        "define internal i32 @f{i}(i32 %x) {{\n%y = mul i32 %x, %x\n"
        "%z = xor i32 %y, {j}\nret i32 %z\n}}\n"
    )
    return repeat(count, helper) + chained(count, "%x{j} = call i32 @f{i}(i32 %x{i})\n")


def recursion(count: int) -> str:
    helper = (
        "define internal i32 @f{i}(i32 %x) {{\n%c = icmp ult i32 %x, {j}\n"
        "br i1 %c, label %a, label %b\na:\nret i32 %x\nb:\n%y = sub i32 %x, 3\n"
        "%r = call i32 @f{j}(i32 %y)\n%z = mul i32 %r, %x\nret i32 %z\n}}\n"
    )
    return repeat(count, helper).replace(f"@f{count}(", "@f0(") + chained(
        1, "%x{j} = call i32 @f0(i32 %x{i})\n"
    )


def function_table(count: int) -> str:
    helper = (
        "define internal i32 @f{i}(i32 %x) {{\n%y = mul i32 %x, {j}\nret i32 %y\n}}\n"
    )
    step = (
        "%at{i} = getelementptr ptr, ptr @table, i32 %x{i}\n"
        "%f{i} = load ptr, ptr %at{i}\n%x{j} = call i32 %f{i}(i32 %t)\n"
    )
    entries = repeat(count, "ptr @f{i},")[:-1]
    return (
        f"@table = internal constant [{count} x ptr] [{entries}]\n"
        + repeat(count, helper)
        + chained(count, step)
    )


def variables(count: int, space: int = 1) -> str:
    pointer = f"ptr addrspace({space}) @v{{i}}"
    return repeat(
        count, f"@v{{i}} = internal addrspace({space}) global i32 undef\n"
    ) + chained(
        count,
        f"%y{{i}} = load i32, {pointer}\n%x{{j}} = mul i32 %x{{i}}, %y{{i}}\n"
        f"store i32 %x{{j}}, {pointer}\n",
    )


def shared_variables(count: int) -> str:
    return variables(count, 3)


def local_arrays(count: int) -> str:
    return chained(
        count,
        "call void @llvm.lifetime.start.p0(ptr %v{i})\n"
        "call void @llvm.memcpy.p0.p0.i64(ptr %v{i}, ptr align 4 %p, i64 16, i1 0)\n"
        "%at{i} = getelementptr i32, ptr %v{i}, i32 %x{i}\n"
        "store i32 %t, ptr %at{i}\n%from{i} = getelementptr i32, ptr %v{i}, i64 %w\n"
        "%x{j} = load i32, ptr %from{i}\ncall void @llvm.lifetime.end.p0(ptr %v{i})\n",
        repeat(count, "%v{i} = alloca [4 x i32]\n") + "%w = zext i32 %m to i64\n",
    )


def copies(count: int) -> str:
    return chained(
        count,
        "%at{i} = getelementptr i8, ptr %p, i32 %x{i}\n"
        "call void @llvm.memcpy.p0.p0.i32(ptr %at{i}, ptr %p, i32 %m, i1 0)\n"
        "%x{j} = load i32, ptr %p\n",
    )


def inline_ptx(count: int) -> str:
    return chained(
        count,
        '%x{j} = call i32 asm sideeffect "add.u32 $0, $1, {i};", "=r,r"(i32 %x{i})\n',
    )


def sines(count: int) -> str:
    return chained(
        count,
        "%f{i} = bitcast i32 %x{i} to float\n%s{i} = call float @llvm.sin.f32(float %f{i})\n"
        "%x{j} = bitcast float %s{i} to i32\n",
    )


def carried_values(count: int) -> str:
    return rust_kernel(
        repeat(count + 1, "let mut v{i} = {i}u32;\n")
        + "for &e in x {\n"
        + repeat(count, "v{i} = v{i} * e + v{j};\n")
        + "}\n"
        + repeat(count, "y[0] ^= v{i};\n")
    )


def checks_in_loop(count: int) -> str:
    body = repeat(count, "y[i + {i}] += x[i * {j}];\n")
    return rust_kernel(f"for i in 0..n {{\n{body}}}\n")


def states(count: int) -> str:
    arms = repeat(count, "{i} => if e > {i} {{ y[0] += e; {j} }} else {{ {i} / 2 }},\n")
    return rust_kernel(
        f"let mut s = n; for &e in x {{ s = match s {{\n{arms}_ => return }} }}"
    )


def nested_loops(depth: int) -> str:
    return rust_kernel(
        repeat(depth, "for i{i} in 0..x[{i}] {{ y[0] += i{i};\n") + "}" * depth
    )


def ladder(count: int) -> str:
    return rust_kernel(repeat(count, "if x[0] < x[{j}] {{ y[0] = {i}; return }}\n"))


def strings(count: int) -> str:
    words = repeat(count, '"word {i}",')
    return (
        rust_kernel("y[0] = WORDS[n].as_bytes()[x.len()] as u32;\n")
        + f"static WORDS: [&str; {count}] = [{words}];\n"
    )


def debugged_calls(count: int) -> str:
    """As many functions call one."""
    link = "fn f{i}(x: &[u32]) -> u32 {{ get(x, {i}) ^ get(x, {j}) ^ f{j}(x) }}\n"
    return (
        rust_kernel("y[0] = f0(x);\n")
        + "fn get(x: &[u32], i: usize) -> u32 { x[i] }\n"
        + repeat(count, link)
        + f"fn f{count}(x: &[u32]) -> u32 {{ 0 }}\n"
    )


def debugged_lets(count: int) -> str:
    """Each opens a scope, inside that of the last."""
    step = "let v{j} = v{i} ^ x[{i}];\n"
    return rust_kernel(f"let v0 = n as u32;\n{repeat(count, step)}y[0] = v{count};\n")


def parameters(count: int) -> str:
    return (
        f"define ptx_kernel void @k(ptr %p{repeat(count, ', i32 %a{i}')}) {{\n"
        + f"{TID}%x0 = add i32 %t, 1\n"
        + repeat(count, "%y{i} = mul i32 %x{i}, %t\n%x{j} = xor i32 %y{i}, %a{i}\n")
        + f"store i32 %x{count}, ptr %p\nret void\n}}\n"
    )


def slice_parameters(count: int) -> str:
    return (
        f"{RUST}{RUST_KERNEL}(y: &mut u32{repeat(count, ', x{i}: &[u32]')}) {{\n"
        + repeat(count, "*y = *y * 3 + x{i}[0];\n")
        + "}\n"
    )


def exchange_loops(count: int) -> str:
    """PTX has no instruction for these."""
    return chained(count, "%x{j} = atomicrmw nand ptr %p, i32 %x{i} monotonic\n")


def known_assertions(count: int) -> str:
    """As in a test of a library. All hold, once the helper is inlined."""
    return rust_kernel(
        repeat(count, 'assert!(digit(b"{i}").is_some());\n') + "if n > 0 { y[0] = 1 }\n"
    ) + (
        "#[inline] fn digit(text: &[u8]) -> Option<u8> {"
        " match text.first() { Some(c @ b'0'..=b'9') => Some(c - 48), _ => None } }\n"
    )


def local_table(count: int) -> str:
    return rust_kernel(
        f"let mut t = [{repeat(count, '{i},')}]; t[x[0] as usize] += 1; y[0] = t[n];\n"
    )


def vectors(count: int) -> str:
    step = "y[0] += x.iter().map(|a| a + {i}).collect::<alloc::vec::Vec<_>>()[n];\n"
    return rust_kernel(repeat(count, step)) + "extern crate alloc;\n"


def shuffles(count: int) -> str:
    step = (
        "s += ptxforge::warp::shuffle_down(!0, s, 1) * {i}; if s > 7 {{ y[0] = s }}"
        " ptxforge::thread::sync_block();\n"
    )
    return rust_kernel("let mut s = x[0];\n" + repeat(count, step))


class Shape(NamedTuple):
    name: str
    count: int  # The larger of the two that are compared.
    suffix: str
    text: Callable[[int], str]
    flags: tuple[str, ...] = ()  # For ptxcc.


SHAPES = [
    Shape("barriers after early exits", 8000, ".ll", barriers),
    Shape("the same, where threads differ", 2000, ".ll", divergent_barriers),
    Shape("variables copied before a barrier", 20000, ".ll", copied_variables),
    Shape("kernels, and 100 kB of one table for each", 100, ".ll", shared_table),
    Shape("words of a parameter that is lent", 8000, ".rs", lent_parameter),
    Shape("words of a parameter that is written", 8000, ".rs", written_parameter),
    Shape('words of a struct through `extern "C"`', 1000, ".rs", c_struct),
    Shape("inlined calls in a chain", 2000, ".ll", inlined_chain),
    Shape("copies that a pragma unrolls", 16380, ".cu", unroll_pragma),
    Shape("loads and stores in one block", 10000, ".ll", straight_line),
    Shape("bounds checks in one kernel", 1000, ".rs", bounds_checks),
    Shape("loops in one kernel", 1000, ".rs", loops),
    Shape("arms of one match", 10000, ".rs", cases),
    Shape("atomics in one block", 5000, ".ll", atomics),
    Shape("kernels that share a chain of helpers", 5000, ".ll", shared_helpers),
    Shape("always-inline calls in a chain", 2000, ".rs", always_inline_chain),
    Shape("branches that meet again", 5000, ".ll", diamonds),
    Shape("selects in a chain", 10000, ".ll", selects),
    Shape("inlined calls of one function", 3000, ".ll", calls),
    Shape("calls that stay", 5000, ".ll", kept_calls),
    Shape("functions that one kernel calls", 5000, ".ll", callees),
    Shape("functions in one cycle", 2000, ".ll", recursion),
    Shape("functions in a table, and calls through it", 2000, ".ll", function_table),
    Shape("variables that one kernel uses", 3000, ".ll", variables),
    Shape("the same, in shared memory", 3000, ".ll", shared_variables),
    Shape("local arrays", 1000, ".ll", local_arrays),
    Shape("copies of a variable length", 1000, ".ll", copies),
    Shape("statements of inline PTX", 10000, ".ll", inline_ptx),
    Shape("sines", 500, ".ll", sines),
    Shape("values that a loop carries", 1000, ".rs", carried_values),
    Shape("bounds checks in one loop", 500, ".rs", checks_in_loop),
    Shape("states of a machine", 1000, ".rs", states),
    Shape("nested loops", 50, ".rs", nested_loops),
    Shape("early returns", 1000, ".rs", ladder),
    Shape("strings in a table", 30000, ".rs", strings),
    Shape(
        "callers of one function, at `-O0 -g`",
        5000,
        ".rs",
        debugged_calls,
        ("-O0", "-g"),
    ),
    Shape(
        "`let`s in one function, at `-O0 -g`", 3000, ".rs", debugged_lets, ("-O0", "-g")
    ),
    Shape("parameters of one kernel", 8000, ".ll", parameters),
    Shape("the same, of slices", 2000, ".rs", slice_parameters),
    Shape("atomics that become loops", 3000, ".ll", exchange_loops),
    Shape("assertions that are known to hold", 3000, ".rs", known_assertions),
    Shape("elements of a local table", 5000, ".rs", local_table),
    Shape("vectors that one kernel collects", 300, ".rs", vectors),
    Shape("shuffles and barriers", 2000, ".rs", shuffles),
]
