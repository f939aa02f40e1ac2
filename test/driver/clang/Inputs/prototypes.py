"""Writes a kernel for each device function that the toolkit's headers declare.

Usage: nvcc -E -x cu prototypes.cuh | prototypes.py > kernels.cu

A kernel named run_* gives the same bits whoever compiles it; one named build_*
is only to be compiled. A function that takes a pointer is called twice, with a
store before each call and a load between them. A function that host code may
call is called from there too.
"""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

ATTRIBUTE = re.compile(
    r'__attribute__ *\(\((?:[^()"]|"[^"]*"|\((?:[^()"]|"[^"]*")*\))*\)\)'
)
PROTOTYPE = re.compile(
    r"([\w\s*]+?[\s*])(\w+)\s*\(([^()]*)\)\s*(?:noexcept.*|throw.*)?$", re.S
)
SPECIFIERS = re.compile(
    r'\b(extern|static|inline|__inline__|constexpr|enum|struct)\b|"C"'
)

# The headers' own helpers; what needs the device runtime, a library for launches
# from device code; what sm_70 dropped; and what takes only a constant.
LEFT_OUT = re.compile(
    r"\w+_impl|__internal_\w+|__\w+_helper|__u128Atomic\w+|__f[24]AtomicAdd\w*|__nv_tex\w+"
    r"|_*cuda(?!Graph|GetCurrentGraph|GridDependency|Trigger)\w+"
    r"|_*(all|any|ballot|shfl|shfl_up|shfl_down|shfl_xor)|__prof_trigger"
)
# What depends on time or place, or does not come back.
ONLY_BUILT = re.compile(
    r"clock\w*|__pm\d|__trap|__brkpt|__barrier_sync\w*|__assert_fail|__nanosleep"
    r"|cuda\w+|__cluster_barrier\w+|__cvta\w+|\w*malloc"
)
KINDS = (
    ("bfloat16", "bfloats"),
    ("half", "halves"),
    ("float", "floats"),
    ("double", "doubles"),
)


class Function(NamedTuple):
    result: str
    name: str
    # The type and the name of each.
    parameters: tuple[tuple[str, str], ...]
    on_host: bool


def declarations(text: str) -> Iterator[str]:
    """Those at file scope, without their bodies."""
    depth, start = 0, 0
    for mark in re.finditer(
        r"""extern\s*"C(?:\+\+)?"\s*\{|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|[;{}]""", text
    ):
        sign = mark[0]
        if sign[0] in "\"'":
            continue
        if depth == 0 and sign in ";{":
            yield text[start : mark.start()]
        depth = max(0, depth + (sign == "{") - (sign == "}"))
        start = mark.end()


def plain(type_name: str) -> str:
    return " ".join(
        re.sub(r"\b(const|volatile)\b", "", type_name).replace("*", " * ").split()
    )


def parameter(text: str) -> tuple[str, str]:
    words = text.split("=")[0].replace("*", " * ").split()
    named = len(plain(" ".join(words)).split()) > 1 and not re.fullmatch(
        r"\*|const|char|short|int|long|double", words[-1]
    )
    return (" ".join(words[:-1]), words[-1]) if named else (" ".join(words), "")


def functions(text: str) -> list[Function]:
    found: dict[object, Function] = {}
    for declaration in declarations(re.sub(r"^\s*#.*", "", text, flags=re.M)):
        bare = SPECIFIERS.sub("", ATTRIBUTE.sub("", declaration)).strip()
        match = "((device))" in declaration and PROTOTYPE.match(bare)
        if not match or re.search(r"operator|long double|\.\.\.", bare):
            continue
        listed = [
            each for each in match[3].split(",") if each.strip() not in ("", "void")
        ]
        parameters = tuple(map(parameter, listed))
        key = (
            match[2],
            *(
                plain(each).replace("unsigned int", "unsigned")
                for each, _ in parameters
            ),
        )
        if not LEFT_OUT.fullmatch(match[2]):
            result = " ".join(match[1].split())
            found.setdefault(
                key, Function(result, match[2], parameters, "((host))" in declaration)
            )
    return list(found.values())


def value(function: Function, type_name: str, name: str, cell: int) -> str:
    if name == "mask" and "sync" in function.name:
        return "~0u"
    fixed = {"width": "16", "dim": "3", "rounding": "cudaRoundZero"}
    if name in fixed or type_name == "cudaRoundMode":
        return fixed.get(name, "cudaRoundZero")
    if type_name == "bool":
        return f"(as<int>(in->bits[{cell}]) % 2 == 0)"
    # An integer beside a float is an order or an exponent.
    is_small = (
        re.search("float|double", function.result) and len(function.parameters) > 1
    )
    default = "small" if is_small and "shfl" not in function.name else "bits"
    kind = next((kind for part, kind in KINDS if part in type_name), default)
    return f"as<{type_name}>(in->{kind}[{cell % 4}])"


def kernel(number: int, function: Function) -> str:
    arguments: list[str] = []
    stores: tuple[list[str], list[str]] = ([], [])
    loads: list[str] = []
    runs = not ONLY_BUILT.fullmatch(function.name)
    for at, (declared, name) in enumerate(function.parameters):
        target = plain(declared).removesuffix(" *")
        if "*" not in declared:
            arguments.append(value(function, target, name, at))
        elif target == "void" or name == "tagp":
            arguments.append(f"({declared})(out->places + {at})")
            runs = runs and name == "tagp"
        elif function.name == "__ldg":
            # It may read only what the kernel does not write.
            arguments.append(f"({declared})&{value(function, target, '', at)}")
        else:
            place = f"as<{target}>(out->places[{at}])"
            arguments.append(f"({declared})&{place}")
            for turn, store in enumerate(stores):
                store.append(
                    f"{place} = {value(function, target, '', at + 3 * turn + 1)};"
                )
            loads.append(f"as<{target}>(out->seen[{at}]) = {place};")

    call = f"{function.name}({', '.join(arguments)})"
    keep = (
        ""
        if function.result == "void"
        else f"as<{plain(function.result)}>(out->results[{{}}]) = "
    )
    body = [*stores[0], f"{keep.format(0)}{call};"]
    if loads:
        # The last call's result is not used.
        body += [*loads, *stores[1], f"{keep.format(1)}{call};", f"{call};"]
    name = f"{'run' if runs else 'build'}_{number}_{function.name}"
    signature = "(const Inputs *in, Outputs *out)"
    lines = [
        f'extern "C" __global__ void {name}{signature} {{',
        f"  static_assert(same<decltype({call}), {function.result}>);",
        "  in += threadIdx.x, out += threadIdx.x;",
        *(f"  {line}" for line in body),
        "}",
    ]
    if function.on_host:
        empty = ", ".join(f"({declared}){{}}" for declared, _ in function.parameters)
        lines.append(f"void host_{number}() {{ {function.name}({empty}); }}")
    return "\n".join(lines)


print('#include "prototypes.cuh"')
for each in enumerate(functions(sys.stdin.read())):
    print(kernel(*each))
