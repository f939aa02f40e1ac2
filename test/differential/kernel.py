"""A generated kernel, and the file that holds a module of them.

Every kernel is `void(input, out)` and runs as one block. Thread t has row t of
`input`, and the t-th `stride` bytes of `out`, which start as zeros.
"""

import bz2
import json
from dataclasses import dataclass, field
from typing import NamedTuple

# Generators call the kernel this, and begin the names of its symbols with it.
NAME = "KERNEL"
FIELD = 128  # The bytes that a row has for values of one type.
ROW = 10 * FIELD
ROWS = 1024


class Case(NamedTuple):
    """All that is needed to generate a kernel again."""

    family: str
    seed: int
    index: int
    dropped: int = 0  # A bit for each step that shrinking has left out.

    def __str__(self):
        return "_".join(map(str, self if self.dropped else self[:3]))

    @classmethod
    def parse(cls, name):
        family, *numbers = name.split("_")
        return cls(family, *map(int, numbers))

    def keeps(self, step):
        return not self.dropped >> step & 1

    def kept(self, steps):
        return [step for i, step in enumerate(steps) if self.keeps(i)]


@dataclass
class Kernel:
    text: str
    steps: list[str]  # A few words on each, dropped or not.
    threads: int
    stride: int
    reads: list[tuple[str, int, int]]  # A name, an offset in the row, and a size.
    reference: str = ""  # What the CPU runs, where it would get `text` wrong.
    cpu_errs: bool = False  # There is a reference, which a packed run does not keep.
    any_nan: str = (
        ""  # The results are of this type, and one NaN is as good as another.
    )
    cooperates: bool = False
    name: str = NAME
    first_row: int = 0

    @property
    def case(self):
        return Case.parse(self.name)

    @property
    def size(self):
        return self.threads * self.stride


@dataclass
class Module:
    language: str  # The suffix of its source: "ll" or "rs".
    prelude: str
    kernels: list[Kernel] = field(default_factory=list)

    def source(self, kernels):
        return "\n".join([self.prelude, *(kernel.text for kernel in kernels)])

    def reference(self):
        return "\n".join([self.prelude, *(k.reference or k.text for k in self.kernels)])

    def write(self, folder):
        text = json.dumps(self, default=vars)
        (folder / "module.json.bz2").write_bytes(bz2.compress(text.encode()))

    @classmethod
    def read(cls, folder):
        module = cls(
            **json.loads(bz2.decompress((folder / "module.json.bz2").read_bytes()))
        )
        module.kernels = [Kernel(**fields) for fields in module.kernels]
        return module
