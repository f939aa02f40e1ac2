"""Runs what programs.py has built, in its folder, on a GPU."""

import subprocess
import sys
import tempfile

from measure import duration, header, measure, row


def seconds(module: str, cache: str) -> str:
    """The driver keeps what it has compiled, in the folder that it is told."""
    command = f"CUDA_CACHE_PATH={cache} exec ./ptxrun {module}"
    return duration(measure("sh", "-c", command).seconds)


def main() -> int:
    header("program", "ptxrun, first time", "again")
    with tempfile.TemporaryDirectory() as caches:
        for name in "hello", "tests":
            fresh, kept = f"{caches}/$$", f"{caches}/{name}"
            row(name, seconds(f"{name}.ptx", fresh), seconds(f"{name}.ptx", kept))
    command = ["./ptxrun", "host_calls.ptx", "scratch"]
    return subprocess.call(command, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    sys.exit(main())
