"""Writes seeded Rust kernels of random loops over slices, to test the optimizer.

usage: generate_loops.py SEED COUNT

Kernel `k<number>` takes two slices of u32 and three sizes, of which the last
bounds its loops. A panic puts its place in PANICKED, and calls `exit_thread`.
"""

import random
import sys

HEAD = """#![no_std]
#![feature(abi_ptx)]
#![allow(warnings, unconditional_panic)]

#[unsafe(no_mangle)]
pub static mut PANICKED: u32 = 0;

unsafe extern "C" {
    fn exit_thread() -> !;
}

/// Zero, but for all that the optimizer knows it differs by thread.
fn thread() -> usize {
    let cell = 0;
    unsafe { (&raw const cell).read_volatile() }
}

fn relax(from: &[u32], to: &mut [u32]) {
    to[0] = from[0] + 1;
    for at in 1..to.len().min(from.len()) {
        to[at] = from[at] + from[at - 1];
    }
}

fn scan(all: &mut [u32], from: usize, step: fn(&[u32], &mut u32)) {
    for at in from..all.len() {
        let (done, rest) = all.split_at_mut(at);
        step(done, &mut rest[0]);
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    unsafe {
        PANICKED = info.location().map_or(1, |at| at.line() << 8 | at.column());
        exit_thread()
    }
}
"""

KERNEL = """
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn k{number}(x: &mut [u32], y: &[u32], a: usize, s: usize, n: usize) {{
type T = {type};
let (a, s, n) = (a as T, s as T, n as T);
let (mut sum, mut local) = (1u32, [0u32; 6]);
{body}
if let Some(first) = x.first_mut() {{ *first ^= local.iter().fold(sum, |h, v| h * 5 + v) }}
}}
"""

# Each opens a loop with counter {i}; {j} is n or an outer counter.
LOOPS = [
    "for {i} in 0..n {{",
    "for {i} in 0..n {{",
    "for {i} in 0..=n {{",
    "for {i} in 0..{c} {{",
    "for {i} in {j} & 7..n + {c} {{",
    "for {i} in a..a + n {{",
    "for {i} in a - n..=a + n {{",
    "for {i} in (0..n).rev() {{",
    "for {i} in (1..=n).rev() {{",
    "for {i} in (a..=a + n).rev() {{",
    "for ({i}, w) in (0..n).flat_map(|v| (0..v & 3).map(move |w| (v, w))) {{ sum += w as u32;",
    "for v in y.iter().step_by(s as usize % 64 + 20) {{ let {i} = *v as T;",
    "for {i} in (0..3 * n).step_by({c}) {{",
    "for {i} in (0..n).step_by(s as usize % 4 + 1) {{",
    "for {i} in (0..n).filter(|&v| v != s) {{",
    "for {i} in 0..n {{ if {i} == {j} - s {{ continue }}",
    "let mut w = n; while w > 0 {{ let {i} = w; w /= 2;",
    "let mut w = 1; while w < n {{ let {i} = w; w *= 2;",
    "let mut w = 0; while w < n {{ let {i} = w; w += (s & 3) + 1;",
    "for (w, v) in y[..n as usize].iter().enumerate() {{ let {i} = w as T; sum ^= v;",
    "for (v, {i}) in y.iter().zip(0..n) {{ sum += v;",
    "for v in y.iter().skip(a as usize).take(n as usize) {{ let {i} = *v as T;",
    "for w in y[..n as usize].windows(2) {{ let {i} = w[1] as T; sum += w[0];",
    "for (w, {i}) in y.chunks_exact(9).zip(0..n & 7) {{ sum += w[{i} as usize];",
    "for (v, w) in y.iter().zip(&y[1..]).skip(a as usize).step_by({c} * 7) {{ let {i} = *v as T; sum ^= w;",
    "for ({i}, v) in (0..n).zip(y.iter().map(|v| v + 1).skip(s as usize).step_by({c})) {{ sum += v;",
]

# {i} and {j} are counters, or parameters outside a loop.
INDICES = [
    "{i}",
    "a + {i}",
    "a + {i}",
    "a - {i}",
    "{i} * s + {j}",
    "{i} * n + {j}",
    "a + {i} * {c}",
    "a + {i} - {j}",
    "(a + {i}) / {c}",
    "(a * {i}) % 16",
    "({i} + 1) % (s | 1)",
    "({i} + n - 1) % n",
    "({i} - s).clamp(0, n)",
    "(a + {i}).min(s)",
    "({i} - s).max(0)",
    "y[{i} as usize] as T",
    "y[(a + {i}) as usize] as T",
    "(sum ^ {i} as u32) as u8 as T",
]

# {0} is an index, and {1} and {2} are near it or unrelated.
READS = [
    "sum = sum * 3 + y[{0}];",
    "sum += y[{0}] * y[{1}] + y[{2}];",
    "if {i} < s {{ sum += y[{0}] }}",
    "if y[{0}] == 7 {{ sum ^= y[{1}] }}",
    "sum += y[{0}..][..2].iter().sum::<u32>();",
    "for (c, v) in local.iter_mut().enumerate() {{ *v += y[{0} + c] }}",
]
WRITES = [
    "x[{0}] += sum;",
    "x[{0}] = y[{1}]; x[{2}] ^= y[{0}];",
    "x[s as usize] += y[{0}];",
    "x[s as usize] = x[s as usize] * 3 + y[{0}];",
    "x[a as usize] += x[{0}];",
]

# Loops that are whole in themselves. {0} and {1} are sizes, {items} is an iterator
# of u32 over y, and {skips} goes after one.
WHOLE = [
    "sum = {items}{skips}.fold(sum, |h, v| h * 3 + v);",
    "for v in {items}{skips} {{ sum = sum * 3 + v }}",
    "for (v, w) in y.iter().zip(&*x){skips} {{ sum = sum * v + w }}",
    "sum = y.iter().zip(&*x){skips}.fold(sum, |h, (v, w)| h * v + w);",
    "sum += {items}.nth({0}).unwrap_or(5);",
    "for (to, v) in x.iter_mut().zip({items}){skips} {{ *to = *to * 3 + v }}",
    "for (to, v) in x.iter_mut(){skips}.zip({items}) {{ sum += v; if v > 3 {{ *to = sum }} }}",
    "for (to, v) in x.iter_mut().rev().zip({items}).take({0}) {{ *to = v + 1 }}",
    "for w in 0..n as usize {{ x[{0} + w * {1}] = x[{0} + w * {1}] * 3 + y[w] }}",
    "for w in 0..n as usize {{ x[w * {1}] = sum; sum += y[{0} + w] + y[{1}] }}",
    "for w in ({0}..x.len()).step_by({1}.max(1)) {{ x[w] += y[w] }}",
    "sum += ({0}..y.len()).step_by({1} | 1).map(|w| y[w] * x[w / {c}]).sum::<u32>();",
    "let mut w = {0}; while w < x.len() {{ x[w] += y[w]; w += {1} % 64 + 1 }}",
    "let (mut w, mut left) = (a, n); while w <= a + 3 * n && left != 0 {{ sum = sum * 3 + w as u32; w += s; left -= 1 }}",
    "for w in y.chunks_exact({0}.max(1)) {{ sum = sum * 3 + w[0] }}",
    "for w in (0..n as usize).rev() {{ x[w + {c}] += x[w] + y[{0} + w] }}",
    "for w in x.chunks_exact_mut(4).take(n as usize) {{ w.swap(0, 3); w[1] += y[{0}] }}",
    "for w in y.chunks_exact(4).take({0}) {{ sum = sum * w[0] + w[1] * w[2] + w[3] }}",
    "let (mut l, mut h) = ({0}, ({1} / 2).max(y.len())); while l < h {{ let m = (l + h) / 2; "
    "if y[m] < 6 {{ l = m + 1 }} else {{ h = m }} }} sum += (l ^ l >> 32) as u32;",
    "let (mut p, mut q) = ({0}, {1}); while p < y.len() && q < x.len() {{ "
    "if y[p] < x[q] {{ p += 1 }} else {{ q += 1 }} }} sum += (p * 7 + q + (q >> 31)) as u32;",
    "let mut p = {0}; while p > {1} && y[p - 1] > 1 {{ x[p] = y[p - 1 - {1}]; p -= 1 }} sum += p as u32;",
    "let mut p = {0} as isize; while p > -9 && p < {1} as isize && y[(p + 9) as usize] > 1 "
    "{{ p = (p - y[(p + 9) as usize] as isize).max(-20) }} sum += (p >> 20) as u32;",
    "sum += {items}.take({0}).map(|v| (v as f32 - 0.5).max(0.0) / v.min(1) as f32).enumerate()"
    ".max_by(|p, q| p.1.partial_cmp(&q.1).unwrap()).map_or(0, |p| p.0 as u32);",
    "sum += {items}.take({0}).map(|v| f32::from_bits(v.rotate_right(1) * {c})).enumerate()"
    ".min_by(|p, q| p.1.total_cmp(&q.1)).map_or(0, |p| p.0 as u32);",
    "for v in {items}.take({0}) {{ local.rotate_left({c}); local[5] += v }}",
    "for (to, v) in local.iter_mut().zip({items}{skips}) {{ *to += v }}",
    "sum += y[{0}..].partition_point(|&v| v < {c} * 2) as u32;",
    # The best, by reference and by index.
    "sum += y.iter().enumerate().take({0}).max_by(|p, q| (p.1 % 7).cmp(&(q.1 % 7))).map_or(0, |p| p.0 as u32 + p.1);",
    "let mut best = {0}; for w in 0..{1} % 64 {{ if y[w] > y[best] {{ best = w }} }} sum += best as u32;",
    "let mut best = {0}; for w in 0..n as usize {{ if x[w] < x[best] {{ best = w }} x[{1} % 9] += 1 }} sum += best as u32;",
    # Rows, and coordinates that are bounded.
    "let row: [u32; 9] = core::array::from_fn(|w| y[{0} + w * {1}]); "
    "for w in (0..9).rev() {{ x[{0} + w * {1}] = row[w] + row[8 - w] }}",
    "let (p, q) = (y[0] as T, y[1] as T); for w in 0..9 {{ let (p, q) = (p + w % 3 - 1, q + w / 3 - 1); "
    "if 0 <= p && p < s && 0 <= q && q < a {{ sum = sum * 3 + y[(q * s + p) as usize] }} }}",
    "let (p, q) = (y[0] as u32, y[1] as u32); for w in 0..6 {{ "
    "sum = sum * 3 + y[(q + w / 2).min(a as u32 - 1) as usize * {0} + (p + w % 2).min(s as u32 - 1) as usize] }}",
    "for (to, v) in x[{0}..][..4].iter_mut().zip(&y[{1}..][..4]) {{ sum += v; *to ^= sum }}",
    # What lies apart in one iteration, but not from one to the next.
    "sum += x.iter_mut().take({0}).reduce(|p, q| {{ let wins = *q > *p; *q /= 2; if wins {{ q }} else {{ p }} }}).map_or(0, |p| *p);",
    "let (p, q) = x.split_at_mut({0} % 32 + 1); if p[0] != q[0] {{ for w in 0..n {{ "
    "let (from, to) = if w % 2 == 0 {{ (&*p, &mut *q) }} else {{ (&*q, &mut *p) }}; relax(from, to) }} }}",
    "if x[0] != 0 {{ scan(x, {0} % 2, |done, item| {{ *item += 10; "
    "if let Some(first) = done.first() {{ if *item > 12 {{ *item += first }} }} }}) }}",
    # Stencils, whose indices may need 64 bits or wrap.
    "let mirror = |at: isize, size: usize| if at.unsigned_abs() < size {{ at.unsigned_abs() }} else {{ 2 * size - 2 - at.unsigned_abs() }}; "
    "for w in 0..9 {{ sum = sum * 3 + y[mirror(n as isize + w / 3 - 1, {0}) * {1} + mirror(a as isize + w % 3 - {c}, {1})] }}",
    "let at = |p: usize, q: usize, r: usize| y[(r * {0} + q) * {1} + p]; let (p, q, r) = (a as usize, n as usize / 4, n as usize % 4); "
    "x[p] = at(p + 1, q, r) + at(p - 1, q, r) + at(p, q + 1, r) + at(p, q ^ 1, r) + at(p, q, r + 1) + at(p, q, r ^ 1) * {c};",
    "let (p, q) = ({0} % {1}, {0} / {1}); for w in 0..6 {{ "
    "sum = sum * 3 + y[((q + w / 2).saturating_sub(1) * s as usize + (p + w % 2).min(n as usize)) << ({c} - 2)] }}",
    "let p = (n as usize * {0} + 1) * {1} + a as usize; if y.len() < 2 || p >= y.len() - 2 || p >= x.len() {{ return }} "
    "let (v, q) = if p % 2 == 0 {{ (&y[p + 1], p + 1) }} else {{ (&x[p], 0) }}; sum = q as u32 + *v + 100 * y[p + 2]; "
    "for w in [{1}, {0} * {1}, 2 * {1}] {{ sum += y[p - w] + y[p + w] }}",
    # A loop too short for its unrolled copy to go round; a step that ends at a signed bound.
    "let mut p = {0} as i8; while p > {1} as i8 {{ p = p.strict_sub(40); sum += 1 }}",
    "let (mut p, end, mut q) = ({0} as isize, -({1} as isize), 0); if p as usize <= end as usize {{ "
    "let last = (n as usize).min((end - p) as usize); loop {{ sum = sum * 3 + p as u32; "
    "if p >= 0 && end >= 0 {{ x[q & 7] = ((p as usize) < end as usize) as u32 }} "
    "p += (p < end) as isize; if q == last {{ break }} q += 1 }} }}",
    # Ways that part and meet again.
    "let from = y[thread() % 2] as usize; if let Some(w) = y[from..].iter().position(|&v| v == {c}) "
    "{{ for v in &mut x[w..] {{ sum += *v; if sum % 16 == 0 {{ return }} *v ^= 1 }} }}",
    "'all: for w in 0..n as usize {{ let mut p = w + thread(); loop {{ match y[p] {{ 0 => break 'all, 1 | 2 => continue 'all, "
    "3..6 => break, v => p += v as usize }} }} for q in 0..{0} % 8 {{ x[q] += p as u32 }} }}",
    "for w in 0..3 {{ for p in (0..6).step_by(1 << w) {{ for q in p..(p + w + 1).min(6) {{ local[q] = local[q] * 3 + local[p] + y[q] }} }} }}",
]
ITEMS = [
    "y.iter().copied()",
    "y.iter().map(|v| v ^ 1)",
    "y.iter().rev().cloned()",
    "y.iter().zip(&y[1..]).map(|(v, w)| v * w)",
    "y.iter().enumerate().map(|(w, v)| v + w as u32)",
    "y.chunks_exact(2).map(|w| w[0] - w[1])",
]
SKIPS = [
    "",
    ".skip({0})",
    ".step_by({1}.max(1))",
    ".skip({0}).step_by({c})",
    ".skip({0}).step_by({1}.max(1)).take(n as usize)",
]


def whole_loop(rng):
    sizes = [f"({rng.choice(['a', 's', 'n', 'a + n'])}) as usize" for _ in "01"]
    sizes, c = [f"({size})" for size in sizes], rng.randint(2, 5)
    skips = rng.choice(SKIPS).format(*sizes, c=c)
    return rng.choice(WHOLE).format(*sizes, c=c, items=rng.choice(ITEMS), skips=skips)


def statement(rng, counters):
    def fill(form, *args):
        names = counters or ["a", "s"]
        return form.format(*args, i=names[-1], j=rng.choice(names), c=rng.randint(2, 5))

    base = fill(rng.choice(INDICES))
    others = [
        fill(rng.choice(INDICES))
        if rng.random() < 0.3
        else f"{base} {rng.choice('++-')} {rng.randint(1, 3)}"
        for _ in range(2)
    ]
    form = rng.choice(READS if rng.random() < 0.6 else WRITES)
    return fill(form, *(f"({index}) as usize" for index in [base, *others]))


def block(rng, counters, depth):
    lines = [statement(rng, counters) for _ in range(rng.choice([1, 1, 2, 3]))]
    if depth:
        name = f"i{len(counters)}"
        outer = rng.choice(["n", *counters])
        opening = rng.choice(LOOPS).format(i=name, j=outer, c=rng.randint(2, 5))
        inner = block(rng, [*counters, name], depth - 1)
        lines = [*lines[: rng.randrange(4) == 0], f"{{ {opening}", inner, "} }"]
    return "\n".join(lines)


def main():
    seed, count = map(int, sys.argv[1:])
    rng = random.Random(seed)
    print(HEAD)
    for number in range(count):
        body = block(rng, [], rng.choice([0, 1, 1, 1, 2, 2]))
        if rng.random() < 0.3:
            body = whole_loop(rng)
        kind = rng.choice(["usize", "usize", "u32", "i32", "isize"])
        print(KERNEL.format(number=number, type=kind, body=body))


if __name__ == "__main__":
    main()
