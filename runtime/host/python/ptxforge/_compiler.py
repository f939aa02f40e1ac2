"""Runs ptxcc."""

import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ._errors import CompileError, CompileWarning

IMAGES = (".ptx", ".cubin", ".fatbin")
# cargo aligns the words that tell of progress to one column.
_PROGRESS = re.compile(r"^((?=.{11}\w ) *[A-Z][a-z]+ |ptxcc: building ).*\n", re.M)


class Built(NamedTuple):
    image: bytes
    manifest: dict[str, Any]


def _program() -> str:
    return os.environ.get("PTXCC") or "ptxcc"


def _ptxcc(*args: str | Path) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(
            [_program(), *args], capture_output=True, text=True, errors="replace"
        )
    except OSError as error:
        raise CompileError(
            f"cannot run {_program()}: {error.strerror}; "
            "put ptxcc on PATH, or name it in the variable PTXCC"
        ) from None
    if done.returncode:
        raise CompileError("\n" + _PROGRESS.sub("", done.stderr).rstrip())
    return done


def read(image: Path) -> Built:
    """Reads a module, and the manifest that lies beside it."""
    code, path = image.read_bytes(), image.with_suffix(".json")
    if not path.exists():
        raise FileNotFoundError(
            f"{image} needs its manifest: have ptxcc write it, with --manifest={path}"
        )
    manifest = json.loads(path.read_bytes())
    if manifest.get("version") != 1:
        raise ValueError(f"{path} is no manifest of version 1")
    return Built(code, manifest)


def build(sources: Sequence[Path], gpu: str, options: Sequence[str]) -> Built:
    with tempfile.TemporaryDirectory(prefix="ptxforge-") as folder:
        image = Path(folder, "kernels.ptx")
        manifest = f"--manifest={image.with_suffix('.json')}"
        done = _ptxcc(*sources, f"--target-cpu={gpu}", *options, manifest, "-o", image)
        if messages := _PROGRESS.sub("", done.stderr).strip():
            warnings.warn("\n" + messages, CompileWarning, stacklevel=5)
        return read(image)


@functools.cache
def host_library() -> str:
    """That of ptxcc; where only built modules are run, the loader must find one."""
    if shutil.which(_program()):
        return _ptxcc("--print=host-library").stdout.removesuffix("\n")
    return "libptxforge_host.so.1"
