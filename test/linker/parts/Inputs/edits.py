"""usage: edits.py SEED ROUNDS

Makes every kind of edit in each round, and compares a link that has the cache of
all before it with one that has none.
"""

import re
import subprocess
import sys
from pathlib import Path

from program import Program

KINDS = ["kernel", "helper", "feature", "add", "remove", "static", "flags", "flags"]
COUNTS = re.compile(r"ptxld: \w+: (\d+) of (\d+) parts were in the cache\n")


def link(*flags):
    command = ["ptxld", "program.ll", "-O3", "--target-cpu=sm_90", "-v", "-o", "-"]
    done = subprocess.run([*command, *flags], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    misses = sum(int(parts) - int(hits) for hits, parts in COUNTS.findall(done.stderr))
    return (done.stdout, COUNTS.sub("", done.stderr)), misses


program, warned = Program(int(sys.argv[1])), False
kinds = KINDS * int(sys.argv[2])
program.rng.shuffle(kinds)
for step, kind in enumerate(["flags", "flags", *kinds]):
    program.edit(kind)
    Path("program.ll").write_text(str(program))
    cold, _ = link(*program.flags)
    warm, misses = link(
        *program.flags, "--cache-dir=cache", f"--threads={step % 3 + 1}"
    )
    print(step, kind, *program.flags, "missed", misses)
    assert warm == cold, "the cache changed the output"
    warned |= "warning" in cold[1]
    # Two parts for the optimizer, and two for the backend.
    assert kind != "kernel" or misses <= 4, "an edit of one kernel missed too often"
assert warned
assert link(*program.flags, "--cache-dir=cache") == (cold, 0)
