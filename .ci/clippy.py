"""usage: clippy.py SCRATCH FILE...

Runs clippy on the Rust among the files, each crate for the machine that it is
meant for, and fails if some .rs file is part of none. ptxcc must be on PATH.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

GPU = "--target-cpu=sm_90a"
TARGET = "nvptx64-nvidia-cuda"
FOR_GPU = re.compile(r'#!\[no_std\]|extern "(ptx|gpu)-kernel"|#\[(ptxforge::)?kernel')
FOR_HOST = re.compile(r"^fn main\(", re.MULTILINE)
# A crate of tests, or the one that runs them, needs no more than the host's std.
OF_TESTS = re.compile(r"#\[test\]")
# A test spells out the loop or the arithmetic that it is about.
ALLOWED_IN_TESTS = ["style", "complexity"]


def lints(path: Path) -> list[str]:
    allowed = ALLOWED_IN_TESTS if path.parts[0] == "test" else []
    return ["-Dwarnings", *(f"-Aclippy::{name}" for name in allowed)]


def ptxcc(*args: str | Path) -> str:
    return subprocess.check_output(
        ["ptxcc", GPU, *args], text=True, stderr=subprocess.STDOUT
    )


def package_commands(manifest: Path) -> list[list[str]]:
    """For a GPU, for the host, or for both."""
    library = manifest.parent / "src/lib.rs"
    text = library.read_text() if library.exists() else ""
    machines = []
    if "#![no_std]" in text or "#![feature(abi_ptx" in text:
        flags = [f"--sysroot={ptxcc('--print=sysroot').splitlines()[-1]}"]
        flags.append(GPU.replace("--", "-C"))
        config = f"--config=target.{TARGET}.rustflags={flags}"
        machines.append(["--lib", f"--target={TARGET}", config])
    if "#![feature(abi_ptx" not in text:
        machines.append(["--all-targets"])
    command = ["cargo", "clippy", "--quiet", f"--manifest-path={manifest}"]
    return [[*command, *machine, "--", *lints(manifest)] for machine in machines]


def file_command(root: Path, out: Path) -> list[str] | None:
    """How to check the crate that starts at this file, if one does."""
    text = root.read_text()
    if FOR_HOST.search(text) and "#![no_std]" not in text:
        flags = [str(root), "--edition=2024"]
    elif FOR_GPU.search(text):
        line = next(
            line for line in ptxcc("-###", root).splitlines() if str(root) in line
        )
        words = shlex.split(line)
        flags = [
            word
            for word in words[words.index(f"--target={TARGET}") :]
            if not word.startswith(("--emit=", "--out-dir="))
        ]
        if "ptxforge_macros::" in text:
            folder = Path(re.findall(r"--extern=ptxforge=(\S+)", line)[0]).parent
            flags.append(f"--extern=ptxforge_macros={folder}/libptxforge_macros.so")
        if "moto_rt::" in text:
            flags += [
                *re.findall(r"^-L.*", ptxcc("--print=rustflags"), re.MULTILINE),
                "--extern=moto_rt",
                "-Zforce-unstable-if-unmarked",
            ]
    elif OF_TESTS.search(text):
        kind = "--test" if "#[cfg(test)]" in text else "--crate-type=rlib"
        flags = [str(root), "--edition=2024", kind]
    else:
        return None
    outputs = ["--emit=metadata,dep-info", f"--out-dir={out}"]
    return ["clippy-driver", *flags, *outputs, *lints(root)]


def main(scratch: Path, files: list[Path]) -> int:
    # Cargo writes a lock file beside each manifest, so it gets a copy.
    shutil.rmtree(scratch, ignore_errors=True)
    for path in files:
        (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, scratch / path)
    os.chdir(scratch)
    out = scratch / "out"
    os.environ.update(RUSTC_BOOTSTRAP="1", CARGO_TARGET_DIR=str(out / "cargo"))
    os.environ["PTXFORGE_GPU"] = GPU.partition("=")[2]
    # This builds the libraries that the commands name.
    ptxcc("examples/tiled-matmul/kernel.rs", "-o", "/dev/null")

    manifests = [path for path in files if path.name == "Cargo.toml"]
    failed = [
        path for path in manifests if any(map(subprocess.call, package_commands(path)))
    ]
    packages = {path.parent for path in manifests}
    loose = [
        path
        for path in files
        if path.suffix == ".rs" and packages.isdisjoint(path.parents)
    ]
    # One file may look like a crate, and yet be a module of another.
    unchecked = set(loose)
    for root in sorted(loose, key=lambda path: "#![" not in path.read_text()):
        command = file_command(root, out) if root in unchecked else None
        if not command:
            continue
        # A harness includes one of the files in cases/.
        cases = sorted(root.parent.glob("cases/*.rs"))
        for case in cases if 'env!("CASE")' in root.read_text() else [root]:
            if subprocess.call(
                command, env={**os.environ, "CASE": str(scratch / case)}
            ):
                failed.append(case)
            for rules in out.glob("*.d"):
                read = re.findall(r"^(\S+):$", rules.read_text(), re.MULTILINE)
                unchecked -= {Path(os.path.relpath(name)) for name in read}
                rules.unlink()
        unchecked.discard(root)

    for path in failed:
        print(f"{path}: clippy failed", file=sys.stderr)
    for path in sorted(unchecked):
        print(
            f"{path}: no crate includes it, so clippy has not seen it", file=sys.stderr
        )
    return 1 if failed or unchecked else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), [Path(name) for name in sys.argv[2:]]))
