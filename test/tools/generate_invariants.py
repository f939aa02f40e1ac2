"""Writes seeded loops of integer arithmetic in which much is invariant.

usage: generate_invariants.py SEED COUNT NAME

That is what ptxas regroups, reduces in strength and moves to uniform registers.
NAME.ll gets the kernels k0, k1, ..., and NAME.json what they give on the CPU.
"""

import ctypes
import json
import random
import subprocess
import sys
from pathlib import Path

THREADS = 32
PARAMETERS = ("i64", "i32", "i32", "i64", "i16", "i8")
WIDTHS = (8, 16, 32, 32, 32, 64, 64, 64)
ARITHMETIC = ("add", "add", "sub", "mul", "mul", "mul", "and", "or", "xor")
COMPARISONS = ("eq", "ne", "ult", "ule", "slt", "sle")


def number(rng, bits):
    power = 1 << rng.randrange(bits)
    choices = rng.randrange(1, 12), power, power - 1, -power, rng.getrandbits(bits)
    return rng.choice(choices) % (1 << bits)


class Code:
    """A value is its name and its width."""

    def __init__(self, rng):
        self.rng, self.lines = rng, []
        self.fixed = [(f"%p{i}", int(t[1:])) for i, t in enumerate(PARAMETERS)]

    def emit(self, text, bits):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name, bits

    def resize(self, value, bits, extension=None):
        if value[1] == bits:
            return value
        extension = extension or self.rng.choice(["zext", "zext", "sext"])
        how = "trunc" if value[1] > bits else extension
        return self.emit(f"{how} i{value[1]} {value[0]} to i{bits}", bits)

    def apply(self, operation, x, y):
        return self.emit(f"{operation} i{x[1]} {x[0]}, {y}", x[1])

    def call(self, name, x, y):
        t = f"i{x[1]}"
        return self.emit(f"call {t} @llvm.{name}({t} {x[0]}, {t} {y})", x[1])

    def operand(self, bits, varying):
        kind = self.rng.randrange(10)
        if kind < 2:
            return str(number(self.rng, bits))
        source = varying if kind < 4 else self.fixed
        return self.resize(self.rng.choice(source), bits)[0]

    def step(self, x, varying):
        rng, bits = self.rng, x[1]
        y, kind = self.operand(bits, varying), rng.randrange(20)
        if kind < 8:
            return self.apply(rng.choice(ARITHMETIC), x, y)
        if kind < 11:
            return self.resize(x, rng.choice(WIDTHS))
        if kind < 13:
            count = rng.choice([bits // 2, rng.randrange(bits), None])
            if count is None:
                count = self.apply("and", (y, bits), bits - 1)[0]
            return self.apply(rng.choice(["shl", "lshr", "ashr"]), x, count)
        if kind < 16:
            how = rng.choice(["zext", "sext"])
            wide = [self.resize(v, 2 * bits, how) for v in (x, (y, bits))]
            whole = self.apply(rng.choice(["mul", "mul", "add"]), wide[0], wide[1][0])
            return self.resize(self.apply("lshr", whole, bits), bits)
        if kind < 17:
            divisor = self.apply("or", self.apply("lshr", (y, bits), bits // 2), 1)
            return self.apply(
                rng.choice(["udiv", "urem", "sdiv", "srem"]), x, divisor[0]
            )
        if kind < 18:
            names = "umin", "umax", "smin", "smax", "uadd.sat", "usub.sat", "sadd.sat"
            return self.call(rng.choice(names), x, y)
        test = self.apply("icmp " + rng.choice(COMPARISONS), x, y)[0]
        other = self.operand(bits, varying)
        return self.emit(f"select i1 {test}, i{bits} {x[0]}, i{bits} {other}", bits)

    def chain(self, varying):
        x = self.rng.choice(varying)
        for _ in range(self.rng.randrange(2, 6)):
            x = self.step(x, varying)
        return x


def function(rng, name):
    code, counter, carried = Code(rng), rng.choice([32, 64]), rng.choice(WIDTHS)
    code.fixed += [code.chain(code.fixed) for _ in range(2)]
    thread = ("%t", 32) if rng.randrange(3) else rng.choice(code.fixed)
    start = code.resize(code.step(thread, code.fixed), counter)[0]
    count = code.apply("and", code.resize(thread, 32), 15)[0]
    stride = code.operand(counter, [thread])
    before = len(code.lines)
    varying = [("%i", counter), ("%i", counter), ("%c", carried)]
    total = ("%sum", 64)
    for _ in range(3):
        result = code.chain(varying)
        mixed = code.apply("mul", total, 1000003)
        total = code.apply("add", mixed, code.resize(result, 64)[0])
    following = code.resize(code.chain(varying), carried)[0]
    parameters = ", ".join(f"{t} %p{i}" for i, t in enumerate(PARAMETERS))
    return "\n".join(
        [
            f"define i64 @{name}(i32 %t, {parameters}) {{\nentry:",
            *code.lines[:before],
            "br label %loop\nloop:",
            "%round = phi i32 [0, %entry], [%rounds, %loop]",
            f"%i = phi i{counter} [{start}, %entry], [%next, %loop]",
            f"%c = phi i{carried} [1, %entry], [{following}, %loop]",
            f"%sum = phi i64 [0, %entry], [{total[0]}, %loop]",
            *code.lines[before:],
            f"%next = add i{counter} %i, {stride}",
            "%rounds = add i32 %round, 1",
            f"%end = icmp eq i32 %round, {count}",
            f"br i1 %end, label %done, label %loop\ndone:\nret i64 {total[0]}\n}}\n",
        ]
    )


def kernel(index):
    parameters = ", ".join(f"{t} %p{i}" for i, t in enumerate(PARAMETERS))
    return f"""define ptx_kernel void @k{index}(ptr %out, {parameters}) {{
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %result = call i64 @f{index}(i32 %t, {parameters}) alwaysinline
  %place = getelementptr i64, ptr %out, i32 %t
  store i64 %result, ptr %place
  ret void
}}
"""


def main(seed, count, name):
    rng, indices = random.Random(seed), range(int(count))
    text = "".join(function(rng, f"f{i}") for i in indices)
    Path(name + ".ll").write_text(text + "".join(map(kernel, indices)))
    command = ["clang", "-w", "-shared", "-fPIC", "-x", "ir", "-", "-o", name + ".so"]
    subprocess.run(command, input=text, text=True, check=True)
    library, cases = ctypes.CDLL(str(Path(name + ".so").resolve())), []
    for index in [*indices] * 2:
        call = library[f"f{index}"]
        call.restype = ctypes.c_uint64
        given = [number(rng, int(t[1:])) for t in PARAMETERS]
        results = [call(t, *map(ctypes.c_uint64, given)) for t in range(THREADS)]
        cases.append([f"k{index}", given, results])
    Path(name + ".json").write_text(json.dumps(cases))


if __name__ == "__main__":
    main(*sys.argv[1:])
