"""Runs each CASE.PROFILE.ptx in this folder, and compares it with CASE.txt."""

import ctypes
import math
import re
import struct
from pathlib import Path

import gpu


def as_float(bits):
    return struct.unpack("d", struct.pack("Q", bits))[0]


gpu.set_stack_size(32768)
modules = sorted(Path().glob("*.ptx"))
assert modules
for ptx in modules:
    print(ptx, flush=True)
    heading, *rows = Path(ptx.name.split(".")[0] + ".txt").read_text().splitlines()
    a, b, want = zip(*(map(int, row.split()) for row in rows), strict=True)
    out = gpu.Buffer("Q", [0xDEADBEEF] * len(a))
    inputs = gpu.Buffer("Q", a), gpu.Buffer("Q", b)
    gpu.Module(ptx).launch("run", len(a) // 64, 64, *inputs, out, ctypes.c_uint(len(a)))
    tolerance = re.search(r"RESULT: f64 within (\S+)", heading)
    for x, y in zip(out.read(), want, strict=True):
        if tolerance:
            assert math.isclose(as_float(x), as_float(y), rel_tol=float(tolerance[1]))
        else:
            assert x == y, (x, y)
