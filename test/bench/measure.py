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
fewest, command = int(sys.argv[1]), sys.argv[2:]
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
runs, total = 0, 0
while runs < fewest or (total < 2 and runs < 200):
    start = time.perf_counter()
    child = os.posix_spawn(command[0], command, os.environ, file_actions=quiet)
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{command[0]} failed")
    print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
    runs, total = runs + 1, total + seconds
"""


@dataclass
class Cost:
    seconds: float
    processor_seconds: float
    megabytes: float


def measure(program: str | Path, *args: str | Path, runs: int = 3) -> Cost:
    """The median of at least so many runs, and of 200 or two seconds' worth."""
    path = shutil.which(program) or sys.exit(f"{program} is not on PATH")
    starter = [sys.executable, "-S", "-c", STARTER, str(runs)]
    lines = subprocess.check_output([*starter, path, *args], text=True).splitlines()
    wall, processor, kilobytes = zip(
        *(map(float, line.split()) for line in lines), strict=True
    )
    peak = max(kilobytes) * 1024 / 1e6
    return Cost(statistics.median(wall), statistics.median(processor), peak)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles: str) -> None:
    row(*titles)
    row(*("---" for _ in titles))
