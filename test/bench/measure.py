"""Times one command, and finds its peak memory."""

import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# A child's peak starts at its parent's, so a small process does the starting.
STARTER = """
import os, sys, time
least, most, command = float(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
runs, total = 0, 0
while runs < 3 or (total < least and runs < most):
    start = time.perf_counter()
    child = os.posix_spawn(command[0], command, os.environ, file_actions=quiet)
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{command[0]} failed")
    print(seconds, usage.ru_maxrss)
    runs, total = runs + 1, total + seconds
"""


@dataclass
class Cost:
    seconds: float
    megabytes: float


def measure(program: str | Path, *args: str | Path) -> Cost:
    """The median of at least three runs, and of 200 or two seconds' worth."""
    path = shutil.which(program) or sys.exit(f"{program} is not on PATH")
    starter = [sys.executable, "-S", "-c", STARTER, "2", "200"]
    lines = subprocess.check_output([*starter, path, *args], text=True).splitlines()
    seconds, kilobytes = zip(*(map(float, line.split()) for line in lines), strict=True)
    return Cost(statistics.median(seconds), max(kilobytes) * 1024 / 1e6)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles: str) -> None:
    row(*titles)
    row(*("---" for _ in titles))
