"""Writes a function for each kernel that launches it in few steps.

A loop over the parameters would take longer than the launch itself. The function handles
arrays that are all PyTorch's or all CuPy's, and plainly fit. It refuses nothing: at any
doubt or error it hands over to `Kernel.launch`, which knows what to say.
"""

import functools
import struct
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from cuda.bindings import driver

from ._arrays import handle_of
from ._map import TensorMap
from ._types import BUFFERS, TENSOR_MAPS, Type

if TYPE_CHECKING:
    from ._kernel import Kernel


class _Library(NamedTuple):
    """Expressions, in which {0} is an array."""

    array: str
    dtype: str
    is_plain: str
    address: str
    device: str
    size: str
    stream: str


_LIBRARIES = {
    "torch": _Library(
        "torch.Tensor",
        "torch.{0}",
        "{0}.layout is torch.strided and {0}.is_contiguous() and not {0}.is_neg()",
        "{0}.data_ptr()",
        "{0}.get_device()",
        "{0}.numel()",
        # The public function takes several microseconds.
        "torch._C._cuda_getCurrentRawStream(device)",
    ),
    "cupy": _Library(
        "cupy.ndarray",
        "cupy.dtype('{0}')",
        "{0}._c_contiguous",
        "{0}.data.ptr",
        "{0}.data.device_id",
        "{0}.size",
        "cupy.cuda.get_current_stream(device).ptr",
    ),
}
_FORMATS = {"float32": "f", "float64": "d"} | {
    f"{sign}int{8 << power}": letter
    for sign, letters in (("", "bhiq"), ("u", "BHIQ"))
    for power, letter in enumerate(letters)
}


class _Branch:
    """The launch of one kernel on the arrays of one library."""

    def __init__(self, library: _Library, names: dict[str, Any]) -> None:
        self.library, self.names = library, names
        # The second tests may use what the steps have set.
        self.first_tests: list[str] = []
        self.steps: list[str] = []
        self.second_tests: list[str] = []
        self.format = "<"
        self.values: list[str] = []

    def constant(self, value: Any) -> str:
        name = f"k{len(self.names)}"
        self.names[name] = value
        return name

    def add_value(self, arg: str, kind: Type) -> None:
        if kind.kind in ("int", "uint", "float") and kind.scalar in _FORMATS:
            test = f"type({arg}) is int"
            self.first_tests.append(
                f"(type({arg}) is float or {test})" if kind.kind == "float" else test
            )
            self.format += _FORMATS[kind.scalar]
            self.values.append(arg)
        else:
            self.format += f"{kind.size}s"
            self.values.append(f"{self.constant(kind.encode)}({arg}, '')")

    def add_device(self, device: str) -> None:
        if self.steps:
            self.second_tests.append(f"{device} == device")
        else:
            self.steps.append(f"device = {device}")

    def add_map(self, arg: str, kind: Type) -> None:
        array = self.constant(eval(self.library.array, self.names))
        self.first_tests += [
            f"type({arg}) is {self.constant(TensorMap)}",
            f"isinstance({arg}.array, {array})",
        ]
        self.add_device(f"{arg}.device")
        self.format += f"{kind.size}s"
        self.values.append(f"{arg}.data")

    def add_array(self, arg: str, kind: Type) -> None:
        library, (dtype, count) = self.library, kind.element.run
        array = self.constant(eval(library.array, self.names))
        wanted = self.constant(eval(library.dtype.format(dtype), self.names))
        self.first_tests += [
            f"isinstance({arg}, {array})",
            f"{arg}.dtype is {wanted}",
            library.is_plain.format(arg),
        ]
        if count != 1:
            self.first_tests.append(f"{arg}.shape[-1:] == ({count},)")
        self.add_device(library.device.format(arg))
        self.steps.append(f"{arg}_at = {library.address.format(arg)}")
        self.second_tests.append(
            f"{arg}_at and not {arg}_at % {kind.element.alignment}"
        )
        self.values.append(f"{arg}_at")
        self.format += "Q" * (kind.size // 8)
        if kind.kind != "pointer":
            self.steps.append(
                f"{arg}_n = {library.size.format(arg)}"
                + (f" // {count}" if count != 1 else "")
            )
        if kind.kind == "reference":
            self.second_tests.append(f"{arg}_n == 1")
        elif kind.kind in ("slice", "out"):
            self.values.append(f"{arg}_n")
        elif kind.kind != "pointer":
            self.first_tests.append(f"{arg}.ndim == {2 + (count != 1)}")
            self.values += [f"{arg}.shape[0]", f"{arg}.shape[1]"]

    def text(self) -> str:
        steps = "\n            ".join(self.steps)
        pack = self.constant(struct.Struct(self.format).pack_into)
        owner, _, rest = self.library.stream.partition("(")
        stream = f"{self.constant(eval(owner, self.names))}({rest}"
        return f"""
        if {" and ".join(self.first_tests)}:
            {steps}
            function = shape.functions.get(device)
            if {" and ".join(["function is not None", *self.second_tests])}:
                on = stream_for({stream} if stream is None else handle_of(stream))
                frame = frames.pop() if frames else new_frame()
                {pack}(frame.data, 0, {", ".join(self.values)})
                x, y, z, u, v, w, shared = shape.numbers
                failed = launch(function, x, y, z, u, v, w, shared, on, frame.address, 0)[0]
                frames.append(frame)
                if not failed:
                    return"""


def _branch(kernel: "Kernel", library: _Library, names: dict[str, Any]) -> str:
    branch = _Branch(library, names)
    types = [parameter.type for parameter in kernel.parameters]
    for index, kind in enumerate(types):
        if kind.name in TENSOR_MAPS:
            branch.add_map(f"a{index}", kind)
        elif kind.kind not in BUFFERS:
            branch.add_value(f"a{index}", kind)
        elif kind.element.size:
            branch.add_array(f"a{index}", kind)
        else:
            return ""
    for i, j in kernel.rivals():
        ends = [f"a{k}_at + a{k}_n * {types[k].element.size}" for k in (i, j)]
        branch.second_tests.append(f"({ends[0]} <= a{j}_at or {ends[1]} <= a{i}_at)")
    return branch.text() if branch.steps else ""


def launcher(kernel: "Kernel") -> Callable[..., None]:
    """It takes a shape, the arguments, and the keywords of a launch."""
    names: dict[str, Any] = {
        "general": kernel.launch,
        "launch": driver.cuLaunchKernel,
        "handle_of": handle_of,
        "stream_for": functools.lru_cache(driver.CUstream),
        # The driver lets other threads run while it reads a frame.
        "frames": [],
        "new_frame": kernel.new_frame,
        "Doubt": (ArithmeticError, LookupError, TypeError, ValueError, struct.error),
    }
    branches = ""
    for name, library in _LIBRARIES.items():
        if name in sys.modules:
            names[name] = sys.modules[name]
            try:
                branches += _branch(kernel, library, names)
            except (AttributeError, TypeError):
                continue  # It lacks a dtype, or is built without CUDA.
    listed = "".join(f"a{index}, " for index in range(len(kernel.parameters)))
    source = f"""
def run(shape, *args, stream=None, cooperative=False):
    if cooperative:
        return general(shape, args, stream, cooperative)
    try:
        [{listed}] = args{branches}
    except Doubt:
        pass
    general(shape, args, stream, False)
"""
    exec(compile(source, f"<launcher of {kernel.name}>", "exec"), names)
    run: Callable[..., None] = names["run"]
    return run
