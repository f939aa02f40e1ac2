"""The families of kernels. A kernel depends on nothing but its Case."""

import random
from collections.abc import Callable
from typing import NamedTuple

from ..kernel import NAME, ROWS
from . import (
    ir,
    ir_calls,
    ir_chains,
    ir_copies,
    ir_pointers,
    rust,
    rust_chains,
    rust_panics,
    rust_records,
    rust_threads,
)


class Family(NamedTuple):
    generate: Callable
    language: str
    share: float  # Of the kernels of a run.
    in_module: int


PRELUDES = {"ll": ir.PRELUDE, "rs": rust.PRELUDE}
FAMILIES = {
    "chains": Family(ir_chains.generate, "ll", 86.5, 400),
    "copies": Family(ir_copies.generate, "ll", 4, 80),
    "pointers": Family(ir_pointers.generate, "ll", 4, 150),
    "calls": Family(ir_calls.generate, "ll", 3, 100),
    "methods": Family(rust_chains.generate, "rs", 1, 100),
    # Constant memory limits a module.
    "records": Family(rust_records.generate, "rs", 0.35, 25),
    "panics": Family(rust_panics.generate, "rs", 0.45, 30),
    "threads": Family(rust_threads.generate, "rs", 0.69, 50),
    "locks": Family(rust_threads.generate_with_lock, "rs", 0.01, 1),
}


def generate(case):
    """Returns the kernel, and a hash of its code that ignores its name."""
    rng = random.Random(str(case._replace(dropped=0)))
    row = rng.random()
    kernel = FAMILIES[case.family].generate(case, rng)
    # This flag is strewn at random, and does not make another program.
    code = hash(kernel.text.replace("inbounds ", ""))
    kernel.name, kernel.first_row = str(case), int(row * (ROWS - kernel.threads))
    kernel.text = kernel.text.replace(NAME, kernel.name)
    kernel.reference = kernel.reference.replace(NAME, kernel.name)
    return kernel, code
