"""Loads a module and launches its kernels through the CUDA driver API."""

from __future__ import annotations

import array
import ctypes
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any


class CudaError(RuntimeError):
    """Its text ends with the driver's name for the error."""


_driver = ctypes.CDLL("libcuda.so.1")


def call(function: str, *args: Any) -> None:
    status = getattr(_driver, function)(*args)
    if status:
        name = ctypes.c_char_p()
        _driver.cuGetErrorName(status, ctypes.byref(name))
        raise CudaError(f"{function}: {(name.value or b'').decode()}")


def _start() -> None:
    context = ctypes.c_void_p()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)


_start()


def set_stack_size(size: int) -> None:
    call("cuCtxSetLimit", 0, ctypes.c_size_t(size))


class Slice(ctypes.Structure):
    """A Rust slice as a kernel parameter."""

    _fields_ = (("pointer", ctypes.c_uint64), ("length", ctypes.c_uint64))


class Buffer:
    """Device memory of `array` type `code`. As an argument it is a pointer."""

    def __init__(self, code: str, values: Iterable[Any], address: int = 0) -> None:
        self.host = array.array(code, values)
        self.size = ctypes.c_size_t(len(self.host) * self.host.itemsize)
        self.pointer = ctypes.c_uint64(address)
        if not address:
            room = ctypes.c_size_t(max(self.size.value, 1))
            call("cuMemAlloc_v2", ctypes.byref(self.pointer), room)
        self.write()

    def _host(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.host.buffer_info()[0])

    def write(self) -> None:
        call("cuMemcpyHtoD_v2", self.pointer, self._host(), self.size)

    def read(self) -> array.array[Any]:
        result = array.array(self.host.typecode, self.host)
        address = ctypes.c_void_p(result.buffer_info()[0])
        call("cuMemcpyDtoH_v2", address, self.pointer, self.size)
        return result

    def slice(self, length: int | None = None) -> Slice:
        return Slice(self.pointer.value, len(self.host) if length is None else length)


def tensor_map(
    address: int,
    element_bytes: int,
    sizes: Sequence[int],
    box: Sequence[int],
    swizzle: int = 0,
) -> ctypes.Array[ctypes.c_char]:
    """A kernel's argument for a tensor without gaps. Sizes are outermost first."""
    room = ctypes.create_string_buffer(256)
    result = (ctypes.c_char * 128).from_buffer(room, -ctypes.addressof(room) % 128)
    rank, inward = len(sizes), sizes[::-1]
    strides = [element_bytes * math.prod(inward[: axis + 1]) for axis in range(rank)]
    no_interleave, promote_128_bytes, fill_with_zeros = 0, 2, 0
    call(
        "cuTensorMapEncodeTiled",
        result,
        {1: 0, 2: 1, 4: 2, 8: 4}[element_bytes],
        rank,
        ctypes.c_void_p(address),
        (ctypes.c_uint64 * rank)(*inward),
        (ctypes.c_uint64 * rank)(*strides),
        (ctypes.c_uint32 * rank)(*box[::-1]),
        (ctypes.c_uint32 * rank)(*[1] * rank),
        no_interleave,
        [0, 32, 64, 128].index(swizzle),
        promote_128_bytes,
        fill_with_zeros,
    )
    return result


class Module:
    """PTX, a cubin or a fatbin."""

    def __init__(self, path: str | Path) -> None:
        self.handle = ctypes.c_void_p()
        call("cuModuleLoadData", ctypes.byref(self.handle), Path(path).read_bytes())

    def address_of(self, variable: str) -> int:
        address = ctypes.c_uint64()
        name = variable.encode()
        call("cuModuleGetGlobal_v2", ctypes.byref(address), None, self.handle, name)
        return address.value

    def function(self, name: str) -> ctypes.c_void_p:
        function = ctypes.c_void_p()
        call("cuModuleGetFunction", ctypes.byref(function), self.handle, name.encode())
        return function

    def launch(
        self,
        kernel: str,
        grid: int | tuple[int, ...],
        block: int | tuple[int, ...],
        *args: Any,
        shared: int = 0,
        wait: bool = True,
        cooperative: bool = False,
    ) -> None:
        """Each argument is a Buffer or a ctypes value."""
        values = [a.pointer if isinstance(a, Buffer) else a for a in args]
        pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
        shape: list[int] = []
        for size in (grid, block):
            shape += [*(size if isinstance(size, tuple) else (size,)), 1, 1][:3]
        function = self.function(kernel)
        if shared > 48 << 10:
            max_dynamic_shared_size = 8
            call("cuFuncSetAttribute", function, max_dynamic_shared_size, shared)
        if cooperative:
            call("cuLaunchCooperativeKernel", function, *shape, shared, None, pointers)
        else:
            call("cuLaunchKernel", function, *shape, shared, None, pointers, None)
        if wait:
            call("cuCtxSynchronize")
