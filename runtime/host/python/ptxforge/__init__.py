"""Launches Rust and CUDA C++ kernels on PyTorch, CuPy and other GPU arrays.

    kernels = ptxforge.load("kernels.rs")
    kernels.saxpy[grid, block](2.0, x, y)
    ptxforge.synchronize()

A launch returns before its kernel has run, so a panic is raised by `synchronize`, or by
a later launch.
"""

from ._driver import synchronize
from ._errors import CompileError, CompileWarning, CudaError, KernelError, Panic
from ._kernel import Kernel
from ._map import TensorMap
from ._module import Module, load

__all__ = [
    "CompileError",
    "CompileWarning",
    "CudaError",
    "Kernel",
    "KernelError",
    "Module",
    "Panic",
    "TensorMap",
    "load",
    "synchronize",
]
