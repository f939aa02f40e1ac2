"""Spreads the modules of a packed run over processes."""

import gzip
import json
import os
import shutil
import signal
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from .kernel import Module
from .tools import tool
from .trial import Outcome, Trial
from .worker import Worker

GPU_WORKER = Path(__file__).with_name("gpu_worker.py")
GPU = {
    # The driver must compile each time, and all at once.
    "CUDA_CACHE_DISABLE": "1",
    "CUDA_MODULE_LOADING": "EAGER",
    # Where gpu.py is, outside a packed run.
    "PYTHONPATH": str(Path(__file__).parents[1] / "tools"),
}
EMPTY = "define ptx_kernel void @empty() {\n  ret void\n}\n"


@dataclass
class Settings:
    folder: Path
    devices: list[str]
    alternate: bool
    families: list[str] | None
    link_args: list[str]
    linker: str | None
    jobs: int
    patience: float
    time_limit: float


class Session:
    """What one process keeps from module to module."""

    current = None

    def __init__(self, settings, linker, scratch, deadline):
        self.settings, self.linker, self.deadline = settings, linker, deadline
        self.scratch = Path(tempfile.mkdtemp(dir=scratch))
        folder = settings.folder
        self.gpu_name = json.loads((folder / "run.json").read_text())["gpu"]
        self.libraries = sorted(folder.glob("libraries/*"))
        table = folder / "inputs.bin"
        self.cpu = Worker(
            [folder / "cpu_worker", table], settings.patience, self.is_late
        )
        self.gpu = Worker(
            [sys.executable, GPU_WORKER, table], settings.patience, self.is_late, GPU
        )
        Session.current = self
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # End at once; the parent reports.

    def is_late(self):
        return time.time() > self.deadline


def run_module(folder):
    session, module = Session.current, Module.read(folder)
    families = session.settings.families
    if families and module.kernels[0].case.family not in families:
        return Outcome()
    if session.is_late():
        return Outcome(modules_left=1)
    return Trial(session, folder, module).run()


def find_linker(settings, scratch):
    packed = settings.folder / "ptxld.gz"
    if settings.linker or not packed.exists():
        return shutil.which(settings.linker or "ptxld") or sys.exit(
            "error: found no linker"
        )
    linker = scratch / "ptxld"
    linker.write_bytes(gzip.decompress(packed.read_bytes()))
    linker.chmod(0o755)
    return linker


def validate(settings, linker, scratch):
    """What is wrong with the setup would otherwise be pinned on each kernel."""
    empty = scratch / "empty.ptx"
    tool(linker, "-", *settings.link_args, "-o", empty, text=EMPTY)
    if {"ptxas", "jit"} & set(settings.devices):
        tool(
            sys.executable,
            GPU_WORKER,
            settings.folder / "inputs.bin",
            text="",
            env=os.environ | GPU,
        )


def run(settings, report):
    """Calls `report` with the outcome, even if it is interrupted, and returns it."""
    folders = sorted(settings.folder.glob("modules/*"))
    total, deadline = (
        Outcome(modules_left=len(folders)),
        time.time() + settings.time_limit,
    )
    with tempfile.TemporaryDirectory() as scratch:
        linker = find_linker(settings, Path(scratch))
        validate(settings, linker, Path(scratch))
        facts = (settings, linker, scratch, deadline)
        with ProcessPoolExecutor(
            settings.jobs, initializer=Session, initargs=facts
        ) as pool:
            try:
                for job in as_completed(
                    [pool.submit(run_module, folder) for folder in folders]
                ):
                    total.add(job.result())
                    total.modules_left -= 1
            finally:
                report(total)
                pool.shutdown(cancel_futures=True)
    return total
