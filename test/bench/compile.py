"""Times source to PTX, with warm caches: ptxcc beside nvcc, and beside cargo
with llvm-bitcode-linker. Fails if ptxcc is not as many times faster as promised.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import rust

GPU = "sm_90"
CUDA = rust.ROOT / "examples/cmake/kernels.cu"
MANIFEST = """
[package]
name = "saxpy"
edition = "2024"
[lib]
path = "saxpy.rs"
crate-type = ["cdylib"]
"""
KERNEL = """
#![no_std]
#![feature(abi_ptx, stdarch_nvptx)]
use core::arch::nvptx::*;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { trap() }
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn saxpy(a: f32, x: *const f32, y: *mut f32, n: u32) {
    unsafe {
        let i = (_block_idx_x() * _block_dim_x() + _thread_idx_x()) as usize;
        if i < n as usize {
            *y.add(i) += a * *x.add(i);
        }
    }
}
"""


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(command: list[str], output: Path, folder: Path) -> tuple[float, float]:
    """Returns the seconds on the clock, and those of the processor."""
    (folder / "saxpy.rs").touch()
    output.unlink(missing_ok=True)
    wall, processor = time.perf_counter(), processor_time()
    quiet = rust.ENV | {"CARGO_TERM_QUIET": "true"}
    subprocess.run(command, cwd=folder, env=quiet, check=True)
    spent = time.perf_counter() - wall, processor_time() - processor
    if ".entry saxpy(" not in output.read_text():
        sys.exit(f"{command[0]} wrote no kernel")
    return spent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs

    flags = [
        f"--sysroot={rust.sysroot(GPU, 'release')}",
        f"-Ctarget-cpu={GPU}",
        "-Clinker=llvm-bitcode-linker",
    ]
    cargo = ["cargo", "build", "--release", f"--target={rust.TARGET}"]
    cargo.append(f"--config=target.{rust.TARGET}.rustflags={flags}")
    to_ptx = [f"-arch={GPU}", "-o", "out.ptx"]
    peers = {
        "cargo": (cargo, f"target/{rust.TARGET}/release/saxpy.ptx"),
        "nvcc": (["nvcc", "-ptx", str(CUDA), *to_ptx], "out.ptx"),
    }
    rows = [("saxpy.rs", "cargo", 20), ("Cargo.toml", "cargo", 20), (CUDA, "nvcc", 2)]

    print(f"medians of {runs} runs on {os.cpu_count()} cores: wall (processor) time")
    missed = False
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "Cargo.toml").write_text(MANIFEST)
        (folder / "saxpy.rs").write_text(KERNEL)

        def measure(command: list[str], output: str) -> list[float]:
            times = [
                run_once(command, folder / output, folder) for _ in range(runs + 1)
            ]
            # The first run warms the caches.
            return [statistics.median(kind) for kind in zip(*times[1:], strict=True)]

        theirs = {peer: measure(*how) for peer, how in peers.items()}
        for source, peer, promised in rows:
            ours = measure(["ptxcc", str(source), *to_ptx], "out.ptx")
            ratio = theirs[peer][0] / ours[0]
            missed |= ratio < promised
            print(
                f"{Path(source).name:11} ptxcc {ours[0]:.3f} s ({ours[1]:.3f})  "
                f"{peer:5} {theirs[peer][0]:.3f} s ({theirs[peer][1]:.3f})  "
                f"{ratio:.1f} times faster, of {promised} promised"
            )
    return missed


if __name__ == "__main__":
    sys.exit(main())
