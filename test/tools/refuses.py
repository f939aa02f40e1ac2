"""Runs a command that must refuse, under a cap on time, and prints what it said.

usage: refuses.py COMMAND...

The command gets `-o earlier.out` first. It must exit with 1, and leave that file
and the list of files in the working folder as they were.
"""

import os
import resource
import subprocess
import sys
from pathlib import Path

PROCESSOR_SECONDS = 20


def main():
    output = Path("earlier.out")
    output.write_text("whole")
    before = sorted(os.listdir())
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))
    command = [sys.argv[1], "-o", output, *sys.argv[2:]]
    done = subprocess.run(command, stderr=subprocess.PIPE, timeout=300, check=False)
    said = done.stderr.decode()
    assert done.returncode == 1, f"exit {done.returncode}: {said}"
    assert output.read_text() == "whole", "the earlier output has changed"
    assert sorted(os.listdir()) == before, "files were left behind"
    print(said, end="")


if __name__ == "__main__":
    main()
