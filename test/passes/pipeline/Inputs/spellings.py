"""Several loops, each in many spellings.

usage: spellings.py write | compare PTX MANIFEST | run MODULE

Each is an expression of the slices a and b, the size n of type T, which as a usize
is m, and the thread's index t.
"""

import ctypes
import itertools
import json
import random
import re
import sys
from pathlib import Path

HEAD = """#![no_std]
#![feature(abi_ptx)]
#![allow(warnings)]
use core::iter::zip;

struct Matrix<'a> { cells: &'a [u32], width: usize }
impl<'a> Matrix<'a> {
    fn at(&self, row: usize, column: usize) -> u32 { self.cells[row * self.width + column] }
    fn row(&self, row: usize) -> &'a [u32] { &self.cells[row * self.width..][..self.width] }
}
fn dot(x: &[u32], y: &[u32]) -> u32 { zip(x, y).map(|(p, q)| p * q).sum() }
fn total(n: usize, term: impl Fn(usize) -> u32) -> u32 { (0..n).map(term).sum() }
"""

KERNEL = """
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn {name}(a: &[u32], b: &[u32], n: {type}, out: &mut [u32]) {{
    type T = {type};
    let (t, m, mut s) = (ptxforge::thread::global_idx().x, n as usize, 0u32);
    let (left, right) = (Matrix {{ cells: a, width: m }}, Matrix {{ cells: b, width: m }});
    out[t] = {{ {body} }};
}}
"""


def by_index(term):
    """The sum of a term in k, with each way to count."""
    return {
        "for": f"for k in 0..m {{ s += {term} }} s",
        "cast": f"for k in 0..n {{ let k = k as usize; s += {term} }} s",
        "while": f"let mut i: T = 0; while i < n {{ let k = i as usize; s += {term}; i += 1 }} s",
        "loop": f"let mut k = 0; loop {{ if k == m {{ break s }} s += {term}; k += 1 }}",
        "inclusive": f"for k in 1..=m {{ let k = k - 1; s += {term} }} s",
        "down": f"for k in (0..m).rev() {{ s += {term} }} s",
        "down_to": f"for k in (1..=m).rev() {{ let k = k - 1; s += {term} }} s",
        "between": f"for k in (t + 1..=t + m).rev() {{ let k = k - t - 1; s += {term} }} s",
        "fold": f"(0..m).fold(0, |s, k| s + {term})",
        "helper": f"total(m, |k| {term})",
    }


# By name: what Python makes of the loop, and its spellings.
LOOPS = {
    "row": (
        lambda a, b, m, t: sum(a[t * m + k] * b[k] for k in range(m)),
        {
            **by_index("a[t * m + k] * b[k]"),
            "zip": "for (x, y) in a[t * m..][..m].iter().zip(&b[..m]) { s += x * y } s",
            "enumerate": "for (k, x) in left.row(t).iter().enumerate() { s += x * b[k] } s",
            "struct": "dot(left.row(t), right.row(0))",
        },
    ),
    "column": (
        lambda a, b, m, t: sum(a[k * m + t] for k in range(m)),
        {
            **by_index("a[k * m + t]"),
            "struct": "for k in 0..m { s += left.at(k, t) } s",
        },
    ),
    "product": (
        lambda a, b, m, t: sum(a[t // m * m + k] * b[k * m + t % m] for k in range(m)),
        {
            **by_index("a[t / m * m + k] * b[k * m + t % m]"),
            "struct": "total(m, |k| left.at(t / m, k) * right.at(k, t % m))",
            "enumerate": "let at = t % m; for (k, x) in left.row(t / m).iter().enumerate() "
            "{ s += x * right.at(k, at) } s",
        },
    ),
    "stride": (
        lambda a, b, m, t: sum(a[t::m]),
        {
            "range": "for k in (t..a.len()).step_by(m) { s += a[k] } s",
            "slice": "for x in a[t..].iter().step_by(m) { s += x } s",
            "sum": "a[t..].iter().step_by(m).sum()",
            "skip": "for x in a.iter().skip(t).step_by(m) { s += x } s",
            "take": "a.iter().skip(t).step_by(m).take(b.len()).sum()",
            "enumerate": "for (_, x) in a.iter().enumerate().skip(t).step_by(m) { s += x } s",
        },
    ),
    "strides": (
        lambda a, b, m, t: sum(x * y for x, y in zip(a[t::m], b[t::m])),
        {
            "range": "for k in (t..a.len()).step_by(m) { s += a[k] * b[k] } s",
            "zip": "for (x, y) in zip(a, b).skip(t).step_by(m) { s += x * y } s",
            "sum": "zip(a, b).skip(t).step_by(m).map(|(x, y)| x * y).sum()",
        },
    ),
    "skipping": (
        lambda a, b, m, t: sum(a[k] for k in range(m) if k != t),
        {
            "if": "for k in 0..m { if k != t { s += a[k] } } s",
            "continue": "for k in 0..m { if k == t { continue } s += a[k] } s",
            "filter": "for k in (0..m).filter(|&k| k != t) { s += a[k] } s",
            "sum": "(0..m).filter(|&k| k != t).map(|k| a[k]).sum()",
        },
    ),
    "grid": (
        lambda a, b, m, t: sum(a[i * m + j] for i in range(t % 7) for j in range(m)),
        {
            "nest": "for i in 0..t % 7 { for j in 0..m { s += left.at(i, j) } } s",
            "pairs": "for (i, j) in (0..t % 7).flat_map(|i| (0..m).map(move |j| (i, j))) "
            "{ s += left.at(i, j) } s",
            "rows": "for x in (0..t % 7).flat_map(|i| left.row(i)) { s += x } s",
            "sum": "(0..t % 7).flat_map(|i| left.row(i)).sum()",
        },
    ),
    "local": (
        lambda a, b, m, t: sum(
            a[k * 8 + j] * b[k] ^ j for k in range(m) for j in range(8)
        ),
        {
            name: f"let mut sums = [0; 8]; {body} sums.iter().sum()"
            for name, body in {
                "for": "for k in 0..m { for j in 0..8 { sums[j] += a[k * 8 + j] * b[k] ^ j as u32 } }",
                "zip": "for (row, y) in a[..m * 8].chunks_exact(8).zip(b) { for (j, (sum, x)) in "
                "(0..).zip(sums.iter_mut().zip(row)) { *sum += x * y ^ j } }",
                "from_fn": "for k in 0..m { sums = core::array::from_fn(|j| "
                "sums[j] + (a[k * 8 + j] * b[k] ^ j as u32)) }",
            }.items()
        },
    ),
}
for c in 1, 3, 5, 6, 8, 12, 37:
    LOOPS[f"times{c}"] = (
        lambda a, b, m, t, c=c: sum(a[c * k] for k in range(t, 100, m)),
        {"while": f"let mut k = t; while k < 100 {{ s += a[{c} * k]; k += m }} s"},
    )

# Over the best spelling's count.
ALLOWED = 1.35


def kernels(loop):
    for (spelling, body), size in itertools.product(
        LOOPS[loop][1].items(), ["u32", "i32", "usize"]
    ):
        yield f"{loop}_{spelling}_{size}", size, body


def write():
    print(HEAD)
    for loop in LOOPS:
        for name, size, body in kernels(loop):
            print(KERNEL.format(name=name, type=size, body=body))


def cost(ptx, name):
    """The fewest instructions for each load in any innermost loop of a kernel."""
    text = re.search(rf"\.entry {name}\(.*?^\}}", ptx, re.S | re.M)[0]
    lines = [
        line.strip() for line in text.splitlines() if re.match(r"\$L|\t[a-z@]", line)
    ]
    labels = {line.split(":")[0]: at for at, line in enumerate(lines) if line[0] == "$"}
    costs = []
    for at, line in enumerate(lines):
        target = re.search(r"bra\S*\s+(\S+);", line)
        if target and labels[target[1]] < at:
            body = [
                step for step in lines[labels[target[1]] : at + 1] if step[0] != "$"
            ]
            if loads := sum(step.startswith("ld.global") for step in body):
                costs.append(len(body) / loads)
    return min(costs)


def compare(ptx, manifest):
    ptx, faults = Path(ptx).read_text(), []
    reports = {
        k["name"]: k["report"]
        for k in json.loads(Path(manifest).read_text())["kernels"]
    }
    for loop in LOOPS:
        costs = {name: cost(ptx, name) for name, _, _ in kernels(loop)}
        print(
            loop,
            " ".join(f"{name.removeprefix(loop)}={c:.1f}" for name, c in costs.items()),
        )
        for name, own in costs.items():
            if own > ALLOWED * min(costs.values()):
                faults.append(f"{name} is slow")
            # A nest may have a check for each row.
            if len(reports[name]["bounds_checks_in_loops"]) > (loop == "grid"):
                faults.append(f"{name} keeps a check")
            # Eight bytes are the panic handler's.
            if reports[name]["stack_bytes"] > 8:
                faults.append(f"{name} uses local memory")
    assert not faults, faults


def run(path):
    from gpu import Buffer, Module

    module, rng = Module(path), random.Random(1)
    a, b = ([rng.randrange(1000) for _ in range(5000)] for _ in "ab")
    slices, out = [Buffer("I", x).slice() for x in (a, b)], Buffer("I", [0] * 64)
    for loop, m in itertools.product(LOOPS, [1, 2, 3, 4, 7, 8, 33, 65]):
        want = [LOOPS[loop][0](a, b, m, t) % 2**32 for t in range(64)]
        for name, size, _ in kernels(loop):
            out.write()
            n = ctypes.c_size_t(m) if size == "usize" else ctypes.c_uint32(m)
            module.launch(name, 1, 64, *slices, n, out.slice())
            assert list(out.read()) == want, (name, m)


if __name__ == "__main__":
    {"write": write, "compare": compare, "run": run}[sys.argv[1]](*sys.argv[2:])
