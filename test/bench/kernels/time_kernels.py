"""Runs each kernel of each cubin in this folder, checks it, and times it."""

import ctypes
import statistics
import sys
from ctypes import c_float, c_size_t, c_uint32
from pathlib import Path

import gpu
import numpy as np

RANDOM = np.random.default_rng(1)
STREAM, SIDE, MATRIX, ROWS = 1 << 26, 8192, 2048, 1 << 20
# The peer has no shared memory, so it cannot run these.
USE_SHARED = ("matmul_tiled", "reduce", "scan", "tree_max")


class Polynomial(ctypes.Structure):
    _fields_ = (("coefficients", c_float * 32), ("terms", c_uint32))


def upload(values):
    return gpu.Buffer("f" if values.dtype == np.float32 else "I", values.tobytes())


def floats(count):
    return upload(RANDOM.random(count, np.float32) + np.float32(0.5))


def words(count, limit=1 << 32):
    return upload(RANDOM.integers(0, limit, count, np.uint32))


def cases():
    """Yields a name, a grid, a block, the arguments, and the one written."""
    x, y, z, keys = floats(STREAM), floats(STREAM), floats(STREAM), words(STREAM)
    out, counts, size = floats(STREAM), words(STREAM), c_size_t
    each, some, square = STREAM // 256, 132 * 16, (16, 16)
    plane = (SIDE // 32, SIDE // 8)
    yield "saxpy", each, 256, [c_float(2), x, out], out
    yield "triad", some, 256, [c_float(2), x, y, out], out
    yield "stencil", plane, (32, 8), [x, out, size(SIDE), size(SIDE)], out
    shape = [c_uint32(SIDE), c_uint32(SIDE), c_uint32(3)]
    yield "blur", plane, (32, 8), [x, out, *shape], out
    part = floats(1 << 22)
    yield "convolve", len(part.host) // 256, 256, [x, floats(127), part], part
    for name in ("matmul", "matmul_tiled"):
        yield name, (MATRIX // 16,) * 2, square, [x, y, part, size(MATRIX)], part
    row = floats(ROWS // 4)
    yield "accumulate", ROWS // 1024, 256, [x, row, size(256)], row
    sums = floats(some)
    yield "reduce", some, 256, [x, sums], sums
    yield "scan", each, 256, [keys, counts], counts
    bins = words(4096, 1)
    yield "histogram", some, 256, [keys, bins], bins
    bodies, forces = 1 << 15, floats(4 << 15)
    yield "nbody", bodies // 128, 128, [x.slice(bodies), forces, size(bodies)], forces
    yield "black_scholes", each, 256, [x, y, z, out], out
    hashes = words(ROWS)
    yield "hash", ROWS // 256, 256, [keys, hashes, size(37)], hashes
    starts = np.cumsum(RANDOM.integers(8, 32, ROWS + 1), dtype=np.uint32)
    product = floats(ROWS)
    matrix = [upload(starts), words(int(starts[-1]), ROWS), x]
    yield "sparse", ROWS // 256, 256, [*matrix, y, product], product
    polynomial = Polynomial((c_float * 32)(*RANDOM.random(32)), 24)
    yield "by_value", each, 256, [polynomial, x, out], out

    yield "transpose", plane, (32, 8), [x, out, c_uint32(SIDE)], out
    tiles = (MATRIX // 16,) * 2
    yield "matmul_u32", tiles, square, [x, y, part, c_uint32(MATRIX)], part
    yield "matmul_zip", tiles, square, [x, y, part, size(MATRIX)], part
    tiles = (MATRIX // 64,) * 2
    yield "matmul_blocked", tiles, square, [x, y, part, size(MATRIX)], part
    yield "dot", some, 256, [x, y, part], part
    shape = [c_uint32(SIDE), c_uint32(3)]
    yield "clamped", plane, (32, 8), [x, y, out, *shape], out
    yield "five_by_five", plane, (32, 8), [x, y, out, size(SIDE)], out
    yield "heat", (16, 64), (32, 8), [x, out, size(512), size(256)], out
    yield "softmax", ROWS // 256, 256, [x, out, size(13)], out
    labels = [x, y.slice(32 * 20), hashes, size(20)]
    yield "nearest", ROWS // 256, 256, labels, hashes
    shape = [c_uint32(SIDE // 2), c_uint32(256)]
    yield "mandelbrot", (SIDE // 64, SIDE // 16), (32, 8), [counts, *shape], counts
    ordered = upload(np.sort(RANDOM.integers(0, 1 << 32, 1 << 14, np.uint32)))
    yield "search", each // 8, 256, [ordered, keys, counts], counts
    text = keys.slice(4 * STREAM)
    yield "grey", each, 256, [text, counts, size(STREAM)], counts
    yield "checksum", ROWS // 256, 256, [text, words(256), hashes, size(61)], hashes
    matrix = [words(24 * ROWS, 4096), x, y, product, size(24)]
    yield "padded_sparse", ROWS // 256, 256, matrix, product
    shape = [size(ROWS // 4), size(256)]
    yield "suffix_sums", ROWS // 1024, 256, [x, out, *shape], out
    yield "tree_max", each // 2, 256, [x, part], part
    yield "pool", len(part.host) // 256, 256, [x, part, size(SIDE), size(3)], part
    packed = [x, counts.slice(STREAM // 4), c_float(200)]
    yield "quantize", some, 256, packed, counts
    yield "darts", ROWS // 256, 256, [hashes, c_uint32(500)], hashes


def arguments(values, is_rust):
    for value in values:
        value = value.slice() if isinstance(value, gpu.Buffer) else value
        if isinstance(value, gpu.Slice) and not is_rust:
            yield from map(ctypes.c_uint64, (value.pointer, value.length))
        else:
            yield value


def microseconds(launch):
    start, end, elapsed = ctypes.c_void_p(), ctypes.c_void_p(), c_float()
    for event in (start, end):
        gpu.call("cuEventCreate", ctypes.byref(event), 0)
    launch()  # Keeps the GPU busy until the timed ones are queued.
    gpu.call("cuEventRecord", start, None)
    for _ in range(5):
        launch()
    gpu.call("cuEventRecord", end, None)
    gpu.call("cuEventSynchronize", end)
    gpu.call("cuEventElapsedTime", ctypes.byref(elapsed), start, end)
    return elapsed.value * 1000 / 5


def agrees(label, got, want):
    if not label.endswith("fast") and label != "peer":
        return np.array_equal(got, want)
    # Fused arithmetic, and the peer's math library, round differently. That can
    # also tip a comparison, and so change a count.
    if got.dtype.kind == "f":
        return np.allclose(got, want, 1e-3, 1e-2)
    return np.mean(got == want) > 0.999


def measure(modules, name, grid, block, values, written):
    if name in USE_SHARED:
        modules = {label: m for label, m in modules.items() if label != "peer"}
    launches, results = {}, {}
    for label, module in modules.items():
        args = list(arguments(values, not label.startswith("nvcc")))
        launches[label] = lambda m=module, a=args: m.launch(
            name, grid, block, *a, wait=False
        )
        written.write()
        launches[label]()
        results[label] = np.frombuffer(written.read(), written.host.typecode)
    for label, got in results.items():
        if not agrees(label, got, results["nvcc"]):
            sys.exit(f"{name}: the results of {label} differ from nvcc's")
    if np.array_equal(
        results["nvcc"], np.frombuffer(written.host, written.host.typecode)
    ):
        sys.exit(f"{name}: nothing was written")
    rounds = [
        {label: microseconds(f) for label, f in launches.items()} for _ in range(5)
    ]
    return {label: statistics.median(r[label] for r in rounds) for label in modules}


def main():
    modules = {path.stem: gpu.Module(path) for path in sorted(Path().glob("*.cubin"))}
    baselines = {
        label: "nvcc-fast" if label.endswith("fast") else "nvcc"
        for label in modules
        if not label.startswith("nvcc")
    }
    device = ctypes.create_string_buffer(100)
    gpu.call("cuDeviceGetName", device, len(device), 0)
    print(f"{device.value.decode()}; each time is over that of nvcc with like settings")
    print("| kernel | nvcc, µs |", *(f"{label} |" for label in baselines))
    print("| --- " * (2 + len(baselines)) + "|")
    columns = {label: [] for label in baselines}
    for case in cases():
        times = measure(modules, *case)
        for label in times.keys() & baselines.keys():
            columns[label].append(times[label] / times[baselines[label]])
        cells = (
            f"{column[-1]:.2f} |" if label in times else "|"
            for label, column in columns.items()
        )
        print(f"| {case[0]} | {times['nvcc']:.0f} |", *cells, flush=True)
    means = map(statistics.geometric_mean, columns.values())
    print("| geometric mean | |", *(f"{mean:.2f} |" for mean in means))


if __name__ == "__main__":
    main()
