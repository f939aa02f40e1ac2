"""Links one module in every configuration, and compares each with the oracle.

A configuration is a route to the linker, and a device for what comes out.
"""

import contextlib
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from . import host
from .compare import difference
from .tools import BuildError, tool
from .worker import Stopped

ROUTES = {"ll": ("O0", "O3"), "rs": ("ptxcc-O0", "ptxcc-O3", "rustc-O3")}
# ptxas takes ten times as long over unoptimized Rust, so it gets one kernel in so many.
SAMPLED = {"ptxcc-O0": 5}
# Each device, and what it wants from the linker.
DEVICES = {"ptxas": "ptx", "jit": "ptx", "assemble": "ptx", "cpu": "ll"}


@dataclass
class Outcome:
    kernels: Counter = field(default_factory=Counter)  # By family.
    counts: Counter = field(default_factory=Counter)  # By configuration and verdict.
    seconds: Counter = field(default_factory=Counter)  # By family and stage.
    failures: list[dict] = field(default_factory=list)
    modules_left: int = 0

    def add(self, other):
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


class Trial:
    def __init__(self, session, folder, module):
        self.session, self.folder, self.module = session, folder, module
        self.family = module.kernels[0].case.family
        self.outcome, self.right = Outcome(), {}
        # A fault costs seconds, so a kernel gets only one.
        self.stopped = set()

    @contextlib.contextmanager
    def timed(self, stage):
        start = time.monotonic()
        yield
        self.outcome.seconds[self.family, stage] += time.monotonic() - start

    def link(self, route, kernels, suffix):
        session = self.session
        output = session.scratch / f"linked.{suffix}"
        if self.module.language == "ll":
            inputs = [session.scratch / "kernels.ll"]
            inputs[0].write_text(self.module.source(kernels))
        else:
            inputs = [f"--export-symbol={kernel.name}" for kernel in kernels]
            inputs += [self.folder / f"{route}.a", *session.libraries]
        flags = [f"--target-cpu={session.gpu_name}", f"-{route[-2:]}", "--threads=1"]
        with self.timed("link"):
            tool(
                session.linker,
                *inputs,
                *flags,
                *session.settings.link_args,
                "-o",
                output,
            )
        return output

    def execute(self, device, linked, kernels):
        session = self.session
        kernels = [kernel for kernel in kernels if kernel.name not in self.stopped]
        if device == "cpu":
            # A new name, since the loader may keep a library that is closed.
            library = Path(tempfile.mkdtemp(dir=session.scratch), "linked.so")
            with self.timed("cpu"):
                host.compile_ir(linked.read_text(), library)
                return session.cpu.run(library, kernels)
        if device == "jit":
            with self.timed("jit and gpu"):
                return session.gpu.run(linked, kernels)
        cubin = linked.with_suffix(".cubin")
        with self.timed("ptxas"):
            tool("ptxas", f"-arch={session.gpu_name}", linked, "-o", cubin)
        if device == "assemble":
            return self.right
        with self.timed("gpu"):
            return session.gpu.run(cubin, kernels)

    def fail(self, kernel, configuration, kind, **facts):
        self.outcome.counts[configuration, "failed"] += 1
        where = {
            "kernel": kernel.name,
            "module": self.folder.name,
            "configuration": configuration,
        }
        self.outcome.failures.append(
            where | {"kind": kind, "steps": kernel.steps} | facts
        )

    def judge(self, configuration, kernels, results):
        for kernel in kernels:
            got = results.get(kernel.name)
            if got is None:
                self.outcome.counts[configuration, "not run"] += 1
            elif isinstance(got, Stopped):
                self.stopped.add(kernel.name)
                self.fail(
                    kernel,
                    configuration,
                    "hang" if str(got) == "hang" else "fault",
                    message=str(got),
                )
            elif facts := difference(kernel, self.right[kernel.name], got):
                self.fail(kernel, configuration, "wrong", **facts)
            else:
                self.outcome.counts[configuration, "passed"] += 1

    def attempt(self, route, devices, kernels):
        """Halves the kernels until a failure to build is pinned on one."""
        linked = None
        for i, device in enumerate(devices if kernels else ()):
            results = {}
            try:
                if not self.session.is_late():
                    linked = linked or self.link(route, kernels, DEVICES[device])
                    results = self.execute(device, linked, kernels)
            except BuildError as error:
                if len(kernels) > 1:
                    for half in (
                        kernels[: len(kernels) // 2],
                        kernels[len(kernels) // 2 :],
                    ):
                        self.attempt(route, devices[i:], half)
                    return
                self.fail(
                    kernels[0], f"{route}/{device}", "refused", message=str(error)
                )
                for other in devices[i + 1 :]:
                    self.judge(f"{route}/{other}", kernels, {})
                return
            self.judge(f"{route}/{device}", kernels, results)

    def run(self):
        kernels = self.module.kernels
        with self.timed("oracle"):
            self.right = self.session.cpu.run(self.folder / "oracle.so", kernels)
        sound = {
            name for name, result in self.right.items() if isinstance(result, bytes)
        }
        self.judge("oracle", [k for k in kernels if k.name not in sound], self.right)
        routes = ROUTES[self.module.language]
        for turn, route in enumerate(routes, int(self.folder.name)):
            chosen = [
                k
                for k in kernels
                if k.name in sound and k.case.index % SAMPLED.get(route, 1) == 0
            ]
            devices = self.session.settings.devices
            if "cpu" in devices:
                self.judge(f"{route}/cpu", [k for k in chosen if k.cpu_errs], {})
                self.attempt(route, ["cpu"], [k for k in chosen if not k.cpu_errs])
            devices = [device for device in devices if device != "cpu"]
            if devices and self.session.settings.alternate:
                devices = [devices[turn % len(devices)]]
            self.attempt(route, devices, chosen)
        self.outcome.kernels[self.family] = len(kernels)
        return self.outcome
