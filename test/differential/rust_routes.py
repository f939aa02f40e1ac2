"""Compiles Rust as far as the linker, by each route that users take, and for the CPU."""

import os
import shutil
from pathlib import Path

from .host import INPUTS
from .tools import tool

TARGET = "nvptx64-nvidia-cuda"


def rustc(*args):
    command = [
        os.environ.get("RUSTC", "rustc"),
        "--edition=2024",
        "--cap-lints=allow",
        "-Ccodegen-units=1",
    ]
    tool(*command, *args, env=os.environ | {"RUSTC_BOOTSTRAP": "1"})


class Routes:
    def __init__(self, gpu, scratch, libraries):
        """Builds what all modules need, and puts what they link into `libraries`."""
        self.gpu, self.scratch = f"--target-cpu={gpu}", scratch
        sysroot, crate = (
            Path(tool("ptxcc", self.gpu, f"--print={what}").stdout.strip())
            for what in ("sysroot", "crate-path")
        )
        self.optimizing = [
            f"--target={TARGET}",
            f"--sysroot={sysroot}",
            f"-Ctarget-cpu={gpu}",
            "-Copt-level=3",
        ]
        library = ["--crate-name=ptxforge", "--crate-type=rlib", "--out-dir"]
        rustc(*self.optimizing, crate / "src/lib.rs", *library, scratch / "device")
        rustc("-Cpanic=abort", INPUTS / "host_crate.rs", *library, scratch / "host")
        libraries.mkdir()
        for name in ("core", "compiler_builtins"):
            copy = libraries / f"lib{name}.rlib"
            shutil.copy(sysroot / "lib/rustlib" / TARGET / "lib" / copy.name, copy)
            tool("llvm-ar", "d", copy, "lib.rmeta")  # Most of its size.

    def compile(self, text, folder):
        """Writes the oracle, and an archive for each route.

        From an archive, the linker takes only the kernels that it is asked for.
        """
        source, bitcode = folder / "kernels.rs", folder / "kernels.bc"

        def archive(route):
            tool("llvm-ar", "rcS", folder / f"{route}.a", bitcode)
            bitcode.unlink()

        source.write_text(text)
        for level in ("O0", "O3"):
            tool("ptxcc", "-c", self.gpu, f"-{level}", source, "-o", bitcode)
            archive(f"ptxcc-{level}")
        crate = [source, "--crate-type=cdylib", "--extern"]
        device, host = (
            f"ptxforge={self.scratch / side}/libptxforge.rlib"
            for side in ("device", "host")
        )
        rustc(
            *crate,
            device,
            *self.optimizing,
            "--cfg=rustc_optimizes",
            "--emit=llvm-bc",
            "-o",
            bitcode,
        )
        archive("rustc-O3")
        source.write_text(
            text.replace('"ptx-kernel"', '"C"').replace(
                '#[unsafe(link_section = ".const")]', ""
            )
        )
        rustc(
            *crate, host, "-Cpanic=abort", "-Cstrip=symbols", "-o", folder / "oracle.so"
        )
        source.unlink()
