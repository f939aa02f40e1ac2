"""Shows how ptxld's time and memory grow with its input, and with threads."""

import argparse
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from library import kernel_library
from measure import duration, header, measure, row
from rust import link_line
from shapes import SHAPES, Shape

GPU = "--target-cpu=sm_90"
KERNEL = "define ptx_kernel void @k(ptr %p) {{\n{}\nret void\n}}\n"


def assemble(text: str) -> bytes:
    # Working out the order of uses would overflow llvm-as's stack on a chain.
    command = ["llvm-as", "--preserve-bc-uselistorder=false", "-", "-o", "-"]
    return subprocess.check_output(command, input=text.encode())


def kernels(copies: int, library: Path, folder: Path) -> list[Path]:
    text = subprocess.check_output(["llvm-dis", library, "-o", "-"], text=True)
    files = [folder / f"kernels{index}.bc" for index in range(copies)]
    for index, file in enumerate(files):
        file.write_bytes(assemble(text.replace("@kernel_", f"@kernel{index}_")))
    return files


def archive(members: int, folder: Path) -> list[Path]:
    """Every member is needed: each calls the next."""
    template = assemble(
        'target triple = "nvptx64-nvidia-cuda"\ndeclare void @callee_(ptr)\n'
        "define void @caller_(ptr %p) noinline {\n"
        "call void @callee_(ptr %p)\nstore volatile i32 1, ptr %p\nret void\n}\n"
    )
    names = [f"f{index:06}" for index in range(members + 1)]
    for name, following in zip(names, names[1:]):
        member = template.replace(b"caller_", name.encode())
        (folder / name).write_bytes(member.replace(b"callee_", following.encode()))
    library, start = folder / f"lib{members}.a", folder / "start.ll"
    subprocess.run(["llvm-ar", "qc", library, *names[:-1]], cwd=folder, check=True)
    start.write_text(
        f"declare void @{names[0]}(ptr)\ndefine void @{names[-1]}(ptr) {{ ret void }}\n"
        + KERNEL.format(f"call void @{names[0]}(ptr %p)")
    )
    return [start, library]


def chain(length: int, folder: Path) -> list[Path]:
    links = (f"@s{i} = internal constant ptr @s{i + 1}\n" for i in range(length))
    end = f"@s{length} = internal constant ptr null\n"
    file = folder / "chain.bc"
    file.write_bytes(
        assemble("".join(links) + end + KERNEL.format("store ptr @s0, ptr %p"))
    )
    return [file]


def compiled(shape: Shape, count: int, folder: Path) -> list[str | Path]:
    """Only the link is timed, so a source goes through its front end first."""
    source, bitcode = folder / f"shape{shape.suffix}", folder / "shape.bc"
    if shape.suffix == ".ll":
        bitcode.write_bytes(assemble(shape.text(count)))
        return ["ptxld", bitcode, "-O3"]
    source.write_text(shape.text(count))
    if shape.suffix == ".rs":
        subprocess.run(
            ["ptxcc", "-c", source, GPU, *shape.flags, "-o", bitcode], check=True
        )
        source = bitcode
    return ["ptxcc", source, *shape.flags, "--no-link-cache"]


def by_size(library: Path, folder: Path, only: str) -> None:
    def linked(files: list[Path]) -> list[str | Path]:
        return ["ptxld", *files, "-O3"]

    inputs: list[tuple[str, int, Callable[[int], list[str | Path]]]] = [
        ("kernels", 5120, lambda n: linked(kernels(n // 512, library, folder))),
        ("archive members, all needed", 20000, lambda n: linked(archive(n, folder))),
        ("statics in a chain", 1000000, lambda n: linked(chain(n, folder))),
        *((s.name, s.count, partial(compiled, s, folder=folder)) for s in SHAPES),
    ]
    header(
        "input",
        "count",
        "processor time",
        "peak MB",
        "each over that of a tenth as many",
    )
    for name, count, command in inputs:
        if not re.search(only, name):
            continue
        small, large = (
            measure(*command(n), GPU, "-o", folder / "out.ptx", runs=1)
            for n in (count // 10, count)
        )
        row(
            *(
                name,
                f"{count:,}",
                duration(large.processor_seconds),
                f"{large.megabytes:.0f}",
            ),
            f"{large.processor_seconds / small.processor_seconds:.1f}, "
            f"{large.megabytes / small.megabytes:.1f}",
        )


def by_threads(library: Path, folder: Path) -> None:
    header("threads", "512 kernels", "speed-up")
    output, seconds, products = folder / "out.ptx", [], set()
    for threads in (n for n in (1, 2, 4, 8, 16, 32) if n <= (os.cpu_count() or 1)):
        cost = measure("ptxld", library, "-O3", f"--threads={threads}", "-o", output)
        seconds.append(cost.seconds)
        products.add(output.read_bytes())
        row(threads, duration(cost.seconds), f"{seconds[0] / cost.seconds:.1f}")
    if len(products) > 1:
        raise SystemExit("the output depends on the number of threads")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads-only", action="store_true")
    parser.add_argument(
        "--only", default="", metavar="REGEX", help="time just the inputs of that name"
    )
    parser.add_argument(
        "--library",
        type=Path,
        metavar="FILE.bc",
        help="keep the 512 kernels here; if it exists, no Rust is needed",
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        library = args.library or folder / "library.bc"
        if not library.exists() and re.search(args.only, "kernels"):
            source = folder / "library.rs"
            source.write_text(kernel_library(512))
            line = link_line(source, "release", "sm_90", folder)
            subprocess.run(["ptxld", *line, "-O0", "-o", library], check=True)
        if not args.only:
            by_threads(library, folder)
            print()
        if not args.threads_only:
            by_size(library, folder, args.only)


if __name__ == "__main__":
    main()
