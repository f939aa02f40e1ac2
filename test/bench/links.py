"""Times ptxld beside llvm-bitcode-linker on the lines that rustc writes."""

import argparse
import math
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from chart import Chart
from library import kernel_library
from measure import duration, header, measure, row
from rust import ROOT, link_line

GPU = "sm_90"
CORPUS = ROOT / "test/corpus/Inputs"


def links(scratch: Path) -> Iterator[tuple[str, list[str]]]:
    saxpy = Path(__file__).with_name("saxpy.rs")
    yield "saxpy, release", link_line(saxpy, "release", GPU, scratch)
    for name in ("sort_and_compare", "format_text"):
        case, harness = (
            next(CORPUS.rglob(f"{name}.rs")),
            next(CORPUS.rglob("device.rs")),
        )
        yield f"{name}, release", link_line(harness, "release", GPU, scratch, case=case)
    yield "saxpy, dev", link_line(saxpy, "dev", GPU, scratch)
    library = scratch / "library.rs"
    library.write_text(kernel_library(512))
    yield "512 kernels, release", link_line(library, "release", GPU, scratch)


def nvlink_wrapper(line: list[str], output: Path) -> str:
    """Clang's linker takes an rlib once rustc's metadata is out of it."""
    files = [word for word in line if word.endswith(".o")]
    for rlib in (Path(word) for word in line if word.endswith(".rlib")):
        files.append(str(shutil.copy(rlib, output.with_name(rlib.stem + ".a"))))
        subprocess.run(["llvm-ar", "d", files[-1], "lib.rmeta"], check=True)
    level = next(word for word in line if word.startswith("-O"))
    args = [
        *files,
        "-arch",
        GPU,
        f"-plugin-opt={level[1:]}",
        "--lto-emit-asm",
        "-o",
        output,
    ]
    program = "clang-nvlink-wrapper"
    output.unlink(missing_ok=True)
    if subprocess.run([program, *args], capture_output=True).returncode:
        return "fails"
    if not output.exists() or ".entry" not in output.read_text():
        return "drops the kernels"
    return duration(measure(program, *args).seconds)


def chart(times: dict[str, tuple[float, float]]) -> str:
    """Two bars for each link, on a logarithmic scale from 1 ms to 100 s."""
    drawn = Chart(190, 40 + 46 * len(times))

    def across(seconds: float) -> float:
        return drawn.left + 100 * math.log10(max(seconds * 1000, 1))

    for power, label in enumerate(["1 ms", "10 ms", "100 ms", "1 s", "10 s"]):
        drawn.tick(across(10.0 ** (power - 3)), label)
    series = [("llvm-bitcode-linker", "#999"), ("ptxld", "#2a7d2e")]
    for which, (name, colour) in enumerate(series):
        style = f' fill="{colour}" font-weight="bold"'
        drawn.text(drawn.left + 160 * which, 20, f"■ {name}", style)
        for index, (link, pair) in enumerate(times.items()):
            y = 40 + 46 * index + 18 * which
            drawn.bar(y, across(pair[which]), colour, duration(pair[which]))
            if which:
                drawn.label(y + 4, link)
    return drawn.svg()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    args = parser.parse_args()
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "linked.ptx")
        lines = list(links(Path(folder)))
        header(
            *("link", "llvm-bitcode-linker", "ptxld", "times faster"),
            *("peak MB of each", "clang-nvlink-wrapper"),
        )
        for name, line in lines:
            peer = measure("llvm-bitcode-linker", *line, "-o", output)
            own = measure("ptxld", *line, "-o", output)
            times[name] = peer.seconds, own.seconds
            row(
                *(name, duration(peer.seconds), duration(own.seconds)),
                f"{peer.seconds / own.seconds:.1f}",
                f"{peer.megabytes:.0f}, {own.megabytes:.0f}",
                nvlink_wrapper(line, output),
            )
    if args.chart:
        args.chart.write_text(chart(times))


if __name__ == "__main__":
    main()
