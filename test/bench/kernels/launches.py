"""How a kernel and its twin are launched. A CuPy array is a slice in Rust."""

from typing import NamedTuple

import cupy as cp
import numpy as np


class Out(NamedTuple):
    """A slice that the kernel writes."""

    array: cp.ndarray


class Table(Out):
    """An array of two dimensions: an OutRows or an OutGrid, and a twin's slice."""


class Ref(NamedTuple):
    """A pointer in both languages."""

    array: cp.ndarray


class Size(int):
    """A usize in Rust, and an int in the twin."""


class Count(int):
    """An int in the twin alone, where Rust asks a slice."""


class Struct(list):
    """One parameter in Rust, and one for each field in the twin."""


class Launch(NamedTuple):
    grid: tuple
    block: tuple
    parameters: list
    # The error that rounding may cause, relative to the norm of the output.
    allowed: float = 1e-5


def cover(n, block=256):
    return (-(-n // block),), (block,)


def plane(width, height, block=(32, 8)):
    return (width // block[0], height // block[1]), block


def floats(*shape):
    return cp.random.random(shape, np.float32)


def integers(limit, *shape, dtype=np.uint32):
    return cp.random.randint(0, limit, shape).astype(dtype)


def device(array, dtype=None):
    return cp.asarray(np.ascontiguousarray(array, dtype))


def repeated(array, times, dtype=None):
    """So many copies, along the first axis."""
    return cp.concatenate([device(array, dtype)] * times)


def output(*shape, dtype=np.float32):
    return Out(cp.zeros(shape, dtype))


def table(rows, width, dtype=np.float32):
    """An element of several fields is one number of its size."""
    return Table(cp.zeros((rows, width), dtype))


def record(*fields):
    """NumPy values, one after another, as a struct that is passed by value."""
    data = b"".join(field.tobytes() for field in fields)
    return np.frombuffer(data, [("bytes", np.uint8, len(data))])


def _array(parameter):
    return parameter.array if isinstance(parameter, Out | Ref) else parameter


def for_rust(parameters):
    for p in parameters:
        if isinstance(p, Struct):
            yield record(*for_rust(p))
        elif isinstance(p, Ref):
            yield p.array
        elif isinstance(p, Table):
            yield record(np.uint64([p.array.data.ptr, *p.array.shape]))
        elif isinstance(p, Out | cp.ndarray):
            yield record(np.uint64([_array(p).data.ptr, len(_array(p))]))
        elif not isinstance(p, Count):
            yield np.uint64(p) if isinstance(p, Size) else p


def for_twin(parameters, with_lengths):
    for p in parameters:
        if isinstance(p, Struct):
            yield from for_twin(p, with_lengths)
        else:
            yield np.int32(p) if isinstance(p, Size | Count) else _array(p)
            if with_lengths and isinstance(p, Out | cp.ndarray):
                yield np.uint64(
                    p.array.size if isinstance(p, Table) else len(_array(p))
                )
