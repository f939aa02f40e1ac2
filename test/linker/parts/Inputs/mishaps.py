"""usage: mishaps.py EXPECTED LINK...

The link writes to standard output, and keeps its cache in ./cache.
"""

import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

EXPECTED, LINK = Path(sys.argv[1]).read_bytes(), sys.argv[2:]
FOLDER = Path("cache/links")


def start():
    return subprocess.Popen(LINK, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def check(link):
    assert link.communicate() == (EXPECTED, b"") and link.returncode == 0


def entries():
    found = FOLDER.glob("llvmcache-*")
    return {path: path.read_bytes() for path in found if "unfinished" not in path.name}


print("links that fill one cache at the same time")
for link in [start() for _ in range(4)]:
    check(link)
whole = entries()
assert len(whole) > 6

print("links that are killed, or interrupted, as they fill it")
for how in (signal.SIGKILL, signal.SIGTERM):
    shutil.rmtree(FOLDER)
    link = start()
    while not any(FOLDER.glob("llvmcache-*")):
        assert link.poll() is None
        time.sleep(0.001)
    link.send_signal(how)
    link.communicate()
    assert link.returncode == -how
    check(start())
    assert entries() == whole

print("each entry is damaged, and is made again")
rng, paths = random.Random(1), sorted(whole)
for index, path in enumerate(paths):
    data = whole[path]
    at = rng.randrange(len(data))
    path.write_bytes(
        [
            b"",
            data[:at],
            data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :],
            data + b"\0" * 8,
            bytes(len(data)),
            whole[paths[index - 1]],
        ][index % 6]
    )
check(start())
assert entries() == whole
