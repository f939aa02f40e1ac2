"""Modules on GPUs, and libptxforge_host, which serves std's calls and hears of panics.

cuda.core loads the code and orders streams. Its `launch` takes no struct, which a slice
is, so launches go through cuda.bindings, on which it stands.
"""

import contextlib
import ctypes
import functools
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any

from cuda.bindings import driver
from cuda.core import ObjectCode

from ._compiler import host_library
from ._errors import CudaError, KernelError, Panic

_Result = driver.CUresult
# To the driver, a kernel's end is a trap or an assertion.
_STOPS = (
    _Result.CUDA_ERROR_LAUNCH_FAILED,
    _Result.CUDA_ERROR_ILLEGAL_INSTRUCTION,
    _Result.CUDA_ERROR_ASSERT,
)


class _Ending(ctypes.Structure):
    _fields_ = (
        ("kind", ctypes.c_int),
        ("number", ctypes.c_longlong),
        ("message", ctypes.c_void_p),
        ("length", ctypes.c_ulong),
    )


@functools.cache
def _host() -> ctypes.CDLL:
    library = ctypes.CDLL(host_library())
    library.ptxforge_host_attach.argtypes = [ctypes.c_void_p, ctypes.c_void_p]
    library.ptxforge_host_attach.restype = ctypes.c_void_p
    library.ptxforge_host_error.restype = ctypes.c_char_p
    library.ptxforge_host_ending.argtypes = [ctypes.c_void_p]
    library.ptxforge_host_ending.restype = _Ending
    return library


def check(answer: tuple[Any, ...], device: int | None = None) -> Any:
    """Gives the value in an answer of the driver, or raises its error."""
    code = answer[0]
    if not code:
        return answer[-1]
    if code in _STOPS:
        # A failure spoils its whole context, so any module there may have caused it.
        for loaded in list(_loaded.values()):
            if loaded.device == device:
                loaded.raise_ending()
    text = driver.cuGetErrorString(code)[1] or b"unknown error"
    raise CudaError(f"{text.decode()} ({code.name})")


@functools.cache
def _context(device: int) -> Any:
    return check(driver.cuDevicePrimaryCtxRetain(check(driver.cuDeviceGet(device))))


@contextlib.contextmanager
def entered(device: int) -> Iterator[None]:
    """Makes a GPU current for a while; `Device.set_current` would for PyTorch too."""
    check(driver.cuCtxPushCurrent(_context(device)), device)
    try:
        yield
    finally:
        driver.cuCtxPopCurrent()


class Loaded:
    """A module on one GPU. It stays, since one of its kernels may yet fail."""

    def __init__(self, image: bytes, device: int, stack_bytes: int) -> None:
        self.device = device
        # The driver tells the kinds of image apart by itself.
        self._code = ObjectCode.from_ptx(image)
        words = [os.fsencode(word) for word in sys.argv]
        arguments = (ctypes.c_char_p * (len(words) + 1))(*words)
        stack = driver.CUlimit.CU_LIMIT_STACK_SIZE
        with entered(device):
            if stack_bytes > check(driver.cuCtxGetLimit(stack), device):
                check(driver.cuCtxSetLimit(stack, stack_bytes), device)
            self._module = self._code.get_module()
            self._served = _host().ptxforge_host_attach(int(self._module), arguments)
        if not self._served:
            raise CudaError(_host().ptxforge_host_error().decode())

    def function(self, symbol: str) -> Any:
        with entered(self.device):
            answer = driver.cuModuleGetFunction(self._module, symbol.encode())
        return check(answer, self.device)

    def raise_ending(self) -> None:
        ending = _host().ptxforge_host_ending(self._served)
        match ending.kind:
            case 2:
                raise KernelError(f"a kernel exited with status {ending.number}")
            case 3:
                text = ctypes.string_at(ending.message, ending.length)
                raise Panic(text.decode(errors="replace").strip())
            case 4:
                raise KernelError("a kernel aborted")
            case 5:
                raise KernelError(f"a kernel could not allocate {ending.number} bytes")


_loaded: dict[tuple[bytes, int], Loaded] = {}
_loading = threading.Lock()


def load(image: bytes, device: int, stack_bytes: int) -> Loaded:
    with _loading:
        if (image, device) not in _loaded:
            _loaded[image, device] = Loaded(image, device, stack_bytes)
        return _loaded[image, device]


def synchronize() -> None:
    """Waits for every GPU that has run a kernel, and raises `Panic` if one panicked."""
    for device in {loaded.device for loaded in list(_loaded.values())}:
        with entered(device):
            check(driver.cuCtxSynchronize(), device)
