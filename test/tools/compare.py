"""Compares the results of a program from generate.py with the CPU's.

usage: compare.py FOLDER FILE...

FOLDER holds slots.txt and cpu.bin. Each FILE in it is results, or PTX to run.
"""

import array
import math
import struct
import sys
from pathlib import Path


def run(ptx, count, rows):
    import gpu

    gpu.set_stack_size(8192)
    results = gpu.Buffer("Q", [0xDEAD] * count)
    gpu.Module(ptx).launch("run", 1, rows, results, gpu.Buffer("Q", [0] * rows))
    return results.read()


def agree(got, want, relative, absolute):
    if not relative:
        return got == want
    x, y = struct.unpack("2d", struct.pack("2Q", got, want))
    if math.isnan(y):
        return math.isnan(x)
    return math.isclose(x, y, rel_tol=relative, abs_tol=absolute)


def main():
    folder = Path(sys.argv[1])
    slots = [s.split(" ", 2) for s in (folder / "slots.txt").read_text().splitlines()]
    want = array.array("Q", (folder / "cpu.bin").read_bytes())
    wrong = 0
    for path in (folder / name for name in sys.argv[2:]):
        if path.suffix == ".ptx":
            got = run(path, len(want), len(want) // len(slots))
        else:
            got = array.array("Q", path.read_bytes())
        assert len(got) == len(want) > 0
        for slot, (relative, absolute, what) in enumerate(slots):
            for i in range(slot, len(want), len(slots)):
                if not agree(got[i], want[i], float(relative), float(absolute)):
                    row = i // len(slots)
                    print(f"{path}: {what}: row {row}: {got[i]:#x}, not {want[i]:#x}")
                    wrong += 1
                    break
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
