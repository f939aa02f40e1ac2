"""usage: compile.py MODULE.ll OUTPUT DRIVER

Turns linked IR into a shared library for the CPU, which DRIVER, our libcuda, runs.
Each kernel gets a function `launch.NAME` that takes parameters as a launch does.
"""

import re
import subprocess
import sys
from pathlib import Path

KERNEL = re.compile(r"^define [^@\n]*ptx_kernel void @([\w$]+)\((.*)\).*{$", re.M)
REWRITES = [
    (r"^target .*", ""),
    (r' "target-(cpu|features)"="[^"]*"', " nounwind"),
    (r"ptx_kernel ", ""),
    (r"@(malloc|free)\(", r"@cpu_\1("),
    (r"@__assertfail\(", "@cpu_assertfail("),
    # Only the linker's own use of shared memory is right so.
    (r"(?<= )addrspace\(3\) global", "thread_local addrspace(3) global"),
]


def launcher(name: str, parameters: str) -> str:
    types = re.findall(r"(?:^|, )(ptr|i\d+|float|double)\b", parameters)
    lines = [f"define void @launch.{name}(ptr %all) {{"]
    for i, kind in enumerate(types):
        lines += [
            f"%place{i} = getelementptr ptr, ptr %all, i64 {i}",
            f"%pointer{i} = load ptr, ptr %place{i}",
            f"%value{i} = load {kind}, ptr %pointer{i}",
        ]
    values = ", ".join(f"{kind} %value{i}" for i, kind in enumerate(types))
    return "\n".join([*lines, f"call void @{name}({values})", "ret void", "}\n"])


def main(source: str, output: str, driver: str) -> int:
    text = Path(source).read_text()
    text += "".join(launcher(*kernel) for kernel in KERNEL.findall(text))
    for pattern, replacement in REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.M)
    text = re.sub(
        r"@llvm\.nvvm\.([\w.]+)", lambda m: "@cpu_" + m[1].replace(".", "_"), text
    )
    flags = ["-shared", "-fPIC", "-w", "-fuse-ld=lld", "-Wl,-z,defs", "-lm"]
    done = subprocess.run(
        ["clang", *flags, driver, "-x", "ir", "-", "-o", "-"],
        input=text.encode(),
        stdout=subprocess.PIPE,
        check=False,
    )
    Path(output).write_bytes(done.stdout)
    return done.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
