"""Launches, with every check and its message. _fast.py has the usual cases."""

import ctypes
import itertools
import math
import operator
import struct
import threading
from collections.abc import Callable, Sequence
from types import MethodType
from typing import TYPE_CHECKING, Any, NamedTuple

from cuda.bindings import driver
from cuda.core import Device, Stream

from . import _arrays, _fast
from ._driver import check, entered
from ._map import TensorMap
from ._types import BUFFERS, TENSOR_MAPS, Type

if TYPE_CHECKING:
    from ._module import Module

_Attribute = driver.CUfunction_attribute
_MAX_GRID, _MAX_BLOCK = (2**31 - 1, 65535, 65535), (1024, 1024, 64)
_PORTABLE_CLUSTER = 8
_USUAL_THREADS = 256
_KEPT_SHAPES = 4096
_DIMENSIONS = {"out": 1, "out_rows": 1, "out_grid": 2}


class Parameter(NamedTuple):
    name: str
    type: Type


class Shape:
    """The grid, the block and the dynamic shared memory of a launch."""

    __slots__ = ("functions", "numbers", "threads")

    def __init__(self, grid: Sequence[int], block: Sequence[int], shared: int) -> None:
        self.numbers = (*grid, *block, shared)
        self.threads = math.prod(block)
        # By GPU, once the kernel has been found to take this shape there.
        self.functions: dict[int, Any] = {}


class Frame:
    """Room for the arguments of one launch, and the list of their addresses."""

    __slots__ = ("_pointers", "address", "data")

    def __init__(self, sizes: Sequence[int]) -> None:
        self.data = ctypes.create_string_buffer(sum(sizes))
        starts = itertools.accumulate(sizes, initial=ctypes.addressof(self.data))
        self._pointers = (ctypes.c_void_p * (len(sizes) + 1))(*starts)
        self.address = ctypes.addressof(self._pointers)


class Kernel(dict[Any, Callable[..., None]]):
    """Index it with a shape, and call that with the arguments.

        kernel[grid, block](x, y)
        kernel[grid, block, shared_bytes](x, y, stream=other, cooperative=True)
        kernel[threads](x, y)

    It is a dict of the shapes seen, since no other lookup is as quick.
    """

    def __init__(self, module: "Module", entry: dict[str, Any], types: Any) -> None:
        self.name: str = entry.get("identifier", entry["name"])
        self.limits: dict[str, Any] = entry.get("limits", {})
        self.is_safe: bool = entry.get("safe", False)
        self.parameters = []
        for index, given in enumerate(entry["parameters"]):
            # Where the types are not known, bytes will do.
            table = types if "type" in given else {"?": {**given, "kind": "opaque"}}
            name = given.get("name") or f"p{index}"
            self.parameters.append(Parameter(name, Type(given.get("type", "?"), table)))
        self._module, self._symbol = module, entry["name"]
        self._launch: Callable[..., None] | None = None
        self._lock = threading.Lock()

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__, __ne__ = object.__eq__, object.__ne__

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        listed = ", ".join(f"{p.name}: {p.type.name}" for p in self.parameters)
        return f"{self.name}({listed})"

    def __call__(self, *args: Any, **options: Any) -> None:
        raise TypeError(f"a kernel needs a shape: {self.name}[grid, block](...)")

    def __missing__(self, key: Any) -> Callable[..., None]:
        shape = self._shape(key)
        self._launch = self._launch or _fast.launcher(self)
        if len(self) >= _KEPT_SHAPES:
            self.clear()
        return self.setdefault(key, MethodType(self._launch, shape))

    def _extents(self, given: Any, what: str, least: int, most: Sequence[int]) -> Any:
        listed = given if isinstance(given, tuple) else (given,)
        if not 1 <= len(listed) <= 3 or not all(
            hasattr(n, "__index__") for n in listed
        ):
            raise TypeError(
                f"{self.name}: a {what} is one to three integers, not {given!r}"
            )
        extents = (*map(operator.index, listed), 1, 1)[:3]
        if not all(least <= extent <= limit for extent, limit in zip(extents, most)):
            raise ValueError(f"{self.name}: no GPU takes a {what} of {given!r}")
        return extents

    def _shape(self, key: Any) -> Shape:
        cluster, most = (
            self.limits.get("cluster", (1, 1, 1)),
            self.limits.get("max_threads"),
        )
        if not isinstance(key, tuple):
            threads = most or _USUAL_THREADS
            key = (
                -(-operator.index(key) // (threads * cluster[0])) * cluster[0],
                threads,
            )
        if len(key) not in (2, 3):
            raise TypeError(
                f"a shape is {self.name}[grid, block] or [grid, block, shared_bytes]"
            )
        grid = self._extents(key[0], "grid", 0, _MAX_GRID)
        block = self._extents(key[1], "block", 1, _MAX_BLOCK)
        shape = Shape(grid, block, operator.index(key[2]) if len(key) > 2 else 0)
        problem = None
        if shape.threads > (most or 1024):
            problem = f"a block has {shape.threads} threads, but it takes at most {most or 1024}"
        elif block != tuple(self.limits.get("block", block)):
            problem = f"it takes only blocks of {tuple(self.limits['block'])}"
        elif any(extent % size for extent, size in zip(grid, cluster)):
            problem = (
                f"a grid of {grid} is not made of its clusters of {tuple(cluster)}"
            )
        elif not 0 <= shape.numbers[-1] < 2**31:
            problem = f"no GPU has {shape.numbers[-1]} bytes of shared memory"
        for parameter in self.parameters:
            # The kernel would panic, and spoil the context.
            allowed = _DIMENSIONS.get(parameter.type.kind, 3)
            if max((1, *grid[allowed:], *block[allowed:])) > 1:
                wanted = "one dimension" if allowed == 1 else "one or two dimensions"
                problem = f"`{parameter.name}` needs a launch of {wanted}"
        if problem:
            raise ValueError(f"{self.name}: {problem}")
        return shape

    def _function(self, shape: Shape, device: int) -> Any:
        if device in shape.functions:
            return shape.functions[device]
        function = self._module._on(device).function(self._symbol)
        shared = shape.numbers[-1]
        shared_limit = _Attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES

        def ask(attribute: Any) -> int:
            return int(check(driver.cuFuncGetAttribute(attribute, function), device))

        with self._lock, entered(device):
            most = ask(_Attribute.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
            if shape.threads > most:
                raise ValueError(
                    f"{self.name}: a block has {shape.threads} threads, but there are "
                    f"registers for only {most}; give it `max_threads = {shape.threads}`"
                )
            if (
                shared > ask(shared_limit)
                and driver.cuFuncSetAttribute(function, shared_limit, shared)[0]
            ):
                raise ValueError(
                    f"{self.name}: the GPU has no room for {shared} bytes of dynamic shared memory"
                )
            if math.prod(self.limits.get("cluster", ())) > _PORTABLE_CLUSTER:
                allow = _Attribute.CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED
                check(driver.cuFuncSetAttribute(function, allow, 1), device)
        if 0 not in shape.numbers[:3]:
            shape.functions[device] = function
        return function

    def rivals(self) -> list[tuple[int, int]]:
        """The pairs of parameters that safe Rust trusts not to overlap."""
        types = [parameter.type for parameter in self.parameters]
        return [
            (i, j)
            for (i, a), (j, b) in itertools.combinations(enumerate(types), 2)
            if self.is_safe
            and {a.kind, b.kind} <= set(BUFFERS) - {"pointer"}
            and (a.mutable or b.mutable)
            and not (a.shares_writes and b.shares_writes)
        ]

    def new_frame(self) -> Frame:
        return Frame([parameter.type.size for parameter in self.parameters])

    def _encode(self, args: Sequence[Any], stream: int) -> tuple[bytes, int | None]:
        """Gives the arguments' bytes, and the GPU of the arrays among them."""
        data, spans = b"", {}
        devices: list[tuple[str, int]] = []
        for index, ((name, kind), value) in enumerate(zip(self.parameters, args)):
            what = f"{self.name}: `{name}`"
            if kind.kind == "pointer" and value is None:
                value = 0
            if kind.name in TENSOR_MAPS and isinstance(value, TensorMap):
                devices.append((name, value.device))
                value = value.data
            if kind.kind not in BUFFERS or (
                kind.kind == "pointer" and type(value) is int
            ):
                data += kind.encode(value, what)
                continue
            width = None
            if (
                kind.kind in ("out_rows", "out_grid")
                and isinstance(value, tuple)
                and len(value) == 2
            ):
                value, width = value[0], operator.index(value[1])
            array = _arrays.describe(value, stream, what)
            words = _arrays.words(array, kind, width, what)
            data += struct.pack(f"<{len(words)}Q", *words)
            spans[index] = words[0], words[0] + math.prod(words[1:]) * kind.element.size
            devices.append((name, array.device))
        for name, device in devices:
            if device != devices[0][1]:
                raise ValueError(
                    f"{self.name}: `{name}` is on GPU {device}, "
                    f"but `{devices[0][0]}` on GPU {devices[0][1]}"
                )
        for i, j in self.rivals():
            if max(spans[i][0], spans[j][0]) < min(spans[i][1], spans[j][1]):
                a, b = self.parameters[i].name, self.parameters[j].name
                raise ValueError(
                    f"{self.name}: `{a}` overlaps `{b}`, and the kernel may write to one"
                )
        return data, devices[0][1] if devices else None

    def launch(
        self, shape: Shape, args: Sequence[Any], stream: Any, cooperative: bool
    ) -> None:
        if len(args) != len(self.parameters):
            raise TypeError(
                f"{self!r} takes {len(self.parameters)} arguments, not {len(args)}"
            )
        if stream is None:
            arrays = (
                value[0] if isinstance(value, tuple) and value else value
                for parameter, value in zip(self.parameters, args)
                if parameter.type.kind in BUFFERS or isinstance(value, TensorMap)
            )
            told = (
                _arrays.stream_of(it.array if isinstance(it, TensorMap) else it)
                for it in arrays
            )
            streams = [
                handle or _arrays.LEGACY_STREAM for handle in told if handle is not None
            ]
        else:
            streams = [_arrays.handle_of(stream)]
        own, *others = dict.fromkeys(streams or [_arrays.LEGACY_STREAM])
        frame = self.new_frame()
        frame.data.raw, device = self._encode(args, own)
        if device is None:
            device = Device().device_id
        function = self._function(shape, device)
        if 0 in shape.numbers[:3]:
            return
        with entered(device):
            # Arrays of two libraries may be on two streams; the launch joins both.
            for other in others:
                Stream.from_handle(own).wait(Stream.from_handle(other))
            launch = function, *shape.numbers, own, frame.address
            if cooperative:
                check(driver.cuLaunchCooperativeKernel(*launch), device)
            else:
                check(driver.cuLaunchKernel(*launch, 0), device)
            for other in others:
                Stream.from_handle(other).wait(Stream.from_handle(own))
