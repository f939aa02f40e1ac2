"""usage: records.py write SEED COUNT | run COUNT MODULE MODULE

Writes kernels that update a record in a loop, or checks that two builds of them
leave the same bytes. In every other kernel, two threads own parts of one record.
"""

import random
import sys

THREADS, STEPS, RECORD_WORDS = 32, 12, 64
HEAD = """#![no_std]
#![feature(abi_ptx, link_llvm_intrinsics)]
#![allow(warnings)]

unsafe extern "C" {
    #[link_name = "llvm.nvvm.exit"]
    safe fn exit() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit()
}
"""


class Writer:
    def __init__(self, rng):
        self.rng = rng
        kinds = ["u8", "u16", "u32", "u32", "u32", "u64"]
        self.fields = [
            (f"f{number}", rng.choice(kinds), rng.choice([0, 0, 0, 0, 2, 3, 4]))
            for number in range(rng.randint(2, 6))
        ]

    def place(self, fields):
        name, kind, length = self.rng.choice(fields)
        indices = [self.rng.randrange(length or 1), f"e as usize % {length}"]
        # This one is out of bounds now and then.
        indices.append(f"e as usize % 64 * {length} / 63")
        index = f"[{self.rng.choice(indices)}]" if length else ""
        return f"r.{name}{index}", kind

    def value(self, fields):
        own = f"({self.place(fields)[0]} as u32)"
        looked_up = "table[e as usize % 16]"
        return self.rng.choice(["e", "(e >> 3)", own, own, f"({own} ^ e)", looked_up])

    def statement(self, fields, depth):
        place, kind = self.place(fields)
        value, choice = self.value(fields), self.rng.random()
        if depth and choice < 0.4:
            then, other = self.block(fields, depth - 1), self.block(fields, depth - 1)
            test = f"if {value} % {self.rng.choice([2, 3, 7])} == 0 {then}"
            return self.rng.choice([test, f"{test} else {other}"])
        if depth and choice < 0.45:
            return f"for _ in 0..e % 3 {self.block(fields, depth - 1)}"
        if choice < 0.5:
            way = self.rng.choice(["break", "continue", "return"])
            return f"if {value} % 13 == 0 {{ {way}; }}"
        if choice < 0.57:
            return f"log[k * {THREADS} + i] = {value};"
        name, _, length = self.rng.choice(fields)
        if length and choice < 0.62:
            fill, turn = f"r.{name} = [0; {length}];", f"r.{name}.copy_within(1.., 0);"
            return self.rng.choice([fill, turn])
        if choice < 0.7:
            return f"{place} = {value} as {kind};"
        return f"{place} = {place}.wrapping_mul(3).wrapping_add({value} as {kind});"

    def block(self, fields, depth):
        count = self.rng.randint(1, 3)
        return f"{{ {' '.join(self.statement(fields, depth) for _ in range(count))} }}"

    def kernel(self, number):
        body, at = self.block(self.fields, 2), "i"
        if number % 2:
            even, odd = (self.block(self.fields[side::2], 2) for side in (0, 1))
            body, at = f"if i % 2 == 0 {even} else {odd}", "i / 2"
        members = ", ".join(
            f"{name}: " + (f"[{kind}; {length}]" if length else kind)
            for name, kind, length in self.fields
        )
        take = self.rng.choice(
            [
                "",
                f"let r = &mut records[{at}];",
                f"let Some(r) = records.get_mut({at}) else {{ return }};",
            ]
        )
        if not take:
            body = body.replace("r.f", f"records[{at}].f")
        loop = self.rng.choice(
            [
                "for k in 0..steps { let e = events[k * stride + i];",
                "for (k, &e) in events[i..][..steps].iter().enumerate() {",
                "for (k, &e) in events.iter().skip(i).step_by(stride)"
                ".take(steps).enumerate() {",
            ]
        )
        return f"""
#[repr(C, align({self.rng.choice([1, 8, 16])}))]
pub struct R{number} {{ {members} }}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn k{number}(records: &mut [R{number}], events: &[u32],
    table: &[u32], log: &mut [u32], sizes: &[usize; 2]) {{
    let (i, [steps, stride]) = (ptxforge::thread::thread_idx().x, *sizes);
    {take}
    {loop}
        {body}
    }}
}}"""


def launch(module, number, seed, overlap):
    """With an overlap, one thread reads or logs in its own record."""
    from gpu import Buffer

    rng = random.Random(seed)

    def words(count):
        return Buffer("I", [rng.getrandbits(32) for _ in range(count)])

    count = THREADS * STEPS
    records, log = words(THREADS * RECORD_WORDS), words(count)
    others = [words(count), words(16), log]
    if overlap:
        others[overlap - 1] = records
    threads = 1 if overlap else THREADS
    sizes = Buffer("Q", [rng.choice([1, 3, STEPS]), threads])
    slices = [buffer.slice(count) for buffer in others]
    module.launch(f"k{number}", 1, threads, records.slice(THREADS), *slices, sizes)
    return records.read(), log.read()


def run(count, paths):
    from gpu import Module

    modules, wrong = [Module(path) for path in paths], []
    for number in range(count):
        for seed, overlap in enumerate([0, 0, 0, 1, 1, 2, 3]):
            plain, optimized = (launch(m, number, seed, overlap) for m in modules)
            if plain != optimized:
                wrong.append((number, seed))
    assert not wrong, wrong


if sys.argv[1] == "write":
    generator = random.Random(int(sys.argv[2]))
    print(HEAD, *(Writer(generator).kernel(n) for n in range(int(sys.argv[3]))))
else:
    run(int(sys.argv[2]), sys.argv[3:])
