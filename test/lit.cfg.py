"""Configures lit. docs/testing.md lists the features and the substitutions."""
# ruff: noqa: F821

import os
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

config.name = "ptxforge"
# The tests are written for bash, which the lit of LLVM 23 must be pressed to use.
pressed = {"force_execute_external": True} if config.llvm_major != "22" else {}
config.test_format = lit.formats.ShTest(execute_external=True, **pressed)
config.suffixes = [".ll", ".test", ".rs", ".cu"]
config.excludes = ["Inputs", "bench", "tools"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")

for name in (
    "HOME",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "CUDA_PATH",
    "PTXFORGE_GPU_BUNDLE",
):
    if name in os.environ:
        config.environment[name] = os.environ[name]
path = [os.path.join(config.build_dir, "bin"), config.llvm_bin, os.environ["PATH"]]
if "CUDA_PATH" in os.environ:
    path.insert(0, os.path.join(os.environ["CUDA_PATH"], "bin"))
config.environment["PATH"] = os.pathsep.join(path)
# Sanitized and plain builds can share the libraries that ptxcc builds.
config.environment["PTXFORGE_CACHE"] = os.environ.get(
    "PTXFORGE_CACHE", os.path.join(config.build_dir, "cache")
)
config.environment["PYTHONPATH"] = os.path.join(config.test_source_root, "tools")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
# LLVM may give a thread a signal stack, which the sanitizer would try to unmap.
config.environment["ASAN_OPTIONS"] = (
    "exitcode=86:detect_container_overflow=0:use_sigaltstack=0"
)
config.environment["UBSAN_OPTIONS"] = "exitcode=86:print_stacktrace=1"
suppressions = os.path.join(config.test_source_root, "tools", "tsan.supp")
config.environment["TSAN_OPTIONS"] = (
    f"exitcode=86:halt_on_error=1:suppressions='{suppressions}'"
)


def output_of(*command):
    try:
        done = subprocess.run(
            command, env=config.environment, capture_output=True, text=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        return ""
    return done.stdout.strip()


launcher = Path(config.source_dir, "runtime/host/rust/ptxforge-launch/Cargo.toml")
cuda_python = os.path.join(config.source_dir, "build/toolchains/python/bin/python3")
features = {
    # A program that is not sanitized cannot load a host library that is.
    "cudarc": not config.sanitize
    and output_of("cargo", "tree", "--offline", f"--manifest-path={launcher}"),
    "cuda-core": not config.sanitize
    and output_of(
        cuda_python,
        "-c",
        "from importlib import util; print(util.find_spec('cuda.core').name)",
    ),
    "cuda": shutil.which("ptxas", path=config.environment["PATH"]),
    # It refuses a host compiler that is newer than it knows, as sid's is.
    "nvcc": output_of("nvcc", "-M", "-x", "cu", os.devnull),
    "rust": Path(
        output_of("rustc", "--print=sysroot"), "lib/rustlib/src/rust"
    ).exists(),
    "rust-tsan": any(Path(output_of("rustc", "--print=target-libdir")).glob("*tsan.a")),
    "ccache": shutil.which("ccache"),
    "gpu": "PTXFORGE_GPU_BUNDLE" in os.environ or output_of("nvidia-smi", "-L"),
    "compute-sanitizer": "PTXFORGE_GPU_BUNDLE" in os.environ
    or shutil.which("compute-sanitizer", path=config.environment["PATH"]),
    "sanitized": config.sanitize,
    f"llvm{config.llvm_major}": True,
}
config.available_features.update(name for name, has in features.items() if has)

config.substitutions += [
    # The whole suite runs with the memory model and every pass verified.
    ("%ptxld", "ptxld --verify-memory-model --verify-each"),
    ("%ptxcc", "ptxcc --verify-memory-model --verify-each"),
    # Unlike `not`, this tells a refusal from a crash or a sanitizer's report.
    ("%fails", "sh -c '\"$@\"; test $? = 1' --"),
    # Without a toolkit, the rest of a test still runs.
    ("%ptxas", "ptxas -o /dev/null" if features["cuda"] else "true"),
    ("%on-gpu", "%python %tools/on_gpu.py"),
    ("%cuda-python", cuda_python),
    ("%python", sys.executable),
    ("%tools", os.path.join(config.test_source_root, "tools")),
    ("%llvm-major", config.llvm_major),
    ("%cmake", config.cmake),
    ("%cxx", config.cxx),
    ("%build", config.build_dir),
    ("%root", config.source_dir),
]
