"""Compiles IR for the CPU: a generator's as the oracle, or the linker's to test it."""

import functools
import re
from pathlib import Path

from .tools import tool

INPUTS = Path(__file__).parent / "Inputs"
# What cpu_worker.c does in place of the GPU.
STAND_INS = {
    "llvm.nvvm.read.ptx.sreg.tid.x": "host_thread",
    "llvm.nvvm.barrier.cta.sync.aligned.all": "host_barrier",
    "llvm.nvvm.bar.warp.sync": "host_warp_sync",
    "llvm.nvvm.vote.ballot.sync": "host_ballot",
    **{f"llvm.nvvm.read.ptx.sreg.tid.{axis}": "host_zero" for axis in "yz"},
    **{
        f"llvm.nvvm.shfl.sync.{way}.i32": f"host_shuffle_{way}"
        for way in ("idx", "up", "down", "bfly")
    },
    "llvm.nvvm.exit": "host_exit",
    "exit;": "host_exit",
}
GPU_ONLY = re.compile(r'@(llvm\.nvvm\.[\w.]+)|\basm (?:\w+ )*"([^"]*)", "[^"]*"')
FOR_THE_GPU = re.compile(
    r'^(?:target |declare .*@llvm\.nvvm\.).*|\bptx_(?:kernel|device) |"target-(?:cpu|features)"="[^"]*"',
    re.MULTILINE,
)


def stand_in(match):
    return "@" + STAND_INS.get(match[1] or match[2], "host_unsupported")


@functools.cache
def runtime():
    """It converts 16-bit floats; a CPU's own instructions may flush them."""
    return tool(
        "clang", "--rtlib=compiler-rt", "-print-libgcc-file-name"
    ).stdout.strip()


def compile_ir(text, library):
    text = FOR_THE_GPU.sub(lambda m: '"host"' if m[0][0] == '"' else "", text)
    text = GPU_ONLY.sub(stand_in, text)
    names = {*STAND_INS.values(), "host_unsupported"}
    text += "".join(f"\ndeclare void @{name}()" for name in sorted(names))
    bitcode, code = library.with_suffix(".bc"), library.with_suffix(".o")
    # LLVM's x86 backend loops on some vector code.
    tool("opt", "-passes=scalarizer", "-o", bitcode, text=text)
    tool("llc", "-O0", "-relocation-model=pic", "-filetype=obj", bitcode, "-o", code)
    tool("ld.lld", "-shared", "-s", "--threads=1", code, runtime(), "-o", library)
    bitcode.unlink()
    code.unlink()


def compile_worker(path):
    # Kernels call the math library, and this program's own functions.
    tool(
        "clang",
        "-O1",
        "-rdynamic",
        INPUTS / "cpu_worker.c",
        "-Wl,--no-as-needed",
        "-lm",
        "-o",
        path,
    )
