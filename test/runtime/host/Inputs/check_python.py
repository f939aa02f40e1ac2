"""usage: check_python.py FOLDER [LIBRARY...]

Launches the kernels of launch/ through the Python package, on the arrays of each library.
FOLDER has them as kernels.ptx, shapes.ptx, maps.ptx and talk.ptx, with their manifests.
"""

import ctypes
import dataclasses
import functools
import importlib
import re
import sys
import threading
from pathlib import Path

import numpy
import ptxforge
from cuda.bindings import driver
from cuda.core import Device
from cuda.core.utils import StridedMemoryView

FOLDER = Path(sys.argv[1])
k = ptxforge.load(FOLDER / "kernels.ptx")


class Plain:
    """An array that has only the CUDA array interface."""

    def __init__(self, values, read_only=False):
        self.values = numpy.ascontiguousarray(values)
        self.address = int(driver.cuMemAlloc(self.values.nbytes + 1)[1])
        assert not driver.cuMemcpyHtoD(
            self.address, self.values.ctypes.data, self.values.nbytes
        )[0]
        self.__cuda_array_interface__ = self.values.__array_interface__ | {
            "data": (self.address, read_only)
        }

    def get(self):
        ptxforge.synchronize()
        assert not driver.cuMemcpyDtoH(
            self.values.ctypes.data, self.address, self.values.nbytes
        )[0]
        return self.values


class Packed:
    """An array that has only DLPack."""

    def __init__(self, plain):
        view = StridedMemoryView.from_cuda_array_interface(plain, -1)
        self.__dlpack_device__ = view.__dlpack_device__
        self.__dlpack__ = lambda stream, **options: view.__dlpack__(**options)


def refused(kind, message, launch):
    try:
        launch()
    except kind as error:
        assert re.fullmatch(message, str(error), re.S), error
    else:
        raise AssertionError(f"not refused: {message}")


def check_arrays(array, get, cuts):
    """Each launch is made twice, since the first of a shape goes the long way."""
    x, y = array([1] * 20, "float32"), array([10] * 20, "float32")
    for a in 2.0, 1, numpy.float32(0.5):
        k.saxpy[3, 8](a, x, y)
    k.saxpy[20](0.25, x, y)
    k.saxpy[1, 1, 60_000](1.0, x, y)
    k.saxpy[0, 8](1.0, x, y)
    k.saxpy[3, 8](1.0, x, array([], "float32"))
    assert get(y).tolist() == [14.75] + [13.75] * 19

    table = array([[0] * 3] * 2, "int32")
    refused(
        TypeError,
        "number_rows: `rows` must have dtype uint32, not int32",
        lambda: k.number_rows[1, 1](table),
    )
    for _ in range(2):
        table = array([[0] * 3] * 2, "uint32")
        k.number_rows[1, 1](table)
        assert get(table).tolist() == [[0, 1, 2], [10, 11, 12]]
        k.number_grid[(1, 2), (2, 2)]((table, 2))
        assert get(table).ravel().tolist() == [100, 101, 110, 111, 120, 121]

        total, to, cells = (
            array([0], "uint32"),
            array([0], "int32"),
            array([0], "int32"),
        )
        k.count_floats[20](y, array([14], "float32"), total)
        k.count_blocks[3](total)
        k.copy_one[1, 1](array([5], "int32"), to, cells)
        assert [get(a).item() for a in (total, to, cells)] == [1 + 4, 5, 7]
    k.copy_one[1, 1](None, to, cells)
    assert get(to).item() == -1

    saxpy, doubles = k.saxpy[3, 8], array([1] * 20, "float64")
    refused(
        TypeError,
        r"saxpy\(a: f32, x: &\[f32\], y: .*Out<f32>\) takes 3 arguments, not 2",
        lambda: saxpy(x, y),
    )
    refused(
        TypeError,
        "saxpy: `x` must have dtype float32, not float64",
        lambda: saxpy(2.0, doubles, y),
    )
    refused(
        TypeError,
        r"saxpy: `a` must be f32, not \w+",
        lambda: saxpy(array([1], "float32"), x, y),
    )
    refused(TypeError, "saxpy: `a` must be f32, not bool", lambda: saxpy(True, x, y))
    refused(
        OverflowError,
        r"saxpy: `a` is 1e\+99, which f32 cannot hold",
        lambda: saxpy(1e99, x, y),
    )
    refused(
        TypeError,
        "saxpy: `x` must be an array on a GPU, not list",
        lambda: saxpy(2.0, [1.0], y),
    )
    refused(
        ValueError,
        "saxpy: `x` must be on a GPU, but is on the CPU",
        lambda: saxpy(2.0, numpy.ones(20, "f"), y),
    )
    refused(
        ValueError,
        "saxpy: `x` overlaps `y`, and the kernel may write to one",
        lambda: saxpy(2.0, y, y),
    )
    refused(
        ValueError,
        "count_floats: `least` must have one element, not 20",
        lambda: k.count_floats[20](y, x, total),
    )
    refused(
        ValueError,
        r"number_rows: `rows` must have rows, or be given as \(array, width\)",
        lambda: k.number_rows[1, 1](total),
    )
    refused(
        ValueError,
        "number_rows: `rows` has 6 elements, which are not rows of 4",
        lambda: k.number_rows[1, 1]((table, 4)),
    )
    if cuts:
        refused(
            ValueError,
            "saxpy: `x` must be contiguous, in row-major order",
            lambda: saxpy(2.0, x[::2], y),
        )
        refused(
            ValueError,
            "number_rows: `rows` must be contiguous.*",
            lambda: k.number_rows[1, 1](table.T),
        )
        refused(
            ValueError, "saxpy: `x` overlaps `y`.*", lambda: saxpy(2.0, y[:10], y[9:])
        )
        saxpy(2.0, y[10:], y[:10])
        assert get(y)[9:11].tolist() == [13.75 * 3, 13.75]


def check_shapes():
    refused(TypeError, r"a kernel needs a shape: saxpy\[grid, block\]\(...\)", k.saxpy)
    refused(
        ValueError,
        "saxpy: a block has 9 threads, but it takes at most 8",
        lambda: k.saxpy[1, 9],
    )
    refused(
        ValueError,
        "saxpy: `y` needs a launch of one dimension",
        lambda: k.saxpy[(1, 2), 8],
    )
    refused(ValueError, "saxpy: no GPU takes a grid of -1", lambda: k.saxpy[-1, 8])
    refused(
        TypeError,
        "saxpy: a grid is one to three integers, not 2.5",
        lambda: k.saxpy[2.5, 8],
    )
    refused(
        ValueError,
        r"count_blocks: a grid of \(3, 1, 1\) is not made of .*",
        lambda: k.count_blocks[3, 1],
    )
    refused(
        AttributeError,
        "no kernel is called sapxy; there are: .*saxpy.*",
        lambda: k.sapxy,
    )
    x, y = Plain(numpy.ones(1, "f")), Plain(numpy.ones(1, "f"), read_only=True)
    refused(
        ValueError, "saxpy: `y` is read-only, but .*", lambda: k.saxpy[1, 1](1, x, y)
    )
    refused(
        ValueError,
        "saxpy: the GPU has no room for 1048576 .*",
        lambda: k.saxpy[1, 1, 1 << 20](1, y, x),
    )


@dataclasses.dataclass
class Term:
    sign: str
    scale: float
    pair: tuple


def check_values():
    terms = numpy.zeros(2, k.dtype("Term"))
    terms["sign"], terms["scale"], terms["pair"] = [1, -1], [0.25, 0.5], [1, 1000]
    terms, term = Plain(terms), Term("Minus", 8, (1, 1000))

    def mix(term=term, out=None, terms=terms):
        out = out or Plain(numpy.zeros((2, 2)))
        k.mix[1, 2](term, terms, True, "é", 20 << 64, (3, 1000), out)
        return out.get().tolist()

    assert mix() == mix(vars(term) | {"sign": -1}) == [[1992.25, 3254], [1991.5, 3254]]
    assert mix(terms.values[0], Plain(numpy.zeros(2, complex))) == [
        2000.5 + 3254j,
        1999.75 + 3254j,
    ]
    refused(
        ValueError,
        "mix: `term`.sign must be one of Minus, Plus, not 0",
        lambda: mix(Term(0, 8, (1, 2))),
    )
    refused(
        OverflowError,
        r"mix: `term`.pair\[1\] is -2, which u16 cannot hold",
        lambda: mix(Term(1, 8, (1, -2))),
    )
    refused(ValueError, "mix: `term` must have the keys .*", lambda: mix({"sign": 1}))
    refused(
        ValueError,
        r"mix: `out` has shape \(4,\), but its last .*",
        lambda: mix(out=Plain(numpy.zeros(4))),
    )
    refused(
        TypeError,
        "mix: `terms` must have dtype uint8 or that of launch::Term, not float64",
        lambda: mix(terms=Plain(numpy.zeros(4))),
    )

    pairs, total = Plain(numpy.float16([[0, 2]] * 2)), Plain(numpy.zeros(1, "f"))
    fours = Packed(Plain(numpy.full((2, 4), 0.25, "f")))
    k.sum_halves[2](1.0, pairs, fours, total, cooperative=True)
    assert total.get().item() == 62.5

    cuda = ptxforge.load(FOLDER / "shapes.ptx")
    out, shorts = Plain(numpy.zeros(1, "f")), Plain(numpy.zeros(2, "h"))
    wide, either = (1, [0, 0, 0.5]), (300).to_bytes(4, "little")
    cuda.sum[1, 1](
        wide, {"a": 9, "type": 20}, either, 129, Plain(numpy.int32([4000])), out
    )
    # This thread has no context.
    thread = threading.Thread(target=cuda.fill_short[1, 2], args=(shorts, -5))
    thread.start()
    thread.join()
    assert out.get().item() == 4450.5 and shorts.get().tolist() == [-5, -5]


def encoded(address, element, sizes, strides, box, swizzle):
    """What the driver makes of these, which are innermost first."""
    error, made = driver.cuTensorMapEncodeTiled(
        driver.CUtensorMapDataType(element),
        len(sizes),
        address,
        [*map(driver.cuuint64_t, sizes)],
        [*map(driver.cuuint64_t, strides)],
        [*map(driver.cuuint32_t, box)],
        [driver.cuuint32_t(1)] * len(sizes),
        driver.CUtensorMapInterleave(0),
        driver.CUtensorMapSwizzle(swizzle),
        driver.CUtensorMapL2promotion(2),
        driver.CUtensorMapFloatOOBfill(0),
    )
    assert not error
    return ctypes.string_at(made.getPtr(), 128)


def check_maps(array, get, address, cuts):
    show = ptxforge.load(FOLDER / "maps.ptx").show_maps[1]
    make = ptxforge.TensorMap
    x, y = array([[0] * 512] * 40, "int16"), array([[[0] * 8] * 3] * 2, "float64")
    tiled = make(x[:, :500] if cuts else x, tiles=(16, 128))
    plain = make(y, boxes=(1, 3, 4))
    wanted = encoded(address(x), 1, [500 if cuts else 512, 40], [1024], [64, 16], 3)
    wanted += encoded(address(y), 4, [8, 3, 2], [64, 192], [4, 3, 1], 0)
    for first in tiled, tiled, bytes(tiled):
        out = array([0] * 32, "uint64")
        show(first, 0, plain, out)
        assert get(out).tobytes() == wanted
    make(array([0] * 5, "int32"), boxes=[4])

    refused(
        TypeError,
        r"show_maps: `first` must be a ptxforge.TensorMap, not \w+",
        lambda: show(x, 0, plain, out),
    )
    refused(TypeError, ".* either `tiles` or `boxes`", lambda: make(x))
    odd = array([[0] * 5] * 2, "int16")
    cases = [
        (x, {"tiles": (16, 24)}, "a tile's rows must have 32 or 64 bytes, .*, not 48"),
        (x, {"tiles": (512, 64)}, r"a box's sizes must be .*, not \(512, 64\)"),
        (x, {"boxes": (8, 4)}, "a box's rows must have a multiple of 16 bytes, not 8"),
        (x, {"boxes": (8,)}, "a box must have 2 sizes, not 1"),
        (odd, {"boxes": (1, 8)}, "a tensor's strides must be .*, but one has 10"),
        (numpy.ones(4), {"boxes": (4,)}, "the tensor must be on a GPU, .*"),
    ]
    if cuts:
        cases += [
            (x.T, {"tiles": (8, 16)}, "a tensor's last stride must be 1, not 512"),
            (x[:, 1:], {"tiles": (8, 16)}, "a tensor must start at a multiple of .*"),
        ]
    for tensor, options, message in cases:
        attempt = functools.partial(make, tensor, **options)
        refused(ValueError, f"cannot make a tensor map: {message}", attempt)


def main():
    Device().set_current()
    libraries = {name: importlib.import_module(name) for name in sys.argv[2:]}
    kinds = [
        (
            lambda values, dtype: Plain(numpy.array(values, dtype)),
            Plain.get,
            lambda plain: plain.address,
            False,
        )
    ]
    if torch := libraries.get("torch"):
        kinds.append(
            (
                lambda values, dtype: torch.tensor(
                    values, dtype=getattr(torch, dtype), device="cuda"
                ),
                lambda tensor: tensor.cpu().numpy(),
                torch.Tensor.data_ptr,
                True,
            )
        )
    if cupy := libraries.get("cupy"):
        kinds.append((cupy.array, cupy.asnumpy, lambda array: array.data.ptr, True))
    for array, get, address, cuts in kinds:
        check_arrays(array, get, cuts)
        check_maps(array, get, address, cuts)
    check_shapes()
    check_values()

    ptxforge.load(FOLDER / "talk.ptx").greet[1](0)
    ptxforge.synchronize()
    k.saxpy[4](2.0, Plain(numpy.ones(3, "f")), Plain(numpy.ones(4, "f")))
    refused(ptxforge.Panic, r".*src/lib.rs:15\b.*\b3\b.*", ptxforge.synchronize)
    print("done")


if __name__ == "__main__":
    main()
