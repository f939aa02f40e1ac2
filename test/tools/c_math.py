"""Calls each of C's math functions on a GPU, and compares with the CPU's libm.

usage: c_math.py write [NAME...]    prints a module with a kernel for each
                                    function but the NAMEs
       c_math.py check PTX...       runs the kernels that each module has

A few kernels call theirs through a pointer; more would take ptxas minutes.
"""

import ctypes
import itertools
import math
import sys
from pathlib import Path

# A signature is the result and the parameters: x is the float type, i and l are
# int and long, and a capital is a pointer to that, for a second result.
EXACT = {
    "xx": "ceil fabs floor logb nearbyint rint round roundeven sqrt trunc",
    "xxx": "copysign fdim fmax fmin fmod nextafter remainder",
    "xxxx": "fma",
    "xxi": "ldexp scalbn",
    "xxl": "scalbln",
    "xxI": "frexp",
    "xxX": "modf",
    "ix": "ilogb",
    "lx": "llrint llround lrint lround",
}
ROUNDED = {
    "xx": "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp10 exp2 "
    "expm1 j0 j1 lgamma log log10 log1p log2 sin sinh tan tanh tgamma y0 y1",
    "xxx": "atan2 hypot pow",
    "xix": "jn yn",
    "xxxI": "remquo",
    "vxXX": "sincos",
}
EDGES = (0.0, 5e-324, 1e-310, 1.4e-45, 1e-40, 0.49999997, 0.49999999999999994, 0.5)
EDGES += (1.0, 2.5, 3.7, 8388609.0, 2.0**52 + 1, 3e38, 1.7e308, math.inf, math.nan)
EXPONENTS = (0, 1, -1, 100, -149, -150, 277, -1074, -1075, 2097, 2**31 - 1, -(2**31))
ORDINARY = (0.125, 0.75, 1.5, 3.25, 9.5)


def functions():
    for table in (EXACT, ROUNDED):
        for signature, names in table.items():
            for name, suffix in itertools.product(names.split(), ("", "f")):
                yield name + suffix, signature, bool(suffix), table is EXACT


def kernel(name, signature, is_float, by_pointer):
    """Reads three doubles for each thread, and replaces them by the results."""
    types = {
        "x": "float" if is_float else "double",
        "i": "i32",
        "l": "i64",
        "v": "void",
    }
    narrow = {"float": "fptrunc", "double": "bitcast", "i32": "fptosi", "i64": "fptosi"}
    widen = {"float": "fpext", "double": "bitcast", "i32": "sitofp", "i64": "sitofp"}
    result = types[signature[0]]
    params = [types.get(letter, "ptr") for letter in signature[1:]]
    before = [
        f"%p{n} = getelementptr [3 x double], ptr %io, i32 %i, i32 {n}"
        for n in range(3)
    ]
    after = ["store [3 x double] zeroinitializer, ptr %p0"]
    for n, letter in enumerate(signature[1:]):
        t = types[letter.lower()]
        if letter.islower():
            before.append(f"%d{n} = load double, ptr %p{n}")
            before.append(f"%a{n} = {narrow[t]} double %d{n} to {t}")
        else:
            before.append(f"%a{n} = alloca {t}")
            after.append(f"%o{n} = load {t}, ptr %a{n}")
            after.append(f"%w{n} = {widen[t]} {t} %o{n} to double")
            after.append(f"store double %w{n}, ptr %p{n}")
    if result != "void":
        after += [
            f"%w = {widen[result]} {result} %r to double",
            "store double %w, ptr %p0",
        ]
    args = ", ".join(f"{t} %a{n}" for n, t in enumerate(params))
    if by_pointer:
        before.append(f"%f = load volatile ptr, ptr @at_{name}")
    callee = "%f" if by_pointer else f"@{name}"
    call = f"{'' if result == 'void' else '%r = '}call {result} {callee}({args})"
    return "\n".join(
        [
            f"declare {result} @{name}({', '.join(params)})",
            f"@at_{name} = internal constant ptr @{name}",
            f"define ptx_kernel void @test_{name}(ptr %io) {{",
            "%i = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()",
            *before,
            call,
            *after,
            "ret void\n}",
        ]
    )


def inputs(signature, is_exact):
    floats = [s * x for x in (EDGES if is_exact else ORDINARY) for s in (1, -1)]
    if signature[0] in "il":  # Where the result is defined.
        floats = [x for x in floats if 1e-45 < abs(x) < 1e18]
    if signature == "xxxx":
        floats = floats[::3]
    integers = EXPONENTS if is_exact else (0, 2, 5)
    lists = [floats if c == "x" else integers for c in signature[1:] if c.islower()]
    return list(itertools.product(*lists))


def on_cpu(libm, name, signature, is_float, row):
    x = ctypes.c_float if is_float else ctypes.c_double
    types = {"x": x, "i": ctypes.c_int, "l": ctypes.c_long, "v": None}
    function = getattr(libm, name)
    function.restype = types[signature[0]]
    values = [types[c](v) for c, v in zip(signature[1:], row, strict=False)]
    outputs = [types[c.lower()]() for c in signature if c.isupper()]
    results = [function(*values, *map(ctypes.byref, outputs)) or 0.0, 0.0, 0.0]
    if signature[0] == "x":  # Keep the sign of a zero.
        results[0] = function(*values, *map(ctypes.byref, outputs))
    for n, output in enumerate(outputs, len(values)):
        results[n] = output.value
    return results


def check(ptx):
    import gpu

    libm, module, text = (
        ctypes.CDLL("libm.so.6"),
        gpu.Module(ptx),
        Path(ptx).read_text(),
    )
    wrong = ran = 0
    for name, signature, is_float, is_exact in functions():
        if f".entry test_{name}(" not in text:
            continue
        ran += 1
        rows = inputs(signature, is_exact)
        io = gpu.Buffer("d", [x for row in rows for x in (*row, 0, 0)[:3]])
        module.launch(f"test_{name}", len(rows), 1, io)
        results = io.read()
        for n, row in enumerate(rows):
            got = list(results[3 * n : 3 * n + 3])
            want = [float(x) for x in on_cpu(libm, name, signature, is_float, row)]
            if name.startswith("remquo"):  # Only three bits are promised.
                got[2], want[2] = math.fmod(got[2], 8), math.fmod(want[2], 8)
            if name.startswith("frexp") and not math.isfinite(want[0]):
                got[1] = want[1]
            if name.startswith(("fmax", "fmin")):  # Either zero may be the lesser.
                got[0], want[0] = got[0] + 0.0, want[0] + 0.0
            tolerance = 2e-5 if is_float else 1e-13
            if not all(
                repr(x) == repr(y)
                or (not is_exact and math.isclose(x, y, rel_tol=tolerance))
                for x, y in zip(got, want, strict=True)
            ):
                print(f"{ptx}: {name}{row} is {got}, not {want}")
                wrong += 1
                break
    return ran and not wrong


def main():
    if sys.argv[1] == "check":
        verdicts = [check(ptx) for ptx in sys.argv[2:]]
        return 0 if all(verdicts) else 1
    for n, (name, signature, is_float, _) in enumerate(functions()):
        if name not in sys.argv[2:]:
            print(kernel(name, signature, is_float, by_pointer=n % 25 == 0))
    return 0


if __name__ == "__main__":
    sys.exit(main())
