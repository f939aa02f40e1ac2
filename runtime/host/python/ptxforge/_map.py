"""What a kernel's `&TensorMap` takes. The rules are those of the device crate's `Layout`."""

import ctypes
import operator
from collections.abc import Sequence
from typing import Any

from cuda.bindings import driver

from . import _arrays
from ._driver import check, entered

_Element, _Swizzle = driver.CUtensorMapDataType, driver.CUtensorMapSwizzle
# Only the size matters to a copy that neither adds nor pads with NaN.
_ELEMENTS = {
    1: _Element.CU_TENSOR_MAP_DATA_TYPE_UINT8,
    2: _Element.CU_TENSOR_MAP_DATA_TYPE_UINT16,
    4: _Element.CU_TENSOR_MAP_DATA_TYPE_UINT32,
    8: _Element.CU_TENSOR_MAP_DATA_TYPE_UINT64,
}
_SWIZZLES = {
    0: _Swizzle.CU_TENSOR_MAP_SWIZZLE_NONE,
    32: _Swizzle.CU_TENSOR_MAP_SWIZZLE_32B,
    64: _Swizzle.CU_TENSOR_MAP_SWIZZLE_64B,
    128: _Swizzle.CU_TENSOR_MAP_SWIZZLE_128B,
}
_PANEL_BYTES = 128
_MAP_BYTES = 128


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(f"cannot make a tensor map: {problem}")


def _outer_strides(array: _arrays.Array, element: int) -> list[int]:
    """In bytes, of all dimensions but the last."""
    *outer, last = array.strides
    _require(
        last == element or array.shape[-1] == 1,
        f"a tensor's last stride must be 1, not {last // element}",
    )
    # A library may give any stride to a dimension of one.
    outer = [16 if n == 1 else stride for n, stride in zip(array.shape, outer)]
    for stride in outer:
        _require(
            stride % 16 == 0 and 0 <= stride < 2**40,
            "a tensor's strides must be multiples of 16 bytes below 2^40, "
            f"but one has {stride}",
        )
    return outer


class TensorMap:
    """Describes an array on a GPU to the copy engine, and keeps it alive.

        TensorMap(x, tiles=(128, 64))  # for a Tile<T, 128, 64> of the last two dimensions
        TensorMap(x, boxes=(8, 8, 8))  # for plain cells

    The array may have gaps, as a slice of columns does, but none in its last dimension.
    """

    __slots__ = ("array", "data", "device")

    def __init__(
        self,
        array: Any,
        *,
        tiles: Sequence[int] | None = None,
        boxes: Sequence[int] | None = None,
    ) -> None:
        given = boxes if tiles is None else tiles
        if given is None or (tiles is not None and boxes is not None):
            raise TypeError("a tensor map takes either `tiles` or `boxes`")
        box = [operator.index(size) for size in given]
        tensor = _arrays.describe(array, 0, "a tensor map's tensor")
        _require(tensor.device >= 0, "the tensor must be on a GPU, but is on the CPU")
        sizes, rank, element = tensor.shape, len(tensor.shape), tensor.dtype.itemsize
        _require(1 <= rank <= 5, f"a tensor has from 1 to 5 dimensions, not {rank}")
        _require(
            element in _ELEMENTS,
            f"a tensor's elements must have 1, 2, 4 or 8 bytes, not {element}",
        )
        _require(
            all(1 <= size <= 2**32 for size in sizes),
            f"a tensor's sizes must be from 1 to 2^32, not {sizes}",
        )
        _require(
            tensor.address % 16 == 0, "a tensor must start at a multiple of 16 bytes"
        )
        strides, swizzle = _outer_strides(tensor, element), 0
        if tiles is not None:
            _require(len(box) == 2 <= rank, "a tile has two of a tensor's dimensions")
            row = box[1] * element
            _require(
                row in (32, 64) or row % _PANEL_BYTES == 0,
                f"a tile's rows must have 32 or 64 bytes, or a multiple of 128, not {row}",
            )
            swizzle = min(row, _PANEL_BYTES)
            box = [1] * (rank - 2) + [box[0], swizzle // element]
        _require(len(box) == rank, f"a box must have {rank} sizes, not {len(box)}")
        _require(
            all(1 <= size <= 256 for size in box),
            f"a box's sizes must be from 1 to 256, not {tuple(box)}",
        )
        _require(
            box[-1] * element % 16 == 0,
            f"a box's rows must have a multiple of 16 bytes, not {box[-1] * element}",
        )
        with entered(tensor.device):
            answer = driver.cuTensorMapEncodeTiled(
                _ELEMENTS[element],
                rank,
                tensor.address,
                [driver.cuuint64_t(size) for size in reversed(sizes)],
                # The driver wants a list even where it reads none of it.
                [driver.cuuint64_t(stride) for stride in (*reversed(strides), 0)],
                [driver.cuuint32_t(size) for size in reversed(box)],
                [driver.cuuint32_t(1)] * rank,
                driver.CUtensorMapInterleave.CU_TENSOR_MAP_INTERLEAVE_NONE,
                _SWIZZLES[swizzle],
                driver.CUtensorMapL2promotion.CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                driver.CUtensorMapFloatOOBfill.CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
            )
        self.array, self.device = array, tensor.device
        self.data = ctypes.string_at(check(answer, tensor.device).getPtr(), _MAP_BYTES)

    def __bytes__(self) -> bytes:
        return self.data
