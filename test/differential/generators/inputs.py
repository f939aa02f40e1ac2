"""The table of edge values from which every kernel loads its operands.

A row has a field for each type. The values of a field are few and related, so
that two operands are often equal, opposite or one apart.
"""

import random

from generate import FLOATS, float_bits, integer_bits

from ..kernel import FIELD, ROWS

BITS = {f"i{bits}": bits for bits in (8, 16, 32, 64, 128)}
BITS |= {name: facts[0] for name, facts in FLOATS.items()}
OFFSETS = {name: i * FIELD for i, name in enumerate([*BITS, "noise"])}


def integer(rng, bits):
    power = 1 << rng.randrange(bits)
    byte_power = 1 << min(rng.choice((7, 8, 15, 16, 24, 31, 32, 63, 64)), bits - 1)
    choices = (
        rng.randint(-2, 2),
        (1 << bits - 1) + rng.randint(-1, 1),
        rng.choice((byte_power, -byte_power)) + rng.randint(-1, 1),
        # Small, once its upper part is lost.
        power + rng.randrange(bits),
        rng.randrange(bits + 2),
    )
    if rng.random() < 0.4:
        return integer_bits(rng, bits)
    return rng.choice(choices) % (1 << bits)


def real(rng, name):
    """The bits of a float. A NaN is quiet, and may have a payload."""
    bits, fraction = FLOATS[name][:2]
    sign = rng.getrandbits(1) << bits - 1
    top = (1 << bits - 1 - fraction) - 1
    choice = rng.random()
    if choice < 0.06:
        return sign | top << fraction | 1 << fraction - 1 | rng.getrandbits(fraction)
    if choice < 0.3:  # 0, 1/2, 1 or 2.
        return sign | rng.choice((0, top // 2 - 1, top // 2, top // 2 + 1)) << fraction
    return float_bits(rng, name)


def pattern(rng, name):
    return real(rng, name) if name in FLOATS else integer(rng, int(name[1:]))


def field(rng, name):
    bits = BITS[name]
    values = [pattern(rng, name) for _ in range(6)]
    if name in FLOATS:
        values.append(values[0] ^ 1 << bits - 1)
    else:
        values += [-values[0], values[0] + 1]
    encoded = [(x % (1 << bits)).to_bytes(bits // 8, "little") for x in values]
    return b"".join(rng.choices(encoded, k=FIELD * 8 // bits))


def table():
    rng = random.Random(0)
    return b"".join(
        b"".join(field(rng, name) for name in BITS) + rng.randbytes(FIELD)
        for _ in range(ROWS)
    )


class Reader:
    """Hands out the places in a row, and remembers them for a report."""

    def __init__(self):
        self.used = dict.fromkeys(OFFSETS, 0)
        self.reads = []

    def take(self, label, name, size):
        """Returns an offset in the field `name`, aligned to a power of two."""
        room = 1 << (size - 1).bit_length()
        start = -(-self.used[name] // room) * room % FIELD
        self.used[name] = start + room
        self.reads.append((label, OFFSETS[name] + start, size))
        return OFFSETS[name] + start
