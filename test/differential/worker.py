"""Runs kernels in another process, and pins a fault or a hang on one of them.

A worker gets the table of inputs as its argument, and then requests:

    L PATH    Load a module. The reply is a byte, zero if it is refused.
    R COUNT   Run the kernels of the next COUNT lines, each of which is
              NAME THREADS INPUT_OFFSET RESULT_SIZE COOPERATES. For each, the reply
              is a byte, zero if it cannot run here, and then the results.

On any other error, a worker says why on standard error, and exits.
"""

import os
import select
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from .kernel import ROW
from .tools import BUILD_SECONDS, BuildError

# A new process takes seconds on a GPU, so each load of a module gets only so many.
MOST_FAULTS = 3


class Stopped(Exception):
    """The worker is gone. The text says why."""


class Worker:
    def __init__(self, command, patience, is_late, environment=None):
        self.command, self.patience, self.is_late = command, patience, is_late
        self.environment = os.environ | (environment or {})
        self.process = self.errors = None

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.errors.close()
            self.process = None

    def cause_of_death(self):
        status = self.process.wait()
        self.errors.seek(0)
        lines = self.errors.read().splitlines()
        if status < 0:
            return signal.Signals(-status).name
        return lines[-1] if lines else f"exit status {status}"

    def ask(self, request, size, seconds):
        if not self.process:
            self.errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.errors,
                env=self.environment,
            )
        # A request fits in the pipe, so this does not wait for the worker.
        self.process.stdin.write(request.encode())
        self.process.stdin.flush()
        reply, end, pipe = bytearray(), time.monotonic() + seconds, self.process.stdout
        while len(reply) < size:
            is_ready = select.select([pipe], [], [], max(0, end - time.monotonic()))[0]
            part = os.read(pipe.fileno(), 1 << 16) if is_ready else b""
            if not part:
                cause = self.cause_of_death() if is_ready else "hang"
                self.stop()
                raise Stopped(cause)
            reply += part
        return bytes(reply)

    def load(self, image: Path):
        try:
            is_loaded = self.ask(f"L {image}\n", 1, BUILD_SECONDS)[0]
        except Stopped as cause:
            raise BuildError(f"cannot load: {cause}") from None
        if not is_loaded:
            raise BuildError("the driver refuses the module")

    def launch(self, kernels):
        lines = [
            f"{k.name} {k.threads} {k.first_row * ROW} {k.size} {k.cooperates:d}\n"
            for k in kernels
        ]
        size = sum(1 + kernel.size for kernel in kernels)
        reply = self.ask(f"R {len(kernels)}\n{''.join(lines)}", size, self.patience)
        results, at = {}, 0
        for kernel in kernels:
            if reply[at]:
                results[kernel.name] = reply[at + 1 : at + 1 + kernel.size]
            at += 1 + kernel.size
        return results

    def run(self, image, kernels):
        """Maps the name of each kernel that ran to its bytes, or to a Stopped."""
        if not kernels:
            return {}
        self.load(image)
        try:
            return self.launch(kernels)
        except Stopped as cause:
            if len(kernels) == 1:
                return {kernels[0].name: cause}
        results, faults = {}, 0
        for kernel in kernels:
            if not self.process:
                if faults == MOST_FAULTS or self.is_late():
                    break
                self.load(image)
            try:
                results |= self.launch([kernel])
            except Stopped as cause:
                results[kernel.name] = cause
                faults += 1
        return results
