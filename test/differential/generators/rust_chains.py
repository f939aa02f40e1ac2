"""Chains of Rust's methods on numbers. Nothing here panics.

In a template, $x is the chain's value, $a and $b are operands of its type $T,
$U is the unsigned type of that width, $n is a u32 and $w a u64.
"""

import re

from .rust import INTEGERS, Builder, bits_of

ON_INTEGERS = [
    *(
        f"$x.{how}_{op}($a)"
        for how in ("wrapping", "saturating")
        for op in ("add", "sub", "mul")
    ),
    *(
        f"$x.checked_{op}($a).unwrap_or($b)"
        for op in ("add", "sub", "mul", "div", "rem", "rem_euclid")
    ),
    *(f"$x.{name}($a)" for name in ("min", "max", "min", "max", "midpoint")),
    *(
        f"$x.{name}($n)"
        for name in ("wrapping_shl", "wrapping_shr", "rotate_left", "rotate_right")
    ),
    *(f"$x.{name}($n)" for name in ("unbounded_shl", "unbounded_shr")),
    *(
        f"$x.{name}()"
        for name in ("wrapping_neg", "wrapping_neg", "swap_bytes", "reverse_bits")
    ),
    *(
        f"$x.{name}() as $T"
        for name in ("count_ones", "leading_zeros", "trailing_zeros", "leading_ones")
    ),
    *(f"$x {op} $a" for op in "&|^"),
    "!$x",
    "$x.abs_diff($a) as $T",
    "$x.min($a).min($b)",
    "$x.max($a).max($b)",
    "$x.checked_shl($n).unwrap_or(0)",
    "$x.checked_ilog2().unwrap_or(77) as $T",
    "$x.wrapping_pow($n % 5)",
    "$x.cmp(&$a) as $T",
    "{ let (y, over) = $x.overflowing_add($a); y.wrapping_add(over as $T) }",
    "{ let (y, over) = $x.overflowing_mul($a); y ^ over as $T }",
    "{ let n = $w; if n < $T::BITS as u64 { $x << n } else { 0 } }",
    "{ let n = $w; if n < $T::BITS as u64 { $x >> n } else { 0 } }",
    "if $x < $a { $b } else { $x }",
]
ON_SIGNED = [
    *(
        f"$x.{name}()"
        for name in ("wrapping_abs", "saturating_abs", "saturating_neg", "signum")
    ),
    "$x.wrapping_neg()",
    "$x.unsigned_abs() as $T",
    "$x.checked_neg().unwrap_or($a)",
    "$x.saturating_add_unsigned($a as $U)",
]
ON_UNSIGNED = [
    "$x.checked_next_power_of_two().unwrap_or(0)",
    "$x.div_ceil($a | 1)",
    "$x.is_power_of_two() as $T",
]
# These keep the bits of a NaN.
ON_SIGNS = ["-$x", "$x.abs()", "$x.copysign($a)"]
ON_FLOATS = [
    *(f"$x {op} $a" for op in "+-*/"),
    "$x.min($a) + 0.0",
    "$x.max($a) + 0.0",
    # Not `clamp`: at -O0, its message keeps ptxas busy for seconds on each kernel.
    "$x.min(1.0).max(0.0) + 0.0",
    "$x * $a + $b",
    "if $x < $a { $x } else { $b }",
]
TYPES = [*INTEGERS, *INTEGERS[2:8], "i16", "i32", "f32", "f32", "f64", "f64"]


def expand(b, template, t):
    words = {
        "x": lambda: "x",
        "T": lambda: t,
        "U": lambda: f"u{bits_of(t)}",
        "n": lambda: b.operand("u32"),
        "w": lambda: b.load("u64"),
    }
    return re.sub(
        r"\$(\w)", lambda m: words.get(m[1], lambda: b.operand(t))(), template
    )


def chain(b, slot):
    rng = b.rng
    t, nan_varies = rng.choice(TYPES), False
    lines, words = [f"let x = {b.load(t)};"], [t]
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.2:
            to = rng.choice(TYPES)
            template, nan_varies = f"$x as {to}", t[0] == to[0] == "f"
        elif t[0] == "f":
            to, template = t, rng.choice(ON_SIGNS * 2 + ON_FLOATS)
            nan_varies |= template not in ON_SIGNS
        else:
            to, template = (
                t,
                rng.choice(
                    ON_INTEGERS + (ON_SIGNED * 2 if t[0] == "i" else ON_UNSIGNED)
                ),
            )
        lines.append(f"let x: {to} = {expand(b, template, t)};")
        words.append(template.replace("$", ""))
        t = to
    if t[0] == "f":
        result = (
            "if x.is_nan() { 1 } else { x.to_bits() as u64 }"
            if nan_varies
            else "x.to_bits() as u64"
        )
    else:
        result = (
            "x as u64 ^ ((x >> 64) as u64).rotate_left(7)"
            if bits_of(t) == 128
            else "x as u64"
        )
    return "; ".join(words), " ".join([*lines, f"out[{slot}] = {result};"])


def generate(case, rng):
    b = Builder(rng, 128)
    steps, statements = zip(*(chain(b, slot) for slot in range(1, 4)))
    return b.finish(list(steps), case.kept(statements))
