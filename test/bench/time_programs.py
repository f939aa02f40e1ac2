"""Runs what programs.py has built, in its folder, on a GPU."""

import os
import subprocess
import sys

from measure import duration, header, measure, row


def seconds(module: str, *, cached: bool) -> str:
    """The driver keeps what it has compiled, unless it is told not to."""
    os.environ["CUDA_CACHE_DISABLE"] = str(int(not cached))
    return duration(measure("./ptxrun", module).seconds)


def main() -> int:
    header("program", "ptxrun, first time", "again")
    for name in "hello", "tests":
        row(name, *(seconds(f"{name}.ptx", cached=cached) for cached in (False, True)))
    command = ["./ptxrun", "host_calls.ptx", "scratch"]
    return subprocess.call(command, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    sys.exit(main())
