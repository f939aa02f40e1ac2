"""usage: check_panics.py MODULE report|print

Launches the kernels of panics.rs at the driver's default limits. A panic must be
printed once, and the host library must return the same text.
"""

import re
import subprocess
import sys
from pathlib import Path

module, handler = sys.argv[1:]
LINES = {
    line.rpartition("// ")[2]: number
    for number, line in enumerate(Path("panics.rs").read_text().splitlines(), 1)
}


def launch(kernel, blocks, threads, *more):
    command = ["./ptxlaunch", module, kernel, str(blocks), str(threads), *more]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def check(kernel, threads, place, message, whole=None, blocks=1, who=r"\d+"):
    done = launch(kernel, blocks, threads)
    message, gap = (message, " ") if handler == "report" else (whole or message, "\n")
    line = (
        rf"thread \({who}, 0, 0\) of block \({blocks - 1}, 0, 0\) panicked at "
        rf"panics\.rs:{LINES[place]}:\d+:{gap}{re.escape(message)}"
    )
    pattern = rf"({line})\nended: 3 0 \1\nfailed: .*\n"
    assert re.fullmatch(pattern, done.stdout), (kernel, threads, done, pattern)


def bounds(length, index):
    return f"index out of bounds: the len is {length} but the index is {index}"


check("last", 16, "last", bounds(63, 63), blocks=4, who="15")
check("all", 1024, "all", bounds(3, 1024))

# Merged checks and versioned loops still name the first check that fails.
for length, place in (3, "left"), (4, "middle"), (5, "right"):
    check("stencil", length, place, bounds(length, length))
check("pair", 1, "first", bounds(1, 1))
check("pair", 3, "second", bounds(1, 1))
check("sums", 6, "ahead", bounds(6, 6))
check("sums", 21, "strided", bounds(19, 20))
for at in 1, 5, 7, 9, 13:
    check("gather", at, "gather", bounds(at + 1, 20 + at))
for kernel, threads in ("stencil", 6), ("pair", 4), ("gather", 15):
    done = launch(kernel, 1, threads)
    assert (done.returncode, done.stdout) == (0, ""), done

check("range", 1, "range", "slice index starts at 2 but ends at 1")
check("range", 5, "range", "range end index 5 out of range for slice of length 4")
check("text", 1, "text", "100%s %n é", "100%s %n\né")
head = f"-3 {2**64 - 1} %d"
check("values", 3, "values", head + " {} {}", head + " 3 3")
head = "assertion `left == right` failed"
check(
    "equal",
    1,
    "equal",
    head + " (left: -2, right: 7): with 1",
    head + ": with 1\n  left: -2\n right: 7",
)
check("none", 1, "none", "no fifty")
check("divide", 1, "divide", "attempt to divide by zero")
check("caller", 3, "caller", "3 is odd")
done = launch("result", 1, 1)
head = "called `Result::unwrap()` on an `Err` value: "
assert head + ("{}" if handler == "report" else "TryFromIntError(") in done.stdout, done

done = launch("twice", 1, 2)
want = ": {}" if handler == "report" else "panicked while it printed a panic"
assert done.stdout.count(want + "\n") == 2, done

# The host gets the start of a long message.
printed, ended = launch("long", 1, 1).stdout.split("\nended: 3 0 ")
ended = ended.partition("\nfailed")[0]
assert len(ended) == 1023, ended
assert printed == ended if handler == "report" else printed.endswith("\n" + "x" * 2000)

# The line needs no host library.
done = launch("all", 2, 64, "alone")
assert done.stdout.count(bounds(3, 128)) == 1, done
