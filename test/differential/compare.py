"""Compares a kernel's results with the oracle's."""

import array

# An array's code, and the bits of infinity.
FLOATS = {
    "half": ("H", 0x7C00),
    "bfloat": ("H", 0x7F80),
    "float": ("I", 0xFF << 23),
    "double": ("Q", 0x7FF << 52),
}


def with_one_nan(data, name):
    code, infinity = FLOATS[name]
    values = array.array(code, data)
    magnitude = (1 << 8 * values.itemsize - 1) - 1
    return array.array(
        code, [magnitude if x & magnitude > infinity else x for x in values]
    ).tobytes()


def difference(kernel, right, got):
    """None, or the first wrong thread, how many there are, and its two results."""
    if right == got:
        return None
    a, b = (
        with_one_nan(x, kernel.any_nan) if kernel.any_nan else x for x in (right, got)
    )
    if a == b:
        return None
    parts = [
        slice(at, at + kernel.stride) for at in range(0, kernel.size, kernel.stride)
    ]
    wrong = [thread for thread, part in enumerate(parts) if a[part] != b[part]]
    part = parts[wrong[0]]
    return {
        "thread": wrong[0],
        "threads": len(wrong),
        "right": right[part].hex(),
        "got": got[part].hex(),
    }
