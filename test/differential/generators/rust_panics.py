"""Checks that fail in some threads of a warp. Such a thread must have made every
store before the check, and no later one; the others must go on unharmed."""

from .rust import WORDS, Builder


def index(b, variables):
    rng = b.rng
    v = rng.choice(variables)
    return rng.choice(
        (
            v,
            f"{v} + {rng.randint(1, 3)}",
            f"{v} * 2",
            f"{v}.wrapping_sub(1)",
            f"{v} + {rng.choice(variables)}",
            f"(a[{v}] % {rng.choice((8, 16, 30))}) as usize",
            f"sum as usize % {rng.choice((4, 13, 20))}",
        )
    )


def statement(b, variables):
    rng = b.rng
    i, j = index(b, variables), index(b, variables)
    forms = {
        "load": f"sum = sum.wrapping_mul(3).wrapping_add(a[{i}]);",
        "two loads": f"sum ^= a[{i}].wrapping_sub(a[{j}]);",
        "store": f"o[{i}] = sum as u64 + 1;",
        "update": f"o[{i}] ^= a[{j}] as u64;",
        "store twice": f"o[0] = 111; o[0] = a[{i}] as u64;",
        "subslice": f"sum ^= a[{i}..][..2][1];",
        "divide": f"sum = sum.wrapping_add(1000 / (a[{i}] % 23));",
        "unwrap": f"sum = sum.checked_add(a[{i}] >> 3).unwrap();",
        "assert": f"assert!(a[{i}] % 29 != 0);",
        "call": f"{{ #[inline(never)] fn f(a: &[u32], i: usize) -> u32 {{ a[i] }} sum ^= f(a, {i}); }}",
        "return": f"if a[{i}] % 17 == 0 {{ return; }}",
    }
    name = rng.choice((*forms, "load", "store"))
    return name, forms[name]


def step(b):
    rng = b.rng
    if rng.random() < 0.4:
        return statement(b, ["k"])
    names, body = zip(
        *(statement(b, ["i", "i", "k"]) for _ in range(rng.randint(1, 2)))
    )
    leave = rng.choice(
        ("", "", "if sum % 11 == 3 { break; } ", "if i >= a.len() { break; } ")
    )
    end = rng.choice((b.below(12), b.below(12), "4", "a.len()", "o.len()"))
    start, body = (
        rng.choice(("0usize", "0usize", "1usize", "k")),
        leave + " ".join(body),
    )
    loops = (
        f"for i in {start}..{end} {{ {body} }}",
        f"for i in ({start}..{end}).rev() {{ {body} }}",
        f"{{ let mut i = {start}; while i < {end} {{ {body} i += {rng.randint(1, 3)}; }} }}",
    )
    return f"loop of {' and '.join(names)}", rng.choice(loops)


def generate(case, rng):
    b = Builder(rng, 64)
    head = [
        "RESULTS.store(results, Relaxed);",
        f"let a = &row.noise[..32 - {b.below(26)}];",
        f"let o = &mut (*results.wrapping_add(t))[2..{WORDS} - {b.below(6)}];",
        f"let (k, mut sum) = ({b.below(7)}, 1u32);",
    ]
    steps, statements = zip(*(step(b) for _ in range(rng.randint(1, 4))))
    last = "(*results.wrapping_add(t))[1] = sum as u64;"
    return b.finish(list(steps), [*head, *case.kept(statements), last])
