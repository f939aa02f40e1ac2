"""Records that go into calls and come back, in each way that IR has for it."""

from typing import NamedTuple

from generate import Type

from .ir import I64, Builder

SCALARS = [
    "i1",
    "i8",
    "i8",
    "i16",
    "i24",
    "i32",
    "i64",
    "i128",
    "half",
    "float",
    "double",
]
WAYS = ("value", "value", "byval", "sret", "pointer", "recursion")


class Record(NamedTuple):
    text: str
    fields: list  # The indices of each scalar or vector in it, and its type.


def record(rng, depth=0):
    choice = rng.random()
    if depth == 2 or choice < (0.15, 0.7)[depth]:
        t = Type(rng.choice(SCALARS))
        if t.bits in (8, 16, 32, 64) and rng.random() < 0.25:
            t = Type(t.element, rng.choice((2, 3, 4)))
        return Record(str(t), [("", t)])
    if rng.random() < 0.3:
        parts = [record(rng, depth + 1)] * rng.randint(1, 4)
        text = f"[{len(parts)} x {parts[0].text}]"
    else:
        parts = [record(rng, depth + 1) for _ in range(rng.randint(1, 4))]
        text = "{" + ", ".join(part.text for part in parts) + "}"
        text = f"<{text}>" if rng.random() < 0.2 else text
    return Record(
        text,
        [
            (f", {i}{path}", t)
            for i, part in enumerate(parts)
            for path, t in part.fields
        ],
    )


class Calls(Builder):
    def put(self, r, whole, field, x):
        path, t = field
        return self.emit(f"insertvalue {r.text} {whole}, {t} {x}{path}") if path else x

    def get(self, r, whole, field):
        return (
            self.emit(f"extractvalue {r.text} {whole}{field[0]}") if field[0] else whole
        )

    def callee(self, r, way, align, field):
        """A function that returns its record with `field` replaced."""
        outer, self.lines = self.lines, []
        t = field[1]
        extension = (
            self.rng.choice(("", "signext ", "zeroext "))
            if not (t.is_float or t.lanes)
            else ""
        )
        parameters = {"%x": f"{r.text} ", "%new": f"{t} {extension}", "%depth": "i64 "}
        x = "%x"
        if way in ("byval", "sret"):
            parameters["%x"] = f"ptr byval({r.text}) align {align} "
            x = self.emit(f"load {r.text}, ptr %x, align {align}")
            # The caller must not see this.
            self.do(f"store volatile i8 90, ptr %x, align {align}")
        x = self.put(r, x, field, "%new")
        order = list(parameters.items())
        self.rng.shuffle(order)
        result = r.text
        if way == "sret":
            order.insert(0, ("%result", f"ptr sret({r.text}) align {align} "))
            self.do(f"store {r.text} {x}, ptr %result, align {align}")
            result, x = "void", ""
        elif way == "recursion":
            less = self.emit("sub i64 %depth, 1")
            self.do(
                f"br i1 {self.emit('icmp eq i64 %depth, 0')}, label %last, label %deeper"
            )
            self.lines += ["last:", f"ret {result} {x}", "deeper:"]
            values = {"%x": "%x", "%new": "%new", "%depth": less}
            x = self.emit(
                f"call {result} @SELF({', '.join(kind + values[n] for n, kind in order)})"
            )
            x = self.put(r, x, r.fields[0], self.get(r, "%x", r.fields[0]))
        self.do(f"ret {result} {x}")
        body, self.lines = self.lines, outer
        attributes = self.rng.choice(("noinline", "noinline", "noinline optnone"))
        name = self.function(
            result, ", ".join(kind + n for n, kind in order), body, attributes
        )
        self.top[name] = self.top[name].replace("@SELF", name)
        return name, result, order

    def step(self, r, x, way):
        field, align = self.rng.choice(r.fields), self.rng.choice((1, 4, 8, 16, 32))
        name, result, order = self.callee(r, way, align, field)
        values = {"%x": x, "%new": self.operand(field[1]), "%depth": self.up_to(2)}
        if way in ("byval", "sret"):
            values["%x"], values["%result"] = (
                self.alloca(r.text, align) for _ in range(2)
            )
            self.do(f"store {r.text} {x}, ptr {values['%x']}, align {align}")
        if way == "pointer":
            name = self.hidden(name)
        call = (
            f"call {result} {name}({', '.join(kind + values[n] for n, kind in order)})"
        )
        if way == "sret":
            self.do(call)
            y = self.emit(f"load {r.text}, ptr {values['%result']}, align {align}")
        else:
            y = self.emit(call)
        if way in ("byval", "sret") and len(r.fields) > 1:
            own = self.emit(f"load {r.text}, ptr {values['%x']}, align {align}")
            y = self.put(r, y, r.fields[0], self.get(r, own, r.fields[0]))
        return y


def generate(case, rng):
    b, r, x = Calls(rng, 64), record(rng), "poison"
    for field in r.fields:
        x = b.put(r, x, field, b.operand(field[1]))
    ways = rng.choices(WAYS, k=rng.randint(1, 2))
    for way, seed in case.kept([(way, rng.getrandbits(32)) for way in ways]):
        rng.seed(seed)
        x = b.step(r, x, way)
    for i, field in enumerate(r.fields):
        b.store(I64, b.digest(field[1], b.get(r, x, field)), 8 * i)
    return b.finish([f"{way} {r.text}" for way in ways], 8 * len(r.fields))
