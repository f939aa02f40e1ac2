"""Prints SIZE/ALIGNMENT for the parameters of each function of a PTX file."""

import re
import sys
from pathlib import Path


def layouts(params: str) -> str:
    found = []
    for param in params.split(","):
        if array := re.search(r"\.align (\d+) \.b8 \w+\[(\d+)\]", param):
            found.append(f"{array[2]}/{array[1]}")
        elif scalar := re.search(r"\.[bfsu](\d+)", param):
            size = int(scalar[1]) // 8
            found.append(f"{size}/{size}")
    return " ".join(found)


DEFINITION = r"\.(?:func|entry)\s+(?:\(([^)]*)\))?\s*(\w+)\(([^)]*)\)\s*\{"
lines = [
    f"{name}({layouts(params)})" + (f" -> {layouts(result)}" if result else "")
    for result, name, params in re.findall(DEFINITION, Path(sys.argv[1]).read_text())
]
print("\n".join(sorted(lines)))
