"""Reads a disassembly, and prints the highest register of the code that can run
after a warpgroup has given some up."""

import re
import sys

lines = [line for line in sys.stdin if re.match(r"\.L_|\s+/\*", line)]
labels = {line.strip(":\n"): at for at, line in enumerate(lines)}
queue = [at for at, line in enumerate(lines) if "USETMAXREG.DEALLOC" in line]
for at in queue:
    following = [labels[to] for to in re.findall(r"BRA.*\((\.L_\w+)\)", lines[at])]
    if not re.search(r"\*/\s+(BRA `|EXIT|BPT)", lines[at]):
        following.append(at + 1)
    queue += [to for to in following if to not in queue]
print(max(int(r) for at in queue for r in re.findall(r"\bR(\d+)", lines[at])))
