"""Checks the examples on an H100 or H200, and times each beside a library's kernel.

It needs PyTorch and cuda.core. With --pack FOLDER it only builds: copy the folder
to a machine with such a GPU, and run `python3 time_peers.py` in it.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rust import ROOT

BENCH, EXAMPLES = ROOT / "test/bench", ROOT / "examples"
HERE = BENCH / "peers"
HOPPER = "-arch=sm_90a"
# Each product, its source and its options. The driver compiles what is for sm_80.
GROUPS: dict[str, list[tuple[str, Path, list[str]]]] = {
    "products": [
        ("gemm.cubin", EXAMPLES / "gemm/kernel.rs", [HOPPER]),
        ("gemm-mma.ptx", EXAMPLES / "gemm-mma/kernel.rs", ["-arch=sm_80"]),
        ("twin.ptx", EXAMPLES / "gemm-mma/twin.cu", ["-arch=sm_80", "-ptx"]),
    ],
    "attention": [("attention.cubin", EXAMPLES / "attention/kernel.rs", [HOPPER])],
    "operators": [
        ("operators.cubin", EXAMPLES / "operators/kernels.rs", ["-arch=sm_90"]),
        ("cub.so", HERE / "cub.cu", ["-arch=sm_90", "-shared", "-Xcompiler=-fPIC"]),
    ],
    "atomics": [
        ("atomics.cubin", HERE / "atomics.rs", ["-arch=sm_90"]),
        ("twins.cubin", HERE / "atomics.cu", ["-arch=sm_90", "-cubin"]),
    ],
}


def pack(folder: Path, groups: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, source, options in (build for it in groups for build in GROUPS[it]):
        product = folder / name
        manifest = f"--manifest={product.with_suffix('.json')}"
        compiler = ["ptxcc", manifest] if source.suffix == ".rs" else ["nvcc", "-O3"]
        subprocess.run([*compiler, source, *options, "-o", product], check=True)
    host = subprocess.check_output(["ptxcc", "--print=host-library"], text=True)
    shutil.copy(host.strip(), folder / "libptxforge_host.so.1")
    for file in HERE / "time_peers.py", BENCH / "chart.py", ROOT / "test/tools/gpu.py":
        shutil.copy(file, folder)
    package = ROOT / "runtime/host/python/ptxforge"
    shutil.copytree(package, folder / package.name, dirs_exist_ok=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", action="append", choices=GROUPS, help="default: all")
    parser.add_argument("--pack", type=Path, metavar="FOLDER")
    parser.add_argument("--chart", type=os.path.abspath, metavar="FILE.svg")
    args = parser.parse_args()
    groups = args.set or list(GROUPS)
    with tempfile.TemporaryDirectory() as scratch:
        pack(args.pack or Path(scratch), groups)
        if args.pack:
            return 0
        chart = [f"--chart={args.chart}"] if args.chart else []
        command = [sys.executable, "time_peers.py", *groups, *chart]
        return subprocess.call(command, cwd=scratch)


if __name__ == "__main__":
    sys.exit(main())
