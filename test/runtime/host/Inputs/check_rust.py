"""Runs the program of launch/ in each of its ways, with whatever driver there is."""

import re
import subprocess

PLACE = r"src/lib.rs:15\b.*\b3\b"
CASES = {
    "values": (0, r"done\n", ""),
    "streams": (0, r"done\n", ""),
    "hello": (0, r"the kernel was given hello\ndone\n", ""),
    "-1": (
        1,
        r"the kernel was given -1\n",
        r"(?s).*Error: a kernel panicked: .*-1 is no status\n",
    ),
    "panic": (1, r"(?s).*", rf"(?s).*Error: a kernel panicked: .*{PLACE}.*"),
    "3": (
        1,
        r"the kernel was given 3\n",
        r"Error: a kernel exited with status 3\n",
    ),
}

for word, (status, output, errors) in CASES.items():
    done = subprocess.run(["./launch", word], capture_output=True, text=True)
    assert done.returncode == status, done
    assert re.fullmatch(output, done.stdout) and re.fullmatch(errors, done.stderr), done
