"""Writes a seeded program over LLVM's types and operations.

usage: generate.py SEED STEPS FOLDER

A step applies one operation to one type, and stores a digest of the result in
a slot of its own. Its operands are earlier results, or come from tables of
edge cases. No step has undefined behaviour or a result that may vary.

FOLDER gets program.ll, which defines `all(row, out)`; reference.ll, which is
the same but for 16-bit operations that LLVM's CPU backends lack or round twice;
kernel.ll and main.ll, which call `all` for each row on a GPU and on the CPU;
and slots.txt, which has each slot's tolerance and description, for compare.py.
"""

import random
import sys
from pathlib import Path
from typing import NamedTuple

ROWS = 64
STEPS_IN_FUNCTION = 8
TABLE = 256
WIDTHS = (1, 2, 7, 8, 16, 24, 32, 33, 48, 64, 65, 96, 128, 256)
LANES = (0, 0, 0, 2, 3, 4, 8)  # 0 is a scalar.
# Bits, bits of the fraction, the name in intrinsics, and a library's tolerance.
FLOATS = {
    "half": (16, 10, "f16", 2e-3),
    "bfloat": (16, 7, "bf16", 2e-2),
    "float": (32, 23, "f32", 1e-6),
    "double": (64, 52, "f64", 1e-14),
}


class Type(NamedTuple):
    element: str
    lanes: int = 0

    def __str__(self):
        return f"<{self.lanes} x {self.element}>" if self.lanes else self.element

    @property
    def is_float(self):
        return self.element in FLOATS

    @property
    def bits(self):
        return FLOATS[self.element][0] if self.is_float else int(self.element[1:])

    def of(self, element):
        return Type(element, self.lanes)

    def splat(self, text):
        return f"splat ({self.element} {text})" if self.lanes else str(text)


def float_bits(rng, name):
    bits, fraction = FLOATS[name][:2]
    top = (1 << bits - 1 - fraction) - 1
    near = top // 2 + rng.choice((-2, -1, 0, 1, 3, 7, fraction, 31, 63, 64, 127))
    exponent = rng.choice((0, 1, top - 1, top, rng.randrange(top), *[near % top] * 6))
    full = (1 << fraction) - 1
    short = rng.getrandbits(3) << fraction - 3
    mantissa = rng.choice(
        (0, 1, full, short, rng.randint(0, full), rng.randint(0, full))
    )
    if exponent == top:  # Infinity, or a quiet NaN.
        mantissa = rng.getrandbits(1) << fraction - 1
    return rng.getrandbits(1) << bits - 1 | exponent << fraction | mantissa


def integer_bits(rng, bits):
    power = 1 << rng.randrange(bits)
    sparse = power | power >> rng.choice((8, 11, 24, 53)) | rng.getrandbits(1)
    choices = (0, -1, 1 << bits - 1, power - 1, -power, sparse, rng.randrange(70))
    return rng.choice((*choices, *[rng.getrandbits(bits)] * 4)) % (1 << bits)


class Function:
    """Each method named op_*, int_* or float_* is a kind of step."""

    def __init__(self, rng, name, top, is_reference):
        self.rng, self.name, self.top = rng, name, top
        self.is_reference = is_reference
        self.lines, self.pool, self.block = [], {}, "entry"
        self.count = 0

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def emit(self, text):
        name = self.fresh("%v")
        self.lines.append(f"  {name} = {text}")
        return name

    def do(self, text):
        self.lines.append(f"  {text}")

    def call(self, result, name, *args):
        return self.emit(f"call {result} @llvm.{name}({', '.join(args)})")

    def widened(self, t, element="float"):
        """The type in which this program does what it wants done in `t`."""
        return t.of(element) if self.is_reference and t.bits == 16 else t

    def float_cast(self, x, t, to):
        if t == to:
            return x
        return self.emit(
            f"{'fpext' if to.bits > t.bits else 'fptrunc'} {t} {x} to {to}"
        )

    def float_call(self, t, name, count, *rest, through="float"):
        wide = self.widened(t, through)
        values = [self.value(t), *(self.operand(t) for _ in range(count - 1))]
        args = [f"{wide} {self.float_cast(x, t, wide)}" for x in values]
        return self.float_cast(self.call(wide, name, *args, *rest), wide, t)

    def select(self, t, condition, a, b):
        return self.emit(f"select {t.of('i1')} {condition}, {t} {a}, {t} {b}")

    def resize(self, x, t, to):
        if t.bits == to.bits:
            return x
        return self.emit(f"{'zext' if t.bits < to.bits else 'trunc'} {t} {x} to {to}")

    def pattern(self, t):
        if t.is_float:
            return float_bits(self.rng, t.element)
        return integer_bits(self.rng, t.bits)

    def constant(self, t):
        if t.lanes:
            lanes = [self.constant(Type(t.element)) for _ in range(t.lanes)]
            return "<" + ", ".join(f"{t.element} {x}" for x in lanes) + ">"
        bits = self.pattern(t)
        return f"bitcast (i{t.bits} {bits} to {t})" if t.is_float else str(bits)

    def load(self, t):
        if t.lanes:
            x = "poison"
            for lane in range(t.lanes):
                part = self.load(Type(t.element))
                x = self.emit(f"insertelement {t} {x}, {t.element} {part}, i32 {lane}")
            return x
        if t.bits > 64 and t.bits % 128:  # Its size in an array depends on the target.
            return self.resize(self.load(Type("i128")), Type("i128"), t)
        table = f"@table_{t}"
        if table not in self.top:
            values = ", ".join(f"{t} {self.constant(t)}" for _ in range(TABLE))
            self.top[table] = f"{table} = internal constant [{TABLE} x {t}] [{values}]"
        i = self.emit(f"mul i32 %row, {self.rng.randrange(1, TABLE, 2)}")
        i = self.emit(f"add i32 {i}, {self.rng.randrange(TABLE)}")
        i = self.emit(f"and i32 {i}, {TABLE - 1}")
        address = self.emit(f"getelementptr {t}, ptr {table}, i32 {i}")
        return self.emit(f"load {t}, ptr {address}")

    def value(self, t):
        if t in self.pool and self.rng.random() < 0.4:
            return self.rng.choice(self.pool[t])
        return self.load(t)

    def operand(self, t):
        return self.constant(t) if self.rng.random() < 0.2 else self.value(t)

    def args(self, t, count):
        rest = [f"{t} {self.operand(t)}" for _ in range(count - 1)]
        return [f"{t} {self.value(t)}", *rest]

    def below(self, t, limit):
        return self.emit(f"urem {t} {self.operand(t)}, {t.splat(limit)}")

    def any_integer(self, t):
        return t.of(f"i{self.rng.choice(WIDTHS)}")

    def op_select(self, t, _):
        return t, self.select(t, self.value(t.of("i1")), self.value(t), self.operand(t))

    def op_branch(self, t, _):
        a, b, key = self.value(t), self.operand(t), self.any_integer(Type("i1"))
        before, side, join = self.block, self.fresh("b"), self.fresh("b")
        case = f"{key} {self.constant(key)}, label %{side}"
        self.do(f"switch {key} {self.value(key)}, label %{join} [{case}]")
        self.lines += [f"{side}:", f"  br label %{join}", f"{join}:"]
        self.block = join
        return t, self.emit(f"phi {t} [{a}, %{before}], [{b}, %{side}]")

    def op_call(self, t, how):
        callee = self.fresh(f"@{self.name}_callee")
        whole = {"struct": f"{{i8, {t}}}", "array": f"[2 x {t}]"}.get(how, t)
        self.top[callee] = (
            f"define internal {whole} {callee}(i8 %a, {whole} %x) noinline optnone "
            f"{{\n  ret {whole} %x\n}}"
        )
        if how == "pointer":
            self.top[callee + "_at"] = f"{callee}_at = internal global ptr {callee}"
            callee = self.emit(f"load volatile ptr, ptr {callee}_at")
        x = self.value(t)
        if whole != t:
            x = self.emit(f"insertvalue {whole} zeroinitializer, {t} {x}, 1")
        x = self.emit(f"call {whole} {callee}(i8 1, {whole} {x})")
        return t, x if whole == t else self.emit(f"extractvalue {whole} {x}, 1")

    def op_memory(self, t, how):
        place = self.emit("getelementptr i8, ptr %stack, i32 " + str(int(how == "odd")))
        suffix = ", align 1" if how == "odd" else ""
        self.do(f"store volatile {t} {self.value(t)}, ptr {place}{suffix}")
        return t, self.emit(f"load volatile {t}, ptr {place}{suffix}")

    def op_global(self, t, how):
        name = self.fresh(f"@{self.name}_global")
        whole, value, place = t, self.constant(t), name
        if how != "alone" and not self.is_reference:
            left, right = ("<{", "}>") if how == "packed" else ("{", "}")
            whole = f"{left}i8, {t}, ptr{right}"
            value = f"{left}i8 3, {t} {value}, ptr @all{right}"
            # On a GPU, a type is aligned to its size, rounded up to a power of two.
            size = (t.bits * (t.lanes or 1) + 7) // 8
            offset = 1 if how == "packed" else 1 << (size - 1).bit_length()
            place = self.emit(f"getelementptr i8, ptr {name}, i32 {offset}")
        self.top[name] = f"{name} = internal global {whole} {value}"
        return t, self.emit(f"load volatile {t}, ptr {place}, align 1")

    def op_lanes(self, t, how):
        t = Type(t.element, t.lanes or 2)
        x, index = self.value(t), self.below(Type("i32"), t.lanes)
        if how == "extract":
            return Type(t.element), self.emit(f"extractelement {t} {x}, i32 {index}")
        if how == "insert":
            part = f"{t.element} {self.value(Type(t.element))}"
            return t, self.emit(f"insertelement {t} {x}, {part}, i32 {index}")
        if how == "bitcast":
            to = Type(f"i{t.bits * t.lanes}")
            return to, self.emit(f"bitcast {t} {x} to {to}")
        to = Type(t.element, self.rng.choice((2, 3, 4, 8)))
        mask = ", ".join(
            f"i32 {self.rng.randrange(2 * t.lanes)}" for _ in range(to.lanes)
        )
        pair = f"{t} {x}, {t} {self.operand(t)}"
        return to, self.emit(f"shufflevector {pair}, {to.of('i32')} <{mask}>")

    def op_bytes(self, _, how):
        i64, size = Type("i64"), self.rng.choice((3, 64, 300))
        for offset in range(0, 512, 32):
            place = self.emit(f"getelementptr i8, ptr %stack, i32 {offset}")
            self.do(f"store i256 {self.rng.getrandbits(255)}, ptr {place}, align 16")
        if how == "memcpy" or self.rng.random() < 0.5:
            size = self.below(i64, min(size, 128))
        to, source = (
            self.emit(f"getelementptr i8, ptr %stack, i64 {self.below(i64, 64)}")
            for _ in range(2)
        )
        if how == "memcpy":
            source = self.emit(f"getelementptr i8, ptr {source}, i64 256")
        what = f"i8 {self.operand(Type('i8'))}" if how == "memset" else f"ptr {source}"
        self.do(f"call void @llvm.{how}(ptr {to}, {what}, i64 {size}, i1 false)")
        return Type("i64", 48), self.emit("load <48 x i64>, ptr %stack, align 16")

    def atomic(self, t, operation):
        t = Type(t.element if t.is_float else f"i{self.rng.choice((8, 16, 32, 64))}")
        place = self.rng.choice(("%stack", "%heap", "%shared"))
        if t.bits < 32:
            place = self.emit(f"getelementptr {t}, ptr {place}, i32 1")
        if self.rng.random() < 0.5:
            self.do(f"store volatile ptr {place}, ptr %hidden")
            place = self.emit("load volatile ptr, ptr %hidden")
        old, x = self.value(t), self.operand(t)
        order = self.rng.choice(
            ("monotonic", "acquire", "release", "acq_rel", "seq_cst")
        )
        size = f"align {t.bits // 8}"
        self.do(f"store atomic {t} {old}, ptr {place} monotonic, {size}")
        if operation == "cmpxchg":
            guess = self.select(t, self.value(Type("i1")), old, self.value(t))
            pair = self.emit(
                f"cmpxchg ptr {place}, {t} {guess}, {t} {x} {order} acquire"
            )
            found = self.emit(f"extractvalue {{{t}, i1}} {pair}, 0")
        else:
            found = self.emit(f"atomicrmw {operation} ptr {place}, {t} {x} {order}")
        new = self.emit(f"load atomic {t}, ptr {place} acquire, {size}")
        both = Type(t.element, 2)
        x = self.emit(f"insertelement {both} poison, {t} {found}, i32 0")
        x = self.emit(f"insertelement {both} {x}, {t} {new}, i32 1")
        return both, self.positive_zero(both, x) if operation in ("fmin", "fmax") else x

    int_atomic = float_atomic = atomic

    def int_binary(self, t, op):
        a, b = self.value(t), self.operand(t)
        if op in ("shl", "lshr", "ashr"):
            b = self.below(t, t.bits)
        elif op[1:] in ("div", "rem"):
            if t.bits == 1:
                return t, a
            next_up = self.emit(f"add {t} {b}, {t.splat(1)}")
            is_safe = self.emit(f"icmp ugt {t} {next_up}, {t.splat(1)}")
            b = self.select(t, is_safe, b, t.splat(1))
        return t, self.emit(f"{op} {t} {a}, {b}")

    def int_compare(self, t, how):
        return t.of("i1"), self.emit(
            f"icmp {how} {t} {self.value(t)}, {self.operand(t)}"
        )

    def int_intrinsic(self, t, name):
        if name == "bswap" and t.bits % 16:
            name = "bitreverse"
        if name in ("abs", "ctlz", "cttz"):
            return t, self.call(t, name, *self.args(t, 1), "i1 false")
        if name.endswith("shl.sat"):
            return t, self.call(
                t, name, *self.args(t, 1), f"{t} {self.below(t, t.bits)}"
            )
        count = {"ctpop": 1, "bswap": 1, "bitreverse": 1, "fshl": 3, "fshr": 3}
        to = t.of("i8") if name.endswith("cmp") else t
        return to, self.call(to, name, *self.args(t, count.get(name, 2)))

    def int_overflow(self, t, op):
        pair = f"{{{t}, {t.of('i1')}}}"
        both = self.call(pair, f"{op}.with.overflow", *self.args(t, 2))
        x, flag = (self.emit(f"extractvalue {pair} {both}, {i}") for i in range(2))
        return t, self.select(t, flag, self.emit(f"xor {t} {x}, {t.splat(1)}"), x)

    def int_reduce(self, t, op):
        x = self.args(Type(t.element, t.lanes or 4), 1)
        return Type(t.element), self.call(t.element, f"vector.reduce.{op}", *x)

    def int_resize(self, t, op):
        to = self.any_integer(t)
        if to.bits <= t.bits:
            return to, self.resize(self.value(t), t, to)
        return to, self.emit(f"{op} {t} {self.value(t)} to {to}")

    def int_convert(self, t, how):
        op, name = how.split(":")
        x, to = self.value(t), t.of(name)
        cpu_errs = name == "bfloat" or (t.bits > 128 and name != "double")
        if not (self.is_reference and cpu_errs):
            return to, self.emit(f"{op} {t} {x} to {to}")
        # Through the bits of an exact double, with the lost bits ORed into the last.
        wide, double = t.of("i320"), t.of("double")
        x = self.emit(f"{'sext' if op == 'sitofp' else 'zext'} {t} {x} to {wide}")
        near = self.emit(f"sitofp {wide} {x} to {double}")
        back = self.emit(f"fptosi {double} {near} to {wide}")
        sizes = (self.call(wide, "abs", f"{wide} {n}", "i1 false") for n in (x, back))
        i64 = t.of("i64")
        nudge = self.call(i64, "ucmp", *(f"{wide} {n}" for n in sizes))
        bits = self.emit(
            f"add {i64} {self.emit(f'bitcast {double} {near} to {i64}')}, {nudge}"
        )
        return to, self.float_cast(
            self.emit(f"bitcast {i64} {bits} to {double}"), double, to
        )

    def int_truncate(self, t, how):
        op, name = how.split(":")
        source = t.of(name)
        x = self.value(source)
        if op.endswith(".sat"):
            t = t if t.bits <= 128 else t.of("i128")  # As far as a CPU goes.
            return t, self.call(t, op, f"{source} {x}")
        wide = (
            x
            if name == "double"
            else self.emit(f"fpext {source} {x} to {t.of('double')}")
        )
        low, high = (
            (-1, 2**t.bits)
            if op == "fptoui"
            else (-(2 ** (t.bits - 1)), 2 ** (t.bits - 1))
        )
        x = self.emit(f"{op} {source} {x} to {t}")
        for test, bound in (("ogt", low), ("olt", high)):
            limit = t.of("double").splat(f"{bound}.0")
            fits = self.emit(f"fcmp {test} {t.of('double')} {wide}, {limit}")
            x = self.select(t, fits, x, "zeroinitializer")
        return t, x

    def positive_zero(self, t, x):
        """Either zero may be the lesser."""
        return self.emit(f"fadd {t} {x}, zeroinitializer")

    def float_binary(self, t, op):
        return t, self.emit(f"{op} {t} {self.value(t)}, {self.operand(t)}")

    def float_negate(self, t, _):
        return t, self.emit(f"fneg {t} {self.value(t)}")

    def float_compare(self, t, how):
        return t.of("i1"), self.emit(
            f"fcmp {how} {t} {self.value(t)}, {self.operand(t)}"
        )

    def float_unary(self, t, name):
        if name == "canonicalize" and self.is_reference:
            return t, self.value(t)
        return t, self.float_call(t, name, 1)

    def float_pair(self, t, name):
        x = self.float_call(t, name, 2)
        return t, self.positive_zero(t, x) if name in ("minnum", "maxnum") else x

    def float_fma(self, t, _):
        # Even double would round some bfloat sums twice.
        t = t.of("half") if t.element == "bfloat" else t
        return t, self.float_call(t, "fma", 3, through="double")

    def float_class(self, t, _):
        mask = f"i32 {self.rng.randrange(1024)}"
        return t.of("i1"), self.call(t.of("i1"), "is.fpclass", *self.args(t, 1), mask)

    def float_resize(self, t, name):
        to = t if t.of(name).bits == t.bits else t.of(name)
        return to, self.float_cast(self.value(t), t, to)

    def float_scale(self, t, name):
        n = Type("i32", t.lanes if name == "ldexp" else 0)
        span = self.rng.choice((20, 300, 2200) if name == "ldexp" else (6, 40))
        x = self.emit(f"sub {n} {self.below(n, 2 * span)}, {n.splat(span)}")
        if name == "powi":  # With a constant, the order of the products may vary.
            self.do(f"store volatile i32 {x}, ptr %hidden")
            x = self.emit("load volatile i32, ptr %hidden")
        through = "double" if name == "ldexp" else "float"
        return t, self.float_call(t, name, 1, f"{n} {x}", through=through)

    def float_split(self, t, how):
        name, field = how.split(":")
        narrow, t = t, self.widened(t)
        second = t.of("i32") if name == "frexp" else t
        x = self.float_cast(self.value(narrow), narrow, t)
        pair = self.call(f"{{{t}, {second}}}", name, f"{t} {x}")
        part = self.emit(f"extractvalue {{{t}, {second}}} {pair}, {field}")
        if how != "frexp:1":
            return narrow, self.float_cast(part, t, narrow)
        finite = self.call(t.of("i1"), "is.fpclass", f"{t} {x}", "i32 504")
        return second, self.select(second, finite, part, "zeroinitializer")

    def float_long(self, t, name):
        t, to = Type(t.element), Type("i64")
        x = self.value(t)
        fits = self.emit(f"fcmp olt {t} {self.call(t, 'fabs', f'{t} {x}')}, 32768.0")
        x = self.select(t, fits, x, "0.0")
        wide = self.widened(t)
        return to, self.call(to, name, f"{wide} {self.float_cast(x, t, wide)}")

    def float_reduce(self, t, op):
        start = self.args(Type(t.element), 1) if op in ("fadd", "fmul") else []
        x = self.args(Type(t.element, t.lanes or 4), 1)
        t = Type(t.element)
        return t, self.positive_zero(t, self.call(t, f"vector.reduce.{op}", *start, *x))

    def float_library(self, t, name):
        return t, self.float_call(t, name, 2 if name in ("pow", "atan2") else 1)

    def plain_nan(self, t, x):
        """The bits of a NaN may vary, even through a select of a constant one."""
        whole, top = t.of(f"i{t.bits}"), 1 << t.bits - 1
        nan = whole.splat(top - (1 << FLOATS[t.element][1] - 1))
        bits = self.emit(f"bitcast {t} {x} to {whole}")
        # A mask would become an fabs, which loses a bfloat's sign on x86.
        flipped = self.emit(f"xor {whole} {bits}, {whole.splat(top)}")
        size = self.call(whole, "umin", f"{whole} {bits}", f"{whole} {flipped}")
        size = self.call(whole, "umin", f"{whole} {size}", f"{whole} {nan}")
        sign = self.emit(f"and {whole} {bits}, {whole.splat(top)}")
        is_nan = self.emit(f"fcmp uno {t} {x}, {x}")
        sign = self.select(whole, is_nan, "zeroinitializer", sign)
        bits = self.emit(f"or {whole} {size}, {sign}")
        return self.emit(f"bitcast {whole} {bits} to {t}")

    def digest(self, t, x):
        i64, total = Type("i64"), "0"
        for lane in range(t.lanes or 1):
            part = self.emit(f"extractelement {t} {x}, i32 {lane}") if t.lanes else x
            whole = Type(f"i{t.bits}")
            if t.is_float:
                part = self.emit(f"bitcast {t.element} {part} to {whole}")
            for shift in range(0, t.bits, 64):
                word = self.resize(
                    self.emit(f"lshr {whole} {part}, {shift}"), whole, i64
                )
                total = self.emit(f"mul i64 {total}, 1099511628211")
                total = self.emit(f"add i64 {total}, {word}")
        return total

    def step(self, slot, method, t, how):
        """Returns the line for slots.txt."""
        result, x = getattr(self, method)(t, how)
        tolerance = "0 0"
        if method == "float_library":
            bits, fraction, _, relative = FLOATS[t.element]
            tiniest = 2.0 ** (2 - (1 << bits - fraction - 2) - fraction)
            tolerance = f"{relative} {4 * tiniest}"
            if t.lanes:
                x = self.emit(f"extractelement {t} {x}, i32 {t.lanes - 1}")
            if t.bits < 64:
                x = self.emit(f"fpext {t.element} {x} to double")
            x = self.emit(f"bitcast double {x} to i64")
        else:
            if result.is_float:
                x = self.plain_nan(result, x)
            self.pool.setdefault(result, []).append(x)
            x = self.digest(result, x)
        place = self.emit(f"getelementptr i64, ptr %out, i32 {slot}")
        self.do(f"store i64 {x}, ptr {place}")
        return f"{tolerance} {self.name}: {method} {how} {t} -> {result}"

    def text(self):
        return "\n".join(
            [
                f"define void @{self.name}({PARAMETERS}) noinline {{",
                "entry:",
                "  %stack = alloca [520 x i8], align 256",
                "  %hidden = alloca ptr",
                *self.lines,
                "  ret void",
                "}",
            ]
        )


def with_floats(ops):
    return " ".join(f"{op}:{name}" for op in ops.split() for name in FLOATS)


PARAMETERS = "i32 %row, ptr %out, ptr %heap, ptr %shared"
STEPS = {
    "op_select": "-",
    "op_branch": "-",
    "op_call": "direct pointer struct array",
    "op_memory": "aligned odd",
    "op_global": "alone field packed",
    "op_lanes": "extract insert bitcast shuffle",
    "op_bytes": "memcpy memmove memset",
    "int_atomic": "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap "
    "usub_cond usub_sat cmpxchg",
    "int_binary": "add sub mul udiv sdiv urem srem and or xor shl lshr ashr",
    "int_compare": "eq ne ult ule sgt sge",
    "int_intrinsic": "abs ctlz cttz ctpop bswap bitreverse fshl fshr smin smax umin umax "
    "sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat scmp ucmp",
    "int_overflow": "sadd uadd ssub usub smul umul",
    "int_reduce": "add mul and or xor smin smax umin umax",
    "int_resize": "sext zext",
    "int_convert": with_floats("sitofp uitofp"),
    "int_truncate": with_floats("fptosi fptoui fptosi.sat fptoui.sat"),
    "float_atomic": "xchg fadd fsub fmin fmax fminimum fmaximum",
    "float_binary": "fadd fsub fmul fdiv frem",
    "float_negate": "-",
    "float_compare": "oeq one olt oge ord uno ueq une ugt ule",
    "float_unary": "fabs sqrt floor ceil trunc rint nearbyint round roundeven canonicalize",
    "float_pair": "copysign minnum maxnum minimum maximum minimumnum maximumnum",
    "float_fma": "-",
    "float_class": "-",
    "float_resize": " ".join(FLOATS),
    "float_scale": "ldexp powi",
    "float_split": "frexp:0 frexp:1 modf:0 modf:1",
    "float_long": "lround llround lrint llrint",
    "float_reduce": "fadd fmul fmin fmax fminimum fmaximum",
    "float_library": "sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log "
    "log2 log10 pow",
}


def program(seed, count, is_reference=False):
    """Returns the text, and the lines of slots.txt."""
    rng = random.Random(seed)
    kinds = {"int": [f"i{bits}" for bits in WIDTHS], "float": list(FLOATS) * 2}
    kinds["op"] = kinds["int"] + list(FLOATS)
    choices = {}
    for method, variants in STEPS.items():
        for element in kinds[method.split("_")[0]]:
            choices.setdefault(element, []).extend(
                (method, v) for v in variants.split()
            )
    top, slots, calls = {}, [], []
    while len(slots) < count:
        # The steps of a function share a type, so that they feed each other.
        function = Function(rng, f"f{len(calls)}", top, is_reference)
        t = Type(rng.choice(kinds["int"] + kinds["float"]), rng.choice(LANES))
        if t.bits > 64 and t.lanes > 2:
            t = Type(t.element)
        for method, how in rng.sample(choices[t.element], STEPS_IN_FUNCTION):
            slots.append(function.step(len(slots), method, t, how))
        top[function.name] = function.text()
        calls.append(f"  call void @{function.name}({PARAMETERS})")
    lines = [
        *top.values(),
        f"define void @all({PARAMETERS}) {{",
        *calls,
        "  ret void",
        "}",
    ]
    return "\n".join(lines) + "\n", slots


KERNEL = """\
@cells = internal addrspace(3) global [{rows} x i64] undef
declare void @all(i32, ptr, ptr, ptr)
define ptx_kernel void @run(ptr %results, ptr %cells) {{
  %row = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %out = getelementptr [{slots} x i64], ptr %results, i32 %row
  %heap = getelementptr i64, ptr %cells, i32 %row
  %shared = getelementptr i64, ptr addrspacecast (ptr addrspace(3) @cells to ptr), i32 %row
  call void @all(i32 %row, ptr %out, ptr %heap, ptr %shared)
  ret void
}}
"""

MAIN = """\
declare void @all(i32, ptr, ptr, ptr)
declare i64 @write(i32, ptr, i64)
define i32 @main() {{
entry:
  %out = alloca [{slots} x i64]
  %cell = alloca i64
  br label %next
next:
  %row = phi i32 [0, %entry], [%after, %next]
  call void @all(i32 %row, ptr %out, ptr %cell, ptr %cell)
  call i64 @write(i32 1, ptr %out, i64 {size})
  %after = add i32 %row, 1
  %more = icmp ult i32 %after, {rows}
  br i1 %more, label %next, label %done
done:
  ret i32 0
}}
"""


def main():
    seed, count = int(sys.argv[1]), int(sys.argv[2])
    text, slots = program(seed, count)
    folder = Path(sys.argv[3])
    folder.mkdir(parents=True, exist_ok=True)
    sizes = {"rows": ROWS, "slots": len(slots), "size": 8 * len(slots)}
    (folder / "program.ll").write_text(text)
    (folder / "reference.ll").write_text(program(seed, count, is_reference=True)[0])
    (folder / "kernel.ll").write_text(KERNEL.format(**sizes))
    (folder / "main.ll").write_text(MAIN.format(**sizes))
    (folder / "slots.txt").write_text("\n".join(slots) + "\n")


if __name__ == "__main__":
    main()
