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
    (r"@(malloc|free|vprintf)\(", r"@cpu_\1("),
    (r"@__assertfail\(", "@cpu_assertfail("),
    # Only the linker's own use of shared memory is right so.
    (r"(?<= )addrspace\(3\) global", "thread_local addrspace(3) global"),
]


def split(parameters: str) -> list[str]:
    """At the commas that are in no brackets."""
    parts, depth = [""], 0
    for sign in parameters:
        depth += (sign in "([{<") - (sign in ")]}>")
        if sign == "," and not depth:
            parts.append("")
        else:
            parts[-1] += sign
    return [part.strip() for part in parts if part]


def launcher(name: str, parameters: str) -> str:
    lines, values = [f"define void @launch.{name}(ptr %all) {{"], []
    for i, parameter in enumerate(split(parameters)):
        lines += [
            f"%place{i} = getelementptr ptr, ptr %all, i64 {i}",
            f"%pointer{i} = load ptr, ptr %place{i}",
        ]
        copied = re.search(r"byval\((.*?)\) align \d+", parameter)
        kind = copied[1] if copied else re.match(r".*[]}>](?= )|\w+", parameter)[0]
        lines.append(f"%value{i} = load {kind}, ptr %pointer{i}, align 1")
        if copied:
            lines.append(f"%copy{i} = alloca {kind}, align 128")
            lines.append(f"store {kind} %value{i}, ptr %copy{i}")
        values.append(f"ptr {copied[0]} %copy{i}" if copied else f"{kind} %value{i}")
    calls = ["call void @cpu_started()", f"call void @{name}({', '.join(values)})"]
    return "\n".join([*lines, *calls, "ret void", "}\n"])


def main(source: str, output: str, driver: str) -> int:
    text = Path(source).read_text()
    text += "declare void @cpu_started()\n"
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
