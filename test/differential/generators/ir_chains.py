"""Chains of one to four operations, on every type.

A given fold needs a given sequence, which is too rare among all operations. So
a chain keeps to a theme: a few operations that are folded with each other.
"""

import copy

from generate import FLOATS, LANES, STEPS, WIDTHS, Type

from .ir_steps import Steps


def steps(**variants):
    return [(name, how) for name, words in variants.items() for how in words.split()]


def inherited(*names):
    return steps(**{name: STEPS[name] for name in names})


ORDER = steps(
    negate="- - - -",
    invert="-",
    int_intrinsic="abs abs smin smax smin smax umin umax sadd.sat ssub.sat uadd.sat usub.sat",
    arithmetic="add sub",
    choose="- -",
    distance="s u",
    widen="sext zext",
    narrow="plain signed unsigned mixed",
)
SHIFTS = steps(
    shift="shl lshr ashr shl:nsw shl:nsw shl:nuw lshr:exact ashr:exact",
    guarded_shift=" ".join(
        f"{op}:{guard}"
        for op in ("shl", "lshr", "ashr")
        for guard in ("below", "above", "mask", "clamp")
    ),
    widen="sext sext sext zext zext",
    narrow="plain plain",
    mask="and and",
    arithmetic="add or",
)
BITS = steps(
    shift="shl lshr ashr",
    mask="and and or xor",
    bit_field="lshr ashr",
    rotate="fshl fshr",
    int_intrinsic="ctlz cttz ctpop bswap bitreverse fshl fshr",
    arithmetic="and or xor",
    invert="-",
    disjoint="-",
    regroup="- -",
    int_resize="sext zext",
    truth="sext zext",
    sign_of_bits="neg abs",
)
PRODUCTS = steps(
    arithmetic="add add sub mul mul",
    no_wrap="add:nsw add:nuw sub:nsw sub:nuw mul:nsw mul:nuw",
    double_width="mul:sext:sext mul:zext:zext mul:sext:zext add:sext:sext add:zext:zext",
    divide_by_constant="udiv sdiv urem srem",
    shift="shl shl:nsw ashr",
    widen="sext sext zext zext",
    narrow="plain",
    negate="-",
    truth="sext zext",
)
PRODUCTS += [("widen", "zext nneg"), *inherited("int_overflow")]
SIGNS = steps(sign="neg neg abs abs copy give", op_select="-", bits="-")
REALS = steps(
    sign="neg neg abs",
    float_binary="fadd fadd fsub fmul fmul",
    float_fma="- -",
    float_pair="minnum maxnum minimum maximum minimumnum maximumnum",
    float_unary="floor ceil trunc rint",
    unit_clamp="maxnum:minnum maximum:minimum maximumnum:minimumnum",
    choose="- - -",
    truth="zext",
    float_resize=" ".join(FLOATS),
    to_integer="fptosi fptoui fptosi.sat fptoui.sat",
)
CONVERSIONS = inherited("int_convert", "int_resize") + steps(
    negate="-", int_intrinsic="abs", shift="lshr ashr", mask="and", narrow="plain"
)
MOVES = inherited("op_select", "op_branch", "op_call", "op_memory")
ANY_INTEGER = [
    *dict.fromkeys(ORDER + SHIFTS + BITS + PRODUCTS + CONVERSIONS + MOVES),
    *inherited("int_binary", "int_compare", "int_intrinsic"),
]
ANY_FLOAT = [
    *dict.fromkeys(SIGNS + REALS + MOVES),
    *inherited("float_binary", "float_compare", "float_unary", "float_class"),
    *inherited("float_split", "float_long"),
    ("float_scale", "ldexp"),
]
ON_VECTORS = steps(op_lanes="extract insert shuffle shuffle", fixed_lane="- -")

# What a chain may do to an integer and to a float, and how often it starts with a float.
THEMES = [
    *[(ORDER, REALS, 0)] * 4,
    *[(SHIFTS, REALS, 0)] * 3,
    *[(BITS, REALS, 0)] * 2,
    *[(PRODUCTS, REALS, 0)] * 3,
    *[(CONVERSIONS, REALS, 0.7)] * 3,
    (BITS, SIGNS * 3 + REALS[:8], 1),
    *[(ANY_INTEGER, ANY_FLOAT, 0.35)] * 4,
]
# These only move a float, or promise the bits of a NaN.
KEEP_NAN = {
    "sign",
    "bits",
    "spread",
    "fixed_lane",
    "op_lanes",
    *(name for name, _ in MOVES),
}


def first_type(rng, float_share):
    lanes = rng.choice(LANES) if rng.random() < 0.4 else 0
    if rng.random() < float_share:
        return Type(rng.choice((*FLOATS, "float", "float", "double")), lanes)
    bits = rng.choice(
        WIDTHS if rng.random() < 0.15 else (8, 16, 16, 32, 32, 32, 64, 64)
    )
    return Type(f"i{bits}", lanes if bits <= 64 or lanes == 2 else 0)


def choose_step(rng, t, menu, last):
    kind, choice = "float" if t.is_float else "int", rng.random()
    if t.lanes and choice < 0.15:
        return rng.choice(
            ON_VECTORS + inherited(f"{kind}_reduce")[rng.randrange(2) :: 2]
        )
    if not t.lanes and choice < 0.02:
        return "spread", "-"
    if not t.lanes and choice < 0.03:
        return rng.choice(inherited(f"{kind}_atomic"))
    # Two of a kind become one instruction with three operands.
    if choice > 0.8 and last in menu and last[0] not in ("negate", "invert"):
        return last
    return rng.choice(menu)


def snapshot(builder):
    return {
        name: copy.copy(x) if isinstance(x, list | dict) else x
        for name, x in vars(builder).items()
    }


def build(case, rng, is_reference):
    b = Steps(rng, is_reference)
    integers, floats, float_share = rng.choice(THEMES)
    t = first_type(rng, float_share)
    seeds = [rng.getrandbits(32) for _ in range(rng.choice((1, 2, 2, 3, 3, 3, 3, 4)))]
    x, described, step = b.load(t), [], None
    b.loaded = ((t, x),)
    for i, seed in enumerate(seeds):
        rng.seed(seed)
        name, how = step = choose_step(rng, t, floats if t.is_float else integers, step)
        described.append(f"{name} {how} {t}".replace(" - ", " "))
        before = None if case.keeps(i) else snapshot(b)
        b.pending = t, x
        to, y = getattr(b, name)(t, how)
        b.pending = None
        b.nan_varies = to.is_float and (b.nan_varies or name not in KEEP_NAN)
        if before:
            vars(b).update(before)
            y = x
            if to != t:
                y, b.nan_varies = b.load(to), False
        t, x = to, y
    rng.seed(seeds[0] + 1)
    stride = b.store(t, x)
    return b.finish(described, stride, any_nan=t.element if b.nan_varies else "")


def generate(case, rng):
    seed = rng.getrandbits(64)
    rng.seed(seed)
    kernel = build(case, rng, is_reference=False)
    if any(word in kernel.text for word in ("half", "bfloat", "canonicalize", "itofp")):
        rng.seed(seed)
        reference = build(case, rng, is_reference=True).text
        kernel.reference = reference if reference != kernel.text else ""
    return kernel
