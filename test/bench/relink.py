"""Times a library of 512 kernels from source, whole and after an edit to one kernel:
ptxcc beside rustc with llvm-bitcode-linker.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import rust
from library import kernel_library
from measure import duration, header, row

GPU = "sm_90"
KERNELS = 512


def edited(text: str) -> str:
    """Adds a line to the kernel in the middle, with a number that no cache has seen."""
    end = text.index("    y[i] = sum", text.index(f"fn kernel_{KERNELS // 2}("))
    return f"{text[:end]}    hash ^= {time.time_ns() % 2**32};\n{text[end:]}"


def peer(source: Path) -> float:
    start = time.perf_counter()
    flags = ["--crate-type=cdylib", "-Clinker=llvm-bitcode-linker"]
    rust.rustc(GPU, "release", source, *flags, "-o", source.with_name("peer.ptx"))
    return time.perf_counter() - start


def own(source: Path, *flags: str) -> tuple[float, float, bytes]:
    """Returns the seconds in all, those of the link, and the output."""
    output, trace = source.with_suffix(".ptx"), source.with_suffix(".json")
    start = time.perf_counter()
    command = ["ptxcc", str(source), f"--target-cpu={GPU}", f"--time-trace={trace}"]
    subprocess.run([*command, *flags, "-o", output], check=True)
    seconds = time.perf_counter() - start
    events = json.loads(trace.read_text())["traceEvents"]
    link = next(event["dur"] for event in events if event["name"] == "Link")
    return seconds, link / 1e6, output.read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    rust.sysroot(GPU, "release")
    text, rounds = kernel_library(KERNELS), []
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "library.rs")
        source.write_text(text)
        own(source)
        for _ in range(runs):
            source.write_text(edited(text))
            warm, cold = own(source), own(source, "--no-link-cache")
            if warm[2] != cold[2]:
                sys.exit("the cache has changed the output")
            rounds.append((peer(source), *cold[:2], *warm[:2]))
    theirs, *ours = map(statistics.median, zip(*rounds, strict=True))
    header("512 kernels", "rustc with the peer", "ptxcc", "times faster", "its link")
    for name, (total, link) in ("whole", ours[:2]), ("after an edit", ours[2:]):
        ratio = f"{theirs / total:.1f}"
        row(name, duration(theirs), duration(total), ratio, duration(link))


if __name__ == "__main__":
    main()
