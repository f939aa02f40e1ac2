"""Times safe Rust kernels against their CUDA C++ twins.

Builds each folder of kernels/ in several ways, and assembles all with one ptxas.
With --pack FOLDER it stops there: copy the folder to a machine with a GPU and
CuPy, and run `python3 time_kernels.py */` in it.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rust import build_crate, link_line, package_link_line

HERE = Path(__file__).resolve().parent / "kernels"
SETS = sorted(path.parent.name for path in HERE.glob("*/cases.py"))
FUSED = "--fp-contract=fast"


def builds(folder: Path, gpu: str, scratch: Path) -> dict[str, list[str]]:
    """By the name of its column, each command that writes PTX."""
    source = folder / "Cargo.toml"
    if source.exists():
        line = package_link_line(source, gpu, scratch)
        report = ["--features=report"]
        others = {
            "libm": ["ptxcc", f"-arch={gpu}", str(source), FUSED, "--replace-libm"]
        }
    else:
        source = folder / "kernels.rs"
        line = link_line(source, "release", gpu, scratch, build_crate(gpu, scratch))
        report = ["-Xrustc", '--cfg=feature="report"']
        math = scratch / "math.bc"
        subprocess.run(["llvm-as", folder / "peer.ll", "-o", math], check=True)
        others = {"peer": ["llvm-bitcode-linker", *line, str(math)]}
    return {
        "nvcc": ["nvcc", f"-arch={gpu}", "-O3", "-ptx", str(folder / "kernels.cu")],
        "default": ["ptxcc", f"-arch={gpu}", str(source)],
        "fused": ["ptxcc", f"-arch={gpu}", str(source), FUSED],
        "report": ["ptxcc", f"-arch={gpu}", str(source), FUSED, *report],
        "linker": ["ptxld", *line, FUSED],
        **others,
    }


def build(name: str, pack: Path, gpu: str, scratch: Path) -> None:
    for folder in (pack, scratch):
        folder.mkdir(parents=True, exist_ok=True)
    for column, command in builds(HERE / name, gpu, scratch).items():
        ptx, cubin = scratch / f"{column}.ptx", pack / f"{column}.cubin"
        subprocess.run([*command, "-o", ptx], check=True, stdout=subprocess.DEVNULL)
        subprocess.run(["ptxas", f"-arch={gpu}", ptx, "-o", cubin], check=True)
    shutil.copy(HERE / name / "cases.py", pack)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", default="sm_90")
    parser.add_argument("--set", action="append", choices=SETS, help="default: all")
    parser.add_argument("--pack", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    names = args.set or SETS
    with tempfile.TemporaryDirectory() as scratch:
        pack = args.pack or Path(scratch, "pack")
        for name in names:
            build(name, pack / name, args.gpu, Path(scratch, name))
        for script in HERE.glob("*.py"):
            shutil.copy(script, pack)
        if args.pack:
            return 0
        return subprocess.call([sys.executable, "time_kernels.py", *names], cwd=pack)


if __name__ == "__main__":
    sys.exit(main())
