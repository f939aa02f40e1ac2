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


class Shape(NamedTuple):
    name: str
    count: int  # The larger of the two that are compared.
    suffix: str
    text: Callable[[int], str]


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
    Shape("loops in one kernel", 200, ".rs", loops),
    Shape("arms of one match", 2000, ".rs", cases),
    Shape("atomics in one block", 5000, ".ll", atomics),
    Shape("kernels that share a chain of helpers", 5000, ".ll", shared_helpers),
]
