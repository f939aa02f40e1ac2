"""Threads that pass values to each other, with results that no schedule changes.

Each step changes every thread's `x`, declares the memory that it uses, and ends
with that memory free for the step to run again.
"""

from .rust import Builder

ORDERS = ("Relaxed", "Relaxed", "AcqRel", "SeqCst")
# Where rustc optimizes, it takes a private static for one thread's own.
STATIC = "#[cfg_attr(rustc_optimizes, used)] static"


class Threads(Builder):
    def condition(self):
        rng = self.rng
        return rng.choice(
            (
                f"x >> {rng.randrange(20)} & 1 == 0",
                f"t < {rng.randrange(1, self.threads)}",
                "t % 3 == 0",
                "x % 7 != 0",
            )
        )

    def work(self):
        return self.rng.choice(
            (
                f"x = x.wrapping_mul({self.rng.randrange(3, 999, 2)});",
                "x ^= row.noise[x as usize % 32];",
                "for i in 0..x % 5 { x = x.rotate_left(3) ^ i; }",
            )
        )

    def partner(self):
        n = self.threads
        return self.rng.choice(
            (
                f"(t + {self.rng.randrange(1, n)}) % {n}",
                f"{n - 1} - t",
                "t ^ 1",
                f"x as usize % {n}",
                "0",
            )
        )

    def diverge(self):
        return f"if {self.condition()} {{ {self.work()} }} else {{ {self.work()} }}"

    def shared(self):
        t = self.rng.choice(("u8", "u16", "u32", "u64"))
        return (
            f"shared! {{ unsafe static S: [{t}; {self.threads}]; }} S[t].set(x as {t}); sync_block(); "
            f"x = x.rotate_left(5) ^ S[{self.partner()}].get() as u32; sync_block();"
        )

    def shared_record(self):
        n = self.rng.choice((2, 4, 9, 32))
        return (
            f"shared! {{ unsafe static S: [[u32; {n}]; {self.threads}]; }} let mut r = [x; {n}]; r[t % {n}] = 1; "
            f"S[t].set(r); sync_block(); r = S[{self.partner()}].get(); sync_block(); x = x.rotate_left(5) ^ r[x as usize % {n}];"
        )

    def static(self):
        return (
            f"{STATIC} mut S: [u32; {self.threads}] = [0; {self.threads}]; S[t] = x; sync_block(); "
            f"x = x.rotate_left(5) ^ S[{self.partner()}]; sync_block();"
        )

    def guarded(self):
        """The same test on both sides of a barrier invites a copy of it."""
        return (
            f"shared! {{ unsafe static S: [u32; {self.threads}]; }} let live = {self.condition()}; S[t].set(7); "
            f"if live {{ {self.work()} S[t].set(x); }} sync_block(); "
            f"if live {{ x ^= S[{self.partner()}].get() >> 1; }} sync_block();"
        )

    def flag(self):
        """One thread sets a word that it, or all, have just reset."""
        one = f"t == {self.rng.randrange(self.threads)}"
        if self.rng.random() < 0.5:
            head, put, get = (
                "shared! { unsafe static F: [u32; 1]; }",
                "F[0].set({})",
                "F[0].get()",
            )
        else:
            order = self.rng.choice(("Relaxed", "SeqCst"))
            head = f"{STATIC} F: AtomicU32 = AtomicU32::new(0);"
            put, get = f"F.store({{}}, {order})", f"F.load({order})"
        resets = self.rng.choice(("true", "true", "t == 0"))
        return (
            f"{head} if {resets} {{ {put.format(0)}; }} sync_block(); if {one} {{ {put.format(self.rng.choice('x1'))}; }} "
            f"sync_block(); x = x.wrapping_add({get}); sync_block();"
        )

    def tree(self):
        return (
            "shared! { unsafe static S: [u32; 64]; } if t < 64 { S[t].set(x); } sync_block(); let mut n = 32; "
            "while n > 0 { if t < n { S[t].set(S[t].get().wrapping_add(S[t + n].get())); } sync_block(); n /= 2; } "
            "x ^= S[0].get(); sync_block();"
        )

    def shuffle(self):
        name = self.rng.choice(("shuffle", "shuffle_up", "shuffle_down", "shuffle_xor"))
        lane = self.rng.choice((self.rng.randrange(32), "x % 32"))
        if self.rng.random() < 0.3:
            return (
                f"x ^= (warp::{name}(warp::ALL, x as u64 * 77777, {lane}) >> 9) as u32;"
            )
        return f"x = x.rotate_left(1) ^ warp::{name}(warp::ALL, x, {lane});"

    def guarded_shuffle(self):
        return (
            f"let live = {self.condition()}; let y = if live {{ row.noise[x as usize % 32] }} else {{ 0 }}; "
            f"let y = warp::shuffle_xor(warp::ALL, y, {self.rng.randrange(1, 32)}); if live {{ x ^= y; {self.work()} }}"
        )

    def ballot(self):
        return f"x = x.wrapping_add(warp::ballot(warp::ALL, {self.condition()}));"

    def split_warp(self):
        return (
            f"let live = {self.condition()}; let mask = warp::ballot(warp::ALL, live); "
            f"if live {{ {self.work()} x ^= warp::shuffle(mask, x, mask.trailing_zeros()) >> 1; }} "
            "else { x ^= warp::ballot(!mask, x & 4 == 0); }"
        )

    def warp_exchange(self):
        return (
            f"shared! {{ unsafe static S: [u32; {self.threads}]; }} S[t].set(x); warp::sync(warp::ALL); "
            f"x = x.rotate_left(5) ^ S[t ^ {self.rng.randrange(1, 32)}].get(); warp::sync(warp::ALL);"
        )

    def atomics(self, t, count):
        """Declares `cells`, all zero."""
        kind = f"Atomic{t.upper()}"
        if self.rng.random() < 0.5:
            head = f"shared! {{ unsafe static S: [{t}; {count}]; }} let cells = &*S.as_ptr().cast::<[{kind}; {count}]>();"
        else:
            head = f"{STATIC} S: [{kind}; {count}] = [const {{ {kind}::new(0) }}; {count}]; let cells = &S;"
        return f"{head} if t < {count} {{ cells[t].store(0, Relaxed); }} sync_block();"

    def atomic(self):
        t = self.rng.choice(("u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"))
        op, order = (
            self.rng.choice(("add", "sub", "or", "xor", "min", "max", "loop")),
            self.rng.choice(ORDERS),
        )
        update = f"cell.fetch_{op}(y, {order});"
        if op == "loop":
            update = (
                "let mut old = cell.load(Relaxed); while let Err(now) = "
                f"cell.compare_exchange_weak(old, old.wrapping_add(y), {order}, Relaxed) {{ old = now; }}"
            )
        return (
            f"{self.atomics(t, 4)} if {self.condition()} {{ let (cell, y) = (&cells[x as usize >> 3 & 3], x as i32 as {t}); "
            f"{update} }} sync_block(); x ^= cells[t % 4].load(Relaxed) as u32; sync_block();"
        )

    def ticket(self):
        """The order of the slots varies, and their sum does not."""
        return (
            f"{self.atomics('u32', 1)} shared! {{ unsafe static Q: [u32; {self.threads}]; }} "
            f"if {self.condition()} {{ Q[cells[0].fetch_add(1, Relaxed) as usize].set(x); }} sync_block(); "
            "for i in 0..cells[0].load(Relaxed) as usize { x = x.wrapping_add(Q[i].get()); } sync_block();"
        )

    def lock(self):
        t = self.rng.choice(("u8", "u32"))
        take = self.rng.choice(
            (
                "swap(1, Acquire) != 0",
                "compare_exchange(0, 1, Acquire, Relaxed).is_err()",
            )
        )
        return (
            f"shared! {{ unsafe static SUM: [u32; 1]; }} if t == 0 {{ SUM[0].set(0); }} {self.atomics(t, 1)} "
            f"for _ in 0..{self.rng.choice(('1', '5', 'x % 3'))} {{ while cells[0].{take} {{}} "
            "SUM[0].set(SUM[0].get().wrapping_add(x)); cells[0].store(0, Release); } "
            "sync_block(); x ^= SUM[0].get(); sync_block();"
        )

    def step(self, name):
        text, how = f"{{ {getattr(self, name)()} }}", self.rng.random()
        if how < 0.15:
            return f"for _ in 0..input[0].noise[0] % 3 + 1 {text}"
        if how < 0.3:
            return f"{{ #[inline(never)] unsafe fn f(row: &Row, t: usize, mut x: u32) -> u32 {{ {text} x }} x = f(row, t, x); }}"
        return text


STEPS = [
    "diverge",
    "diverge",
    "shared",
    "shared_record",
    "static",
    "guarded",
    "flag",
    "tree",
]
STEPS += ["shuffle", "guarded_shuffle", "ballot", "split_warp", "warp_exchange"]
STEPS += ["atomic", "atomic", "ticket"]


def program(case, rng, names):
    b = Threads(rng, rng.choice((64, 96)))
    first = f"let mut x = {b.noise()};"
    statements = case.kept([b.step(name) for name in names])
    return b.finish(names, [first, *statements, "out[1] = x as u64;"], cooperates=True)


def generate(case, rng):
    return program(case, rng, rng.choices(STEPS, k=rng.randint(2, 4)))


def generate_with_lock(case, rng):
    return program(case, rng, [rng.choice(STEPS), "lock"])
