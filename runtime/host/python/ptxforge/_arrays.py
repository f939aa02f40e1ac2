"""The arrays of PyTorch, CuPy and other libraries, as the buffers that a kernel takes."""

import math
import sys
from typing import Any, NamedTuple

from cuda.core.utils import StridedMemoryView

from ._types import Type

# The driver's default stream has both this number and 0; DLPack allows only this.
LEGACY_STREAM = 1


class Array(NamedTuple):
    address: int
    shape: tuple[int, ...]
    # In bytes.
    strides: tuple[int, ...]
    dtype: Any
    # Negative for the CPU.
    device: int
    is_contiguous: bool
    is_writable: bool = True

    @property
    def dtype_name(self) -> str:
        return str(self.dtype).removeprefix("torch.")


def _is(value: Any, library: str, name: str) -> bool:
    """A library that has not been imported has made no array."""
    return isinstance(value, getattr(sys.modules.get(library), name, ()))


def stream_of(value: Any) -> int | None:
    """The stream on which the library of `value` works on it, if it tells."""
    if _is(value, "torch", "Tensor"):
        current = sys.modules["torch"].cuda.current_stream
        return int(current(value.device).cuda_stream) if value.is_cuda else None
    if _is(value, "cupy", "ndarray"):
        return int(sys.modules["cupy"].cuda.get_current_stream(value.device.id).ptr)
    stream: int | None = getattr(value, "__cuda_array_interface__", {}).get("stream")
    return stream


def handle_of(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int):
        raise TypeError(f"stream must be a CUDA stream, not {type(stream).__name__}")
    return handle


def _dense_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _is_dense(shape: tuple[int, ...], strides: tuple[int, ...]) -> bool:
    return 0 in shape or all(
        extent == 1 or stride == dense
        for extent, stride, dense in zip(shape, strides, _dense_strides(shape))
    )


def describe(value: Any, stream: int, what: str) -> Array:
    """A library that tells no stream is asked to make `stream` wait for the array."""
    if _is(value, "torch", "Tensor"):
        if value.layout != sys.modules["torch"].strided:
            raise ValueError(f"{what} must be dense, not {value.layout}")
        if value.is_conj() or value.is_neg():
            raise ValueError(f"{what} is a lazy view: use resolve_conj or resolve_neg")
        device = value.get_device() if value.is_cuda else -1
        shape, is_dense = tuple(value.shape), value.is_contiguous()
        strides = tuple(stride * value.dtype.itemsize for stride in value.stride())
        return Array(value.data_ptr(), shape, strides, value.dtype, device, is_dense)
    if _is(value, "cupy", "ndarray"):
        layout = value.data.ptr, value.shape, value.strides, value.dtype
        return Array(*layout, value.device.id, value.flags.c_contiguous)
    if hasattr(value, "__cuda_array_interface__"):
        view = StridedMemoryView.from_cuda_array_interface(value, -1)
    elif hasattr(value, "__array_interface__"):
        return Array(0, (), (), None, -1, True)
    elif hasattr(value, "__dlpack__"):
        view = StridedMemoryView.from_dlpack(value, stream or LEGACY_STREAM)
    else:
        raise TypeError(f"{what} must be an array on a GPU, not {type(value).__name__}")
    device = view.device_id if view.is_device_accessible else -1
    steps = view.strides or _dense_strides(view.shape)
    strides = tuple(step * view.dtype.itemsize for step in steps)
    layout = view.ptr, view.shape, strides, view.dtype
    return Array(*layout, device, _is_dense(view.shape, steps), not view.readonly)


def _shape_in_elements(array: Array, element: Type, what: str) -> tuple[int, ...]:
    """Without the last dimensions, if those make up one element."""
    if element.kind == "void":
        return array.shape
    # The CUDA array interface gives only the size of a struct.
    if getattr(array.dtype, "kind", None) == "V" and (
        array.dtype == element.dtype or array.dtype_name == f"|V{element.size}"
    ):
        return array.shape
    name, count = element.run
    given, shape = array.dtype_name, array.shape
    if given.startswith("complex") and count > 1:
        given, shape = f"float{int(given.removeprefix('complex')) // 2}", (*shape, 2)
    if given != name:
        varied = f" or that of {element.name}" if element.fields and count > 1 else ""
        raise TypeError(
            f"{what} must have dtype {name}{varied}, not {array.dtype_name}"
        )
    for kept in range(len(shape), -1, -1):
        if math.prod(shape[kept:]) == count:
            return shape[:kept]
    raise ValueError(
        f"{what} has shape {array.shape}, but its last dimensions must hold "
        f"the {count} numbers of one {element.name}"
    )


def words(array: Array, buffer: Type, width: int | None, what: str) -> tuple[int, ...]:
    """The address, and the sizes that go with it."""
    if array.device < 0:
        raise ValueError(f"{what} must be on a GPU, but is on the CPU")
    shape = _shape_in_elements(array, buffer.element, what)
    length, alignment = math.prod(shape), buffer.element.alignment
    if not array.is_contiguous:
        raise ValueError(f"{what} must be contiguous, in row-major order")
    if buffer.mutable and not array.is_writable:
        raise ValueError(f"{what} is read-only, but the kernel may write to it")
    if array.address % alignment:
        raise ValueError(f"{what} must be aligned to {alignment} bytes")
    if buffer.kind == "reference" and length != 1:
        raise ValueError(f"{what} must have one element, not {length}")
    if buffer.kind in ("pointer", "reference"):
        return (array.address,)
    # An empty array may have no address, but a slice is never null.
    address = array.address or alignment
    if buffer.kind in ("slice", "out"):
        return address, length
    if width is None:
        if len(shape) < 2:
            raise ValueError(f"{what} must have rows, or be given as (array, width)")
        width = shape[-1]
    if width < 0 or (length % width if width else length):
        raise ValueError(f"{what} has {length} elements, which are not rows of {width}")
    return address, width and length // width, width
