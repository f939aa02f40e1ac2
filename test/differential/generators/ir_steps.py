"""The operations of a chain, beyond those of generate.py: the shapes that
instruction selection and ptxas fold.

A step takes the chain's value as its first `value()`, and returns a type and a
result. For a flag such as `nsw`, an operand is first made to fit, and then hidden
from the optimizer, which would otherwise see through the pair and drop the flag.
"""

from generate import WIDTHS, Type

from .ir import I32, Builder

PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]
FLOAT_PREDICATES = [u + p for u in "ou" for p in ("eq", "ne", "lt", "le", "gt", "ge")]


class Steps(Builder):
    def __init__(self, rng, is_reference):
        super().__init__(rng, 256, is_reference)
        self.pending = None  # The chain's type and value, until a step takes it.
        self.loaded = ()
        self.nan_varies = False

    def value(self, t):
        if self.pending and self.pending[0] == t:
            x, self.pending = self.pending[1], None
            return x
        choice, pick = self.rng.random(), self.rng.random()
        earlier = [x for kind, x in self.loaded if kind == t]
        if earlier and choice < 0.2:
            return earlier[int(pick * len(earlier))]
        # Machine instructions negate, invert and extend their operands for free.
        if choice > 0.93 and not t.is_float and t.bits in (16, 32, 64):
            narrow = t.of(f"i{t.bits // 2}")
            return self.emit(
                f"{'sext' if pick < 0.5 else 'zext'} {narrow} {self.load(narrow)} to {t}"
            )
        x = self.load(t)
        self.loaded += ((t, x),)
        if choice > 0.85 and t.is_float:
            return self.with_sign(t, x, "neg" if pick < 0.6 else "abs")
        if choice > 0.85:
            return self.emit(f"sub {t} {t.splat(0 if pick < 0.7 else -1)}, {x}")
        return x

    def operand(self, t):
        if self.rng.random() > 0.3:
            return self.value(t)
        if t.lanes and self.rng.random() < 0.6:
            return t.splat(self.constant(Type(t.element)))
        return self.constant(t)

    def pair(self, t):
        a, b = self.value(t), self.operand(t)
        return (b, a) if self.rng.random() < 0.3 else (a, b)

    def args(self, t, count):
        args = super().args(t, count)
        self.rng.shuffle(args)
        return args

    def any_integer(self, t):
        widths = WIDTHS if self.rng.random() < 0.15 else (8, 16, 32, 32, 64, 64)
        return t.of(
            f"i{self.rng.choice([w for w in widths if w <= 64 or t.lanes <= 2])}"
        )

    def convert(self, x, t, to, extend):
        if t.bits >= to.bits:
            return self.resize(x, t, to)
        return self.emit(f"{extend} {t} {x} to {to}")

    def count_below(self, t):
        edges = (1, t.bits - 1, t.bits - 1, t.bits // 2, t.bits - 2, 8, 16, 24)
        return self.rng.choice((*edges, *[self.rng.randrange(t.bits)] * 4)) % t.bits

    def negate(self, t, _):
        return t, self.emit(f"sub {t} zeroinitializer, {self.value(t)}")

    def invert(self, t, _):
        return t, self.emit(f"xor {t} {self.value(t)}, {t.splat(-1)}")

    def arithmetic(self, t, op):
        return t, self.emit(f"{op} {t} {', '.join(self.pair(t))}")

    def no_wrap(self, t, how):
        op, flag = how.split(":")
        a, b = self.pair(t)
        pair = f"{{{t}, {t.of('i1')}}}"
        both = self.call(pair, f"{flag[1]}{op}.with.overflow", f"{t} {a}", f"{t} {b}")
        wraps = self.emit(f"extractvalue {pair} {both}, 1")
        if b.startswith("%"):
            b = self.opaque_copy(t, self.select(t, wraps, "zeroinitializer", b))
        else:  # A constant stays one.
            safe = b if op == "sub" else "zeroinitializer"
            a = self.opaque_copy(t, self.select(t, wraps, safe, a))
        return t, self.emit(f"{op} {flag} {t} {a}, {b}")

    def shift(self, t, how):
        op, _, flag = how.partition(":")
        x, count = self.value(t), t.splat(self.count_below(t))
        if flag:
            back = {"nsw": "ashr", "nuw": "lshr", "exact": "shl"}[flag]
            shifted = self.emit(f"{op} {t} {x}, {count}")
            x = self.opaque_copy(t, self.emit(f"{back} {t} {shifted}, {count}"))
        return t, self.emit(f"{op} {flag} {t} {x}, {count}")

    def opaque_copy(self, t, x):
        slot = self.alloca(t, 16)
        self.do(f"store volatile {t} {x}, ptr {slot}, align 16")
        return self.emit(f"load volatile {t}, ptr {slot}, align 16")

    def guarded_shift(self, t, how):
        op, guard = how.split(":")
        kind = t if self.rng.random() < 0.6 else self.any_integer(t)
        if kind.bits < 16 and t.bits > 1 << kind.bits - 1:
            kind = t
        x, count = self.pair(t) if kind == t else (self.value(t), self.value(kind))
        last = kind.splat(t.bits - 1)
        if guard == "mask":
            count = self.emit(f"and {kind} {count}, {last}")
        elif guard == "clamp":
            count = self.call(kind, "umin", f"{kind} {count}", f"{kind} {last}")
        shifted = self.emit(f"{op} {t} {x}, {self.resize(count, kind, t)}")
        if guard in ("mask", "clamp"):
            return t, shifted
        beyond = "zeroinitializer"
        if op == "ashr" and self.rng.random() < 0.7:
            beyond = self.emit(f"ashr {t} {x}, {t.splat(t.bits - 1)}")
        if guard == "below":
            fits = self.emit(f"icmp ult {kind} {count}, {kind.splat(t.bits)}")
            return t, self.select(t, fits, shifted, beyond)
        return t, self.select(
            t, self.emit(f"icmp ugt {kind} {count}, {last}"), beyond, shifted
        )

    def mask(self, t, op):
        ones = (1 << self.rng.randint(1, t.bits)) - 1
        ones <<= self.rng.choice((0, 0, self.count_below(t)))
        return t, self.emit(
            f"{op} {t} {self.value(t)}, {t.splat(ones % (1 << t.bits))}"
        )

    def bit_field(self, t, op):
        x = self.emit(f"shl {t} {self.value(t)}, {t.splat(self.count_below(t))}")
        return t, self.emit(f"{op} {t} {x}, {t.splat(self.count_below(t))}")

    def rotate(self, t, name):
        x = self.value(t)
        count = (
            t.splat(self.count_below(t)) if self.rng.random() < 0.5 else self.value(t)
        )
        return t, self.call(t, name, f"{t} {x}", f"{t} {x}", f"{t} {count}")

    def disjoint(self, t, _):
        a, b = self.pair(t)
        common = self.emit(f"and {t} {a}, {b}")
        a = self.opaque_copy(t, self.emit(f"xor {t} {a}, {common}"))
        return t, self.emit(f"or disjoint {t} {a}, {b}")

    def widen(self, t, how):
        to, x = t.of(f"i{t.bits * 2}" if t.bits <= 64 else t.element), self.value(t)
        if how == "zext nneg":
            x = self.emit(f"and {t} {x}, {t.splat((1 << t.bits - 1) - 1)}")
            x = self.opaque_copy(t, x)
        return to, self.convert(x, t, to, how)

    def narrow(self, t, how):
        """Truncates, after a clamp to the narrow type's range if `how` says so."""
        to, x = t.of(f"i{max(t.bits // 2, 1)}"), self.value(t)
        half = 1 << to.bits - 1
        clamps = {
            "signed": (("smax", -half), ("smin", half - 1)),
            "unsigned": (("umin", 2 * half - 1),),
            "mixed": (("smax", 0), ("smin", 2 * half - 1)),
        }
        for name, bound in clamps.get(how, ()):
            x = self.call(t, name, f"{t} {x}", f"{t} {t.splat(bound)}")
        return to, self.resize(x, t, to)

    def double_width(self, t, how):
        """The upper half of a product, or an average, in a type twice as wide."""
        op, *extends = how.split(":")
        wide = t.of(f"i{t.bits * 2}" if t.bits <= 64 else t.element)
        a, b = (self.convert(x, t, wide, e) for x, e in zip(self.pair(t), extends))
        x = self.emit(f"{op} {wide} {a}, {b}")
        count = wide.splat(wide.bits // 2 if op == "mul" else 1)
        return t, self.resize(self.emit(f"lshr {wide} {x}, {count}"), wide, t)

    def distance(self, t, sign):
        args = self.args(t, 2)
        high, low = (self.call(t, sign + name, *args) for name in ("max", "min"))
        return t, self.emit(f"sub {t} {high}, {low}")

    def divide_by_constant(self, t, op):
        divisor = self.rng.choice((self.pattern(t), self.rng.randint(-12, 12))) % (
            1 << t.bits
        )
        if divisor in (0, (1 << t.bits) - 1):
            return t, self.value(t)
        return t, self.emit(f"{op} {t} {self.value(t)}, {t.splat(divisor)}")

    def compared(self, t):
        a, b = self.pair(t)
        if t.is_float:
            return (
                a,
                b,
                self.emit(f"fcmp {self.rng.choice(FLOAT_PREDICATES)} {t} {a}, {b}"),
            )
        return a, b, self.emit(f"icmp {self.rng.choice(PREDICATES)} {t} {a}, {b}")

    def choose(self, t, _):
        a, b, condition = self.compared(t)
        arms = self.rng.sample((a, b, self.rng.choice((a, self.operand(t)))), 2)
        return t, self.select(t, condition, *arms)

    def truth(self, t, extend):
        to = t.of(f"i{t.bits}")
        return to, self.convert(self.compared(t)[2], t.of("i1"), to, extend)

    def spread(self, t, _):
        to, x = (
            Type(t.element, self.rng.choice((2, 4)) if t.bits <= 64 else 2),
            self.value(t),
        )
        lane = self.rng.randrange(to.lanes)
        return to, self.emit(
            f"insertelement {to} {self.operand(to)}, {t} {x}, i32 {lane}"
        )

    def regroup(self, t, _):
        """The same bits as lanes of another width."""
        total, x = t.bits * (t.lanes or 1), self.value(t)
        fitting = [b for b in (8, 16, 32, 64) if total % b == 0 and total // b <= 8]
        if not fitting or t.bits % 8:
            return t, x
        bits = self.rng.choice(fitting)
        to = Type(f"i{bits}", 0 if bits == total else total // bits)
        return to, self.emit(f"bitcast {t} {x} to {to}")

    def with_sign(self, t, x, how, source=None):
        if not (self.is_reference and t.bits == 16):
            if how == "neg":
                return self.emit(f"fneg {t} {x}")
            if how == "abs":
                return self.call(t, "fabs", f"{t} {x}")
            return self.call(t, "copysign", f"{t} {x}", f"{t} {source}")
        # A CPU would go through float, which changes a NaN. The copies keep its
        # backend from seeing what the masks do.
        whole = t.of("i16")
        x = self.opaque_copy(whole, self.emit(f"bitcast {t} {x} to {whole}"))
        op, bits = ("xor", 0x8000) if how == "neg" else ("and", 0x7FFF)
        x = self.emit(f"{op} {whole} {x}, {whole.splat(bits)}")
        if source:
            source = self.opaque_copy(
                whole, self.emit(f"bitcast {t} {source} to {whole}")
            )
            sign = self.emit(f"and {whole} {source}, {whole.splat(0x8000)}")
            x = self.emit(f"or {whole} {x}, {sign}")
        return self.emit(f"bitcast {whole} {self.opaque_copy(whole, x)} to {t}")

    def visible(self, t):
        """The chain's value, with bits that are the same on every machine."""
        x = self.value(t)
        if self.nan_varies:
            x, self.nan_varies = self.plain_nan(t, x), False
        return x

    def sign(self, t, how):
        if how == "copy":
            return t, self.with_sign(t, self.value(t), how, self.operand(t))
        if how == "give":
            source = self.visible(t)
            return t, self.with_sign(t, self.operand(t), "copy", source)
        return t, self.with_sign(t, self.value(t), how)

    def bits(self, t, _):
        to = t.of(f"i{t.bits}")
        return to, self.emit(f"bitcast {t} {self.visible(t)} to {to}")

    def sign_of_bits(self, t, how):
        """Takes an integer for a float, which may then be a signalling NaN."""
        name = {16: "half", 32: "float", 64: "double"}.get(t.bits)
        if not name:
            return t, self.value(t)
        real = t.of(name)
        x = self.with_sign(
            real, self.emit(f"bitcast {t} {self.value(t)} to {real}"), how
        )
        return t, self.emit(f"bitcast {real} {x} to {t}")

    def unit_clamp(self, t, how):
        low, high = how.split(":")
        bounds = [(low, "0.0"), (high, "1.0")]
        self.rng.shuffle(bounds)
        wide = self.widened(t)
        x = self.float_cast(self.value(t), t, wide)
        for name, bound in bounds:
            x = self.call(wide, name, f"{wide} {x}", f"{wide} {wide.splat(bound)}")
        x = self.float_cast(x, wide, t)
        return t, self.positive_zero(t, x) if low == "maxnum" else x

    def int_convert(self, t, how):
        if self.is_reference and t.bits > 64 and how.endswith("half"):
            # The CPU's runtime lacks this. Any integer that half holds fits in float.
            to, x = super().int_convert(t, how.replace("half", "float"))
            return t.of("half"), self.float_cast(x, to, t.of("half"))
        return super().int_convert(t, how)

    def to_integer(self, t, op):
        to, wide = self.any_integer(t), self.widened(t)
        # The CPU's runtime cannot take half to a wide integer.
        x = self.float_cast(self.value(t), t, wide)
        self.pending = wide, x
        return self.int_truncate(to, f"{op}:{wide.element}")

    def fixed_lane(self, t, _):
        lane = self.rng.randrange(t.lanes)
        return Type(t.element), self.emit(
            f"extractelement {t} {self.value(t)}, {I32} {lane}"
        )

    def op_memory(self, t, how):
        self.need("%stack = alloca [520 x i8], align 256")
        return super().op_memory(t, how)

    def atomic(self, t, operation):
        if self.need("%hidden = alloca ptr"):
            self.need("%stack = alloca [520 x i8], align 256")
            for name, space in (("%heap", "global"), ("%shared", "shared")):
                self.do(
                    f"{name} = getelementptr i8, ptr {self.own_part(space, 8, 8)}, i32 0"
                )
        return super().atomic(t, operation)

    int_atomic = float_atomic = atomic

    def need(self, alloca):
        """Provides what a step of generate.py counts on. True if it is new."""
        if is_new := f"  {alloca}" not in self.allocas:
            self.allocas.append(f"  {alloca}")
        return is_new
