"""Times safe Rust kernels against their CUDA C++ twins.

Builds kernels/ with nvcc, llvm-bitcode-linker, ptxld and ptxcc, and assembles all
with one ptxas. With --pack FOLDER it stops there: copy the folder to a machine with
a GPU and NumPy, and run `python3 time_kernels.py` in it.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rust import build_crate, link_line

HERE = Path(__file__).resolve().parent
FAST = ["--fp-contract=fast", "--restrict"]


def build(folder: Path, gpu: str, scratch: Path) -> None:
    crate = build_crate(gpu, scratch)
    source = HERE / "kernels/kernels.rs"
    line = link_line(source, "release", gpu, scratch, crate)
    ptxcc = ["ptxcc", f"-arch={gpu}", str(source)]
    nvcc = ["nvcc", f"-arch={gpu}", "-ptx", str(HERE / "kernels/kernels.cu")]
    for name, command in {
        "nvcc": [*nvcc, "-fmad=false"],
        "peer": ["llvm-bitcode-linker", *line],
        "ptxld": ["ptxld", *line],
        "ptxcc": ptxcc,
        "nvcc-fast": [*nvcc, "-restrict"],
        "ptxcc-fast": [*ptxcc, *FAST],
    }.items():
        ptx = scratch / f"{name}.ptx"
        subprocess.run([*command, "-o", ptx], check=True, stdout=subprocess.DEVNULL)
        cubin = folder / f"{name}.cubin"
        subprocess.run(["ptxas", f"-arch={gpu}", ptx, "-o", cubin], check=True)
    shutil.copy(HERE / "kernels/time_kernels.py", folder)
    shutil.copy(HERE.parent / "tools/gpu.py", folder)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", default="sm_90")
    parser.add_argument("--pack", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.pack or Path(scratch, "pack")
        folder.mkdir(parents=True, exist_ok=True)
        build(folder, args.gpu, Path(scratch))
        if args.pack:
            return 0
        return subprocess.call([sys.executable, "time_kernels.py"], cwd=folder)


if __name__ == "__main__":
    sys.exit(main())
