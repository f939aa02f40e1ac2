"""Gets from rustc the link lines that the benchmarks give to each linker."""

import functools
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET = "nvptx64-nvidia-cuda"
PROFILES = {
    "release": ["-Copt-level=3"],
    "dev": ["-Copt-level=0", "-Cdebuginfo=2"],
}
ENV = {**os.environ, "RUSTC_BOOTSTRAP": "1"}
NO_THREADING = "-Zmir-enable-passes=-JumpThreading"

MANIFEST = """
[package]
name = "libraries"
edition = "2024"
[lib]
path = "lib.rs"
[dependencies.core]
path = "{library}/core"
[dependencies.compiler_builtins]
path = "{library}/compiler-builtins/compiler-builtins"
features = ["compiler-builtins", "mem"]
[profile.dev]
incremental = false
[workspace]
"""

# Stands in for the linker, and writes its other arguments to the output file.
RECORDER = f"""#!{sys.executable}
import pathlib, sys
args = sys.argv[1:]
if args[0].startswith("@"):
    args = pathlib.Path(args[0][1:]).read_text().split()
at = args.index("-o")
pathlib.Path(args[at + 1]).write_text("\\n".join(args[:at] + args[at + 2 :]))
"""


@functools.cache
def sysroot(gpu: str, profile: str) -> Path:
    """core and compiler_builtins as -Zbuild-std builds them, but offline."""
    version = hashlib.sha256(subprocess.check_output(["rustc", "-vV"])).hexdigest()
    folder = ROOT / "build/bench" / f"{gpu}-{profile}-{version[:8]}"
    libraries = folder / "lib/rustlib" / TARGET / "lib"
    if libraries.exists():
        return folder
    own = subprocess.check_output(["rustc", "--print=sysroot"], text=True).strip()
    folder.mkdir(parents=True, exist_ok=True)
    library = Path(own, "lib/rustlib/src/rust/library")
    (folder / "Cargo.toml").write_text(MANIFEST.format(library=library))
    (folder / "lib.rs").touch()
    flags = f"-Ctarget-cpu={gpu} -Zforce-unstable-if-unmarked"
    subprocess.run(
        [
            *("cargo", "build", "--offline", "--package=compiler_builtins"),
            *(f"--target={TARGET}", f"--profile={profile}"),
        ],
        cwd=folder,
        env={**ENV, "RUSTFLAGS": flags},
        check=True,
    )
    libraries.parent.mkdir(parents=True)
    shutil.move(next(folder.glob(f"target/{TARGET}/*/deps")), libraries)
    return folder


def rustc(gpu: str, profile: str, *args: str | Path, case: Path | None = None) -> None:
    subprocess.run(
        [
            *("rustc", "--edition=2024", f"--target={TARGET}", f"-Ctarget-cpu={gpu}"),
            *("--sysroot", sysroot(gpu, profile), *PROFILES[profile], *args),
        ],
        env={**ENV, "CASE": str(case)},
        check=True,
    )


def build_crate(gpu: str, scratch: Path) -> list[str]:
    """Builds the device crate, and returns the flags of a crate that uses it."""
    rlib = scratch / "libptxforge.rlib"
    source = ROOT / "runtime/device/rust/ptxforge/src/lib.rs"
    rustc(
        gpu, "release", "--crate-type=rlib", "--crate-name=ptxforge", source, "-o", rlib
    )
    return [f"--extern=ptxforge={rlib}", NO_THREADING]


def write_recorder(scratch: Path) -> Path:
    recorder = scratch / "recorder"
    recorder.write_text(RECORDER)
    recorder.chmod(0o755)
    return recorder


def package_link_line(manifest: Path, gpu: str, scratch: Path) -> list[str]:
    """Builds a package with cargo, and returns its link line without `-o`."""
    flags = [
        *(f"--sysroot={sysroot(gpu, 'release')}", f"-Ctarget-cpu={gpu}"),
        *(f"-Clinker={write_recorder(scratch)}", "-Csave-temps", NO_THREADING),
    ]
    subprocess.run(
        [
            *("cargo", "build", "--quiet", "--release", f"--target={TARGET}"),
            *(f"--manifest-path={manifest}", f"--target-dir={scratch}"),
        ],
        env={**ENV, "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags)},
        check=True,
    )
    return next(scratch.glob(f"{TARGET}/release/*.ptx")).read_text().split("\n")


def link_line(
    source: Path,
    profile: str,
    gpu: str,
    scratch: Path,
    flags: list[str] | None = None,
    case: Path | None = None,
) -> list[str]:
    """Compiles a cdylib, and returns its link line without `-o`."""
    line = scratch / f"{(case or source).stem}-{profile}" / "line"
    line.parent.mkdir()
    rustc(
        *(gpu, profile, source, "--crate-type=cdylib", "-Csave-temps"),
        *(f"-Clinker={write_recorder(scratch)}", "-o", line, *(flags or [])),
        case=case,
    )
    return line.read_text().split("\n")
