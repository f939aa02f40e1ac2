"""Records that are assigned, swapped, passed by value and optionally borrowed,
between a thread's places in each kind of memory."""

from .rust import Builder

THREADS = 32
WRITABLE = ("local", "shared", "static")


class Records(Builder):
    def __init__(self, rng):
        super().__init__(rng, THREADS)
        self.element_type = rng.choice(("u8", "u16", "u32", "u32", "u64"))
        size = int(self.element_type[1:]) // 8
        self.count = max(
            1, rng.choice((3, 8, 12, 16, 24, 40, 64, 128, 132, 256)) // size
        )
        self.align = rng.choice((1, 1, 8, 16))

    def items(self):
        e, n = self.element_type, self.count
        return [
            f"#[derive(Clone, Copy)] #[repr(C, align({self.align}))] struct R([{e}; {n}]);",
            f"const fn make(mut x: u32) -> R {{ let (mut r, mut i) = (R([0; {n}]), 0); "
            f"while i < {n} {{ x = x.wrapping_mul(69069) ^ 5; r.0[i] = (x >> 9) as {e}; i += 1; }} r }}",
            "#[inline(never)] fn digest(r: &R) -> u64 { let (mut x, mut i) = (0u64, 0); "
            f"while i < {n} {{ x = x.wrapping_mul(1000003) ^ r.0[i] as u64; i += 1; }} x }}",
        ]

    def place(self, name, space):
        """Declares `name`, a pointer to two records."""
        start = f"[make({self.noise()}), make({self.noise()})]"
        upper = name.upper()
        if space == "local":
            text = f"let mut {name} = {start}; let {name} = &raw mut {name};"
        elif space == "shared":
            text = f"shared! {{ unsafe static {upper}: [[R; 2]; {THREADS}]; }} "
            text += f"{upper}[t].set({start}); let {name} = {upper}[t].as_ptr();"
        elif space == "static":
            text = f"static mut {upper}: [[R; 2]; {THREADS}] = [[R([0; {self.count}]); 2]; {THREADS}]; "
            text += f"let {name} = &raw mut {upper}[t]; *{name} = {start};"
        else:
            section = (
                '#[unsafe(link_section = ".const")] ' if space == "constant" else ""
            )
            text = f"{section}static {upper}: [R; 2] = [make(1), make(2)]; let {name} = &raw const {upper};"
        if self.rng.random() < 0.2:
            text += f" let {name} = (&raw const {name}).read_volatile();"
        return text

    def step(self, slot, both_writable):
        rng, n, e = self.rng, self.count, self.element_type
        to, source = f"(*a)[{self.below(2)}]", f"(*b)[{self.below(2)}]"
        inline = rng.choice(("#[inline(never)]", "#[inline(never)]", ""))
        length = self.below(n + 1)
        forms = {
            "assign": f"{to} = {source};",
            "copy_from_slice": f"let n = {length}; (&mut {to}.0)[..n].copy_from_slice(&(&{source}.0)[{n} - n..]);",
            "copy": f"core::ptr::copy({source}.0.as_ptr(), {to}.0.as_mut_ptr(), {length});",
            "copy_within": f"let n = {length}; {to}.0.copy_within(..n, {n} - n);",
            "fill": f"(&mut {to}.0)[{length}..].fill({rng.choice(('0', f'{self.noise()} as {e}'))});",
            "swap itself": "let [x, y] = &mut *a; core::mem::swap(x, y);",
            "by value": f"{inline} fn f(mut r: R, i: usize) -> R {{ r.0[i] ^= 1; r }} "
            f"{to} = f({source}, {self.below(n)});",
            "enum": f"enum E {{ None, Byte(u8), Whole(R) }} {inline} fn f(e: E) -> u64 {{ match e {{ "
            "E::None => 1, E::Byte(x) => x as u64, E::Whole(r) => digest(&r) } } "
            f"out[{slot}] = f(match {self.below(3)} {{ 0 => E::None, 1 => E::Byte(t as u8), _ => E::Whole({source}) }});",
            "option": f"{inline} fn f(r: Option<&R>) -> u64 {{ r.is_some() as u64 }} let mut best = None; "
            f"for i in 0..{self.below(3)} {{ if row.noise[i] & 2 == 0 {{ best = Some(&(*{rng.choice('ab')})[i]); }} }} "
            f"out[{slot}] = f(best);",
            "find": f"{inline} fn f(x: Option<&{e}>) -> u64 {{ x.map_or(9, |x| *x as u64) }} "
            f"out[{slot}] = f({source}.0.iter().take(3).find(|x| **x & 3 == 0));",
            "dyn": f"let r = {source}; let f: [&dyn Fn(usize) -> u64; 2] = [&move |i| r.0[i] as u64, &|i| i as u64]; "
            f"out[{slot}] = f[{self.below(2)}]({self.below(n)});",
        }
        if both_writable:
            forms["swap"] = f"core::mem::swap(&mut {to}, &mut {source});"
            forms["replace"] = f"{to} = core::mem::replace(&mut {source}, make(7));"
        name = rng.choice((*forms, "assign", "option"))
        return name, f"{{ {forms[name]} }}"


def generate(case, rng):
    b = Records(rng)
    spaces = (
        rng.choice(WRITABLE),
        rng.choice((*WRITABLE, "shared", "constant", "table")),
    )
    places = [b.place(name, space) for name, space in zip("ab", spaces)]
    steps = [
        b.step(slot, spaces[1] in WRITABLE) for slot in range(5, 5 + rng.randint(1, 3))
    ]
    digests = [f"out[{i + 1}] = digest(&(*{'ab'[i // 2]})[{i % 2}]);" for i in range(4)]
    what = f"[{b.element_type}; {b.count}] to {spaces[0]} from {spaces[1]}"
    return b.finish(
        [f"{name} {what}" for name, _ in steps],
        [*b.items(), *places, *case.kept([text for _, text in steps]), *digests],
    )
