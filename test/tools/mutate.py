"""Links damaged copies of a valid input, and checks how each link ends.

usage: mutate.py [--seed N] [--count N] FILE COMMAND...

In COMMAND, {} stands for the copy, and the output is left out. A link must
either succeed, or within seconds exit with 1, say why, and leave the earlier
output whole. Copies that break this are kept in the working folder.
"""

import argparse
import collections
import random
import re
import subprocess
import sys
from pathlib import Path

SECONDS = 30
EARLIER = b"an earlier output\n"
# These must name the file. Other errors concern the valid program it now holds.
FILE_FAULTS = re.compile("internal error|ended in|corrupt|invalid IR|not valid")


def damage_bytes(data: bytes, rng: random.Random) -> bytes:
    at, kind = rng.randrange(len(data)), rng.randrange(10)
    if kind == 0:
        return data[:at]
    if kind == 1:
        return data[:at] + data[at + 4 * rng.randint(1, 8) :]
    if kind == 2:
        patch = rng.choice([b"\0" * 8, b"\xff" * 8, rng.randbytes(8)])
    elif kind == 3:
        patch = rng.randbytes(1)
    else:
        patch = bytes([data[at] ^ 1 << rng.randrange(8)])
    return data[:at] + patch + data[at + len(patch) :]


def damage_text(data: bytes, rng: random.Random) -> bytes:
    """Mostly swaps a token for one of its kind, which gets past the parser."""
    extremes = [b"0", b"1", b"-1", b"255", b"65536", b"2147483647", b"4294967296"]
    pattern, extra = rng.choice(
        [
            (rb"![0-9]+", []),
            (rb"[%@][\w.]+", []),
            (rb"(?<![\w!.])[0-9]+", extremes),
            (rb"\b(i[0-9]+|float|ptr)\b", [b"i1", b"i99999", b"half", b"fp128", b"{}"]),
            (rb"(?m)^.+$", [b""]),
            (rb"(?s).", [b"\0", b"\xff", b'"']),
        ]
    )
    tokens = list(re.finditer(pattern, data))
    if not tokens:
        return damage_bytes(data, rng)
    old = rng.choice(tokens)
    new = rng.choice(extra) if extra and rng.randrange(2) else rng.choice(tokens)[0]
    return data[: old.start()] + new + data[old.end() :]


def judge(command: list[str], copy: Path) -> tuple[str, str]:
    """Returns the verdict, in capitals if it is a fault, and what was printed."""
    output = Path("mutant.ptx")
    output.write_bytes(EARLIER)
    words = [word.replace("{}", copy.name) for word in command]
    try:
        done = subprocess.run(
            [*words, "-o", output], capture_output=True, timeout=SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return "TOO SLOW", ""
    said = done.stderr.decode(errors="replace")
    if done.returncode == 0:
        return "linked" if b".target" in output.read_bytes() else "NO OUTPUT", said
    # AddressSanitizer ends the process where an allocation would merely fail.
    if re.search(
        "ERROR: AddressSanitizer: (requested allocation size|.*out of memory)", said
    ):
        return "crash caught", said
    if done.returncode != 1:
        return f"EXIT {done.returncode}", said
    if output.read_bytes() != EARLIER:
        return "OUTPUT CHANGED", said
    if ": error: " not in said:
        return "NO MESSAGE", said
    if FILE_FAULTS.search(said) and copy.name not in said:
        return "FILE NOT NAMED", said
    if "internal error" in said:
        return "crash caught later", said
    return "crash caught" if "ended in" in said else "refused", said


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--show", default="", help="also keep copies of this verdict")
    parser.add_argument("file", type=Path)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    data = args.file.read_bytes()
    damage = damage_bytes if b"\0" in data else damage_text
    copy = Path("mutant" + args.file.suffix)
    copy.write_bytes(data)
    verdict, said = judge(args.command, copy)
    if verdict != "linked":
        sys.exit(f"{args.file} itself does not link:\n{said}")

    counts: collections.Counter[str] = collections.Counter()
    for index in range(args.count):
        copy.write_bytes(damage(data, random.Random(f"{args.seed}/{index}")))
        verdict, said = judge(args.command, copy)
        counts[verdict] += 1
        if verdict.isupper() or verdict == args.show:
            kept = copy.rename(f"kept-{args.seed}-{index}{copy.suffix}")
            print(f"{kept}: {verdict}\n{said[:600]}", flush=True)
    print(f"{args.file.name}:", ", ".join(f"{n} {v}" for v, n in counts.most_common()))
    return int(not counts["refused"] or any(map(str.isupper, counts)))


if __name__ == "__main__":
    sys.exit(main())
