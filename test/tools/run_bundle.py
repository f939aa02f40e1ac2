"""Runs the GPU tests that on_gpu.py packed beside this file."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUNDLE = Path(__file__).resolve().parent


def passes(commands: Path) -> bool:
    done = subprocess.run(
        ["timeout", "300", "sh", "-e", commands],
        cwd=commands.parent,
        env={**os.environ, "PYTHONPATH": str(BUNDLE)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    name = commands.parent.name
    print(
        f"FAIL: {name}\n{done.stdout[-2000:]}" if done.returncode else f"PASS: {name}"
    )
    return done.returncode == 0


def main() -> int:
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(passes, sorted(BUNDLE.glob("*/commands"))))
    print(f"{sum(results)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
