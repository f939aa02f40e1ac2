"""Prints a manifest with a line for each kernel and each type."""

import json
import sys
from pathlib import Path

manifest = json.loads(Path(sys.argv[1]).read_text())
for kernel in sorted(manifest["kernels"], key=lambda kernel: kernel["identifier"]):
    parameters = ", ".join(
        "{name}: {type}".format(**p) if "type" in p else f"{p['size']} bytes"
        for p in kernel["parameters"]
    )
    words = [f"{kernel['identifier']}({parameters})", *["safe"] * kernel["safe"]]
    print(*words, *(f"{key}={value}" for key, value in kernel["limits"].items()))
    if "--stack" in sys.argv:
        print("stack {bytes} bounded={bounded}".format(**kernel["stack"]))
print("types")
for name, entry in manifest["types"].items():
    words = ["{kind} {size}/{alignment}".format(**entry)]
    words += [f"of {entry['element']}"] if "element" in entry else []
    words += [flag for flag in ("mutable", "restricted") if entry.get(flag)]
    parts = ["{name}@{offset}: {type}".format(**f) for f in entry.get("fields", [])]
    parts += ["{name}={value}".format(**value) for value in entry.get("values", [])]
    print(f"{name}:", *words, ", ".join(parts))
