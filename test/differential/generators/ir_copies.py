"""Copies, moves, fills and swaps between two buffers, in any address spaces."""

from typing import NamedTuple

from ..kernel import ROW
from .ir import I8, I64, ROLLED, SPACES, Builder

WRITABLE = ("results", "global", "shared", "local")
READ_ONLY = ("input", "constant", "table")
SIZES = (1, 2, 3, 4, 7, 8, 12, 15, 16, 17, 24, 32, 48, 63, 64, 65, 127, 128, 129, 256)
ELEMENTS = {"i8": 1, "i16": 2, "half": 2, "i32": 4, "float": 4, "i64": 8, "double": 8}


class Buffer(NamedTuple):
    space: str
    what: str
    pointer: str
    kind: str = "ptr"


class Copies(Builder):
    def __init__(self, rng):
        super().__init__(rng, 32)
        self.size = rng.choice((32, 64, 160, 288, 288, 544))
        self.inlining = rng.choice(("noinline", "noinline", ""))

    def each_word(self, result, parameters, body, last):
        """A function that loops over the words of a buffer at %p."""
        lines = [
            "entry:",
            "br label %loop",
            "loop:",
            "%i = phi i32 [0, %entry], [%next, %loop]",
            "%state = phi i64 [%seed, %entry], [%new, %loop]",
            "%word = getelementptr i64, ptr %p, i32 %i",
            "%mixed = mul i64 %state, 6364136223846793005",
            *body,
            "%next = add i32 %i, 1",
            f"%more = icmp ult i32 %next, {self.size // 8}",
            f"br i1 %more, label %loop, label %done, {ROLLED}",
            "done:",
            last,
        ]
        return self.function(result, parameters, lines, self.inlining)

    def fill(self, pointer):
        body = ["%new = add i64 %mixed, 1", "store i64 %new, ptr %word"]
        name = self.each_word("void", "ptr %p, i64 %seed", body, "ret void")
        self.do(f"call void {name}(ptr {pointer}, i64 {self.load(I64, 'noise')})")

    def digest_of(self, pointer):
        body = [
            "%x = load i64, ptr %word",
            "%turned = call i64 @llvm.fshl(i64 %mixed, i64 %mixed, i64 29)",
            "%new = add i64 %turned, %x",
        ]
        name = self.each_word("i64", "ptr %p, i64 %seed", body, "ret i64 %new")
        return self.emit(f"call i64 {name}(ptr {pointer}, i64 1)")

    def place(self, space, index):
        if space == "input":
            self.reader.reads.append(("buffer", ROW - self.size, self.size))
            return self.at("%row", ROW - self.size)
        if space in READ_ONLY:
            data = "".join(f"\\{byte:02X}" for byte in self.rng.randbytes(self.size))
            kind = "addrspace(4) " if space == "constant" else ""
            name = self.variable(
                f'{kind}constant [{self.size} x i8] c"{data}", align 32'
            )
            return f"addrspacecast (ptr {kind}{name} to ptr)" if kind else name
        if space == "results":
            pointer = self.at("%out", 32 + index * self.size)
        else:
            pointer = self.own_part(space, self.size, 32)
        self.fill(pointer)
        return pointer

    def buffer(self, spaces, index):
        space = self.rng.choice(spaces)
        pointer, how = self.place(space, index), self.rng.random()
        if how < 0.2:
            return Buffer(space, f"hidden {space}", self.hidden(pointer))
        if how < 0.3:
            other = self.rng.choice([s for s in spaces if s not in ("results", space)])
            either = self.emit(
                f"select i1 {self.coin()}, ptr {pointer}, ptr {self.place(other, index)}"
            )
            return Buffer(
                "input" if other in READ_ONLY else space, f"{space} or {other}", either
            )
        if how < 0.45 and space in SPACES:
            kind = f"ptr addrspace({SPACES[space]})"
            return Buffer(
                space,
                f"typed {space}",
                self.emit(f"addrspacecast ptr {pointer} to {kind}"),
                kind,
            )
        return Buffer(space, space, pointer)

    def generic(self, buffer):
        if buffer.kind == "ptr":
            return buffer.pointer
        return self.emit(f"addrspacecast {buffer.kind} {buffer.pointer} to ptr")

    def within(self, buffer, size, least=1):
        """A place for `size` bytes, and its alignment."""
        align = max(least, self.rng.choice((1, 2, 4, 4, 8, 16, 16, 32)))
        last = (self.size - size) // align
        if self.rng.random() < 0.3:
            offset = self.emit(f"mul i64 {self.up_to(last)}, {align}")
        else:
            offset = align * self.rng.choice(
                (0, min(1, last), self.rng.randint(0, last))
            )
        return self.at(buffer.pointer, offset, buffer.kind), align

    def argument(self, buffer, size):
        pointer, align = self.within(buffer, size)
        return f"{buffer.kind} align {align} {pointer}"

    def length(self):
        """The most bytes, the operand, and a word for it."""
        most = self.rng.choice(
            (self.rng.choice(SIZES), self.rng.randint(0, self.size), self.size - 32)
        )
        most = min(most, self.size)
        if self.rng.random() < 0.55:
            return most, f"{self.rng.choice(('i64', 'i64', 'i32'))} {most}", str(most)
        unit = self.rng.choice((1, 1, 2, 4, 8, 16))
        n = self.emit(f"mul nuw i64 {self.up_to(most // unit)}, {unit}")
        if self.rng.random() < 0.2:
            return most, f"i32 {self.emit(f'trunc i64 {n} to i32')}", "variable"
        return most, f"i64 {n}", "variable"

    def intrinsic(self, name, to, source):
        most, length, word = self.length()
        if name == "memset":
            what = f"i8 {self.rng.choice((self.load(I8, 'noise'), 0, self.rng.randrange(256)))}"
        else:
            what = self.argument(source, most)
        volatile = str(self.rng.random() < 0.05).lower()
        self.do(
            f"call void @llvm.{name}({self.argument(to, most)}, {what}, {length}, i1 {volatile})"
        )
        return word

    def wide_type(self):
        """A type without padding, and its size."""
        element, each = self.rng.choice(list(ELEMENTS.items()))
        count = min(self.rng.choice((2, 4, 8, 16, 32, 64)), 64 if each > 1 else 32)
        while count * each > min(self.size // 2, 256):
            count //= 2
        forms = [f"<{count} x {element}>"] * 3 + [f"[{count} x {element}]"]
        forms.append(f"{{[{count // 2} x {element}], <{count // 2} x {element}>}}")
        if count * each <= 64:
            forms.append(f"i{count * each * 8}")
        return self.rng.choice(forms), count * each

    def by_value(self, name, to, source):
        """Loads and stores wide values. Each load comes before every store."""
        t, size = self.wide_type()
        # Hundreds of single bytes keep ptxas busy, so they are rare.
        least = size // 16 if self.rng.random() < 0.9 else 1
        here, there = (
            "{} {}, align {}".format(buffer.kind, *self.within(buffer, size, least))
            for buffer in (to, source)
        )
        x = self.emit(f"load {t}, {there}")
        if name == "swap":
            self.do(f"store {t} {self.emit(f'load {t}, {here}')}, {there}")
        elif name == "take":
            self.do(f"store {t} zeroinitializer, {there}")
        self.do(f"store {t} {x}, {here}")
        return t

    def step(self, buffers):
        name = self.rng.choice(
            (
                "memcpy",
                "memcpy",
                "memmove",
                "memmove",
                "memset",
                "assign",
                "swap",
                "take",
            )
        )
        to, source = buffers
        if source.space in WRITABLE and self.rng.random() < 0.3:
            to, source = source, to
        overlaps = name != "memcpy" and self.rng.random() < 0.25
        if overlaps or (name in ("swap", "take") and source.space in READ_ONLY):
            source = to
            if self.rng.random() < 0.3:
                source = Buffer(
                    to.space, "itself, hidden", self.hidden(self.generic(to))
                )
        what = (self.intrinsic if name.startswith("mem") else self.by_value)(
            name, to, source
        )
        origin = (
            ""
            if name == "memset"
            else f" from {'itself' if source is to else source.what}"
        )
        return f"{name} {what} to {to.what}{origin}"


def generate(case, rng):
    b = Copies(rng)
    buffers = [b.buffer(WRITABLE, 0), b.buffer(WRITABLE + READ_ONLY, 1)]
    steps = []
    for i in range(rng.choice((1, 1, 1, 2))):
        start = len(b.lines)
        steps.append(b.step(buffers))
        if not case.keeps(i):
            del b.lines[start:]
    for i, buffer in enumerate(buffers):
        if buffer.space in WRITABLE and buffer.what != "results":
            b.store(I64, b.digest_of(b.generic(buffer)), 8 * i)
    used = [i + 1 for i, buffer in enumerate(buffers) if "results" in buffer.what]
    return b.finish(steps, 32 + b.size * max(used, default=0))
