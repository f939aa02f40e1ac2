"""Pointers into each address space, null in some threads, that are passed around
and then tested. A null pointer must stay null, and no other become so."""

from .ir import I1, I32, I64, Builder

WORDS = 4
SPACES = (
    "shared",
    "shared",
    "local",
    "global",
    "constant",
    "table",
    "input",
    "results",
)


class Pointers(Builder):
    def words(self, space):
        """A pointer to WORDS words that all have values."""
        if space == "input":
            return self.at("%row", self.reader.take("words", "noise", 4 * WORDS))
        if space in ("constant", "table"):
            values = ", ".join(f"i32 {self.rng.getrandbits(31)}" for _ in range(WORDS))
            kind = "addrspace(4) " if space == "constant" else ""
            name = self.variable(f"{kind}constant [{WORDS} x i32] [{values}]")
            return f"addrspacecast (ptr {kind}{name} to ptr)" if kind else name
        start = (
            self.at("%out", 16)
            if space == "results"
            else self.own_part(space, 4 * WORDS)
        )
        for i in range(WORDS):
            self.do(f"store i32 {self.load(I32, 'noise')}, ptr {self.at(start, 4 * i)}")
        return start

    def word(self):
        start = self.rng.choice(self.starts)
        if self.rng.random() < 0.5:
            return self.at(start, 4 * self.rng.randrange(WORDS))
        return self.emit(
            f"getelementptr inbounds i32, ptr {start}, i64 {self.up_to(WORDS - 1)}"
        )

    def other(self):
        return "null" if self.rng.random() < 0.5 else self.word()

    def is_null(self, p):
        if self.rng.random() < 0.25:
            return self.emit(f"icmp eq i64 {self.emit(f'ptrtoint ptr {p} to i64')}, 0")
        return self.emit(f"icmp eq ptr {p}, null")

    def unless(self, condition, t, otherwise, make):
        """`otherwise` if the condition holds; else what `make` emits, in a branch."""
        before, side, join = self.block, self.fresh("side"), self.fresh("join")
        self.do(f"br i1 {condition}, label %{join}, label %{side}")
        self.label(side)
        x = make()
        self.do(f"br label %{join}")
        self.label(join)
        return self.emit(f"phi {t} [{otherwise}, %{before}], [{x}, %{side}]")

    def by_select(self, p):
        return self.emit(f"select i1 {self.coin()}, ptr {p}, ptr {self.other()}")

    def by_branch(self, p):
        def side():
            self.do("store volatile i32 1, ptr " + self.at("%out", 12))
            return self.other()

        return self.unless(self.coin(), "ptr", p, side)

    def by_loop(self, p):
        """Keeps the last of the words that a mask picks."""
        start, count, mask = (
            self.rng.choice(self.starts),
            self.up_to(WORDS - 1),
            self.load(I64, "noise"),
        )
        before, loop, done = self.block, self.fresh("loop"), self.fresh("done")
        self.do(f"br label %{loop}")
        self.label(loop)
        i = self.emit(f"phi i64 [0, %{before}], [%{loop}.next, %{loop}]")
        best = self.emit(f"phi ptr [{p}, %{before}], [%{loop}.best, %{loop}]")
        picked = self.emit(f"trunc i64 {self.emit(f'lshr i64 {mask}, {i}')} to i1")
        here = self.emit(f"getelementptr inbounds i32, ptr {start}, i64 {i}")
        self.do(f"%{loop}.best = select i1 {picked}, ptr {here}, ptr {best}")
        self.do(f"%{loop}.next = add i64 {i}, 1")
        self.do(
            f"br i1 {self.emit(f'icmp ult i64 {i}, {count}')}, label %{loop}, label %{done}"
        )
        self.label(done)
        return f"%{loop}.best"

    def by_call(self, p):
        body = ["%r = select i1 %keep, ptr %p, ptr null", "ret ptr %r"]
        callee = self.function(
            "ptr", "ptr %p, i1 %keep", body, self.rng.choice(("noinline", ""))
        )
        return self.emit(f"call ptr {callee}(ptr {p}, i1 {self.coin()})")

    def by_memory(self, p):
        slot = self.own_part(self.rng.choice(("local", "shared", "global")), 16)
        self.do(f"store ptr {p}, ptr {slot}")
        self.do(f"store ptr {self.other()}, ptr {self.at(slot, 8)}")
        return self.emit(
            f"load ptr, ptr {self.emit(f'getelementptr ptr, ptr {slot}, i64 {self.up_to(1)}')}"
        )

    def by_integer(self, p):
        return self.emit(f"inttoptr i64 {self.emit(f'ptrtoint ptr {p} to i64')} to ptr")

    def by_vector(self, p):
        x = self.emit(f"insertelement <2 x ptr> zeroinitializer, ptr {p}, i32 0")
        return self.emit(f"extractelement <2 x ptr> {x}, i64 {self.up_to(1)}")

    def by_detour(self, p):
        """Leaves the object, and comes back."""
        distance = self.rng.choice((4, 4096, 1 << 24, 1 << 32, self.load(I64)))
        away = self.emit(
            f"getelementptr i8, ptr {p}, i64 {self.emit(f'sub i64 0, {distance}')}"
        )
        away = self.hidden(away) if self.rng.random() < 0.5 else away
        return self.emit(f"getelementptr i8, ptr {away}, i64 {distance}")

    def by_static(self, p):
        """Takes one from a table whose pointers lie beside their object."""
        start, offset = self.words("table"), self.rng.choice((-4, 0, 4, 4 * WORDS))
        entries = ", ".join(
            f"ptr getelementptr (i8, ptr {start}, i64 {offset + i})" for i in (0, 4)
        )
        table = self.variable(f"constant [2 x ptr] [{entries}]")
        entry = self.emit(
            f"load ptr, ptr {self.emit(f'getelementptr ptr, ptr {table}, i64 {self.up_to(1)}')}"
        )
        entry = self.emit(f"getelementptr i8, ptr {entry}, i64 {-offset}")
        return self.emit(f"select i1 {self.coin()}, ptr {p}, ptr {entry}")

    def see_null(self, p):
        self.store(I1, self.is_null(p))

    def see_null_in_callee(self, p):
        callee = self.function(
            "i1", "ptr %p", ["%r = icmp eq ptr %p, null", "ret i1 %r"]
        )
        self.store(I1, self.emit(f"call i1 {callee}(ptr {p})"), 1)

    def see_null_in_memory(self, p):
        self.store(I1, self.is_null(self.hidden(p)), 2)

    def see_equal(self, p):
        self.store(I1, self.emit(f"icmp eq ptr {p}, {self.word()}"), 3)

    def see_value(self, p):
        self.store(
            I32,
            self.unless(
                self.is_null(p), I32, 9, lambda: self.emit(f"load i32, ptr {p}")
            ),
            4,
        )


WAYS = ["select", "select", "branch", "branch", "loop", "loop", "call", "memory"]
WAYS += ["integer", "vector", "detour", "static"]
SIGHTS = ("null", "null_in_callee", "null_in_memory", "equal", "value")


def generate(case, rng):
    b = Pointers(rng, 64)
    spaces = rng.sample(SPACES, rng.choice((1, 1, 1, 2)))
    b.starts = [b.words(space) for space in spaces]
    p = b.other()
    steps = [f"by_{way}" for way in rng.choices(WAYS, k=rng.randint(1, 3))]
    steps += [f"see_{sight}" for sight in rng.sample(SIGHTS, 2)]
    for name, seed in case.kept([(name, rng.getrandbits(32)) for name in steps]):
        rng.seed(seed)
        p = getattr(b, name)(p) or p
    return b.finish([f"{name} {' '.join(spaces)}" for name in steps], 16 + 4 * WORDS)
