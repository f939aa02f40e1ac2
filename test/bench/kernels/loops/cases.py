"""The inputs of each kernel."""

import cupy as cp
import numpy as np
from launches import Launch, Out, cover, floats, integers, output, plane, record
from numpy import float32 as f32
from numpy import uint32 as u32
from numpy import uint64 as size

TWINS_TAKE_LENGTHS = True
STREAM, SIDE, MATRIX, ROWS = 1 << 26, 8192, 2048, 1 << 20


def cases():
    x, y, z = (floats(STREAM) + f32(0.5) for _ in range(3))
    keys = integers(1 << 32, STREAM)
    text = keys.view(np.uint8)
    out, counts = Out(floats(STREAM)), output(STREAM, dtype=u32)
    part, product = Out(floats(1 << 22)), output(ROWS)
    hashes = output(ROWS, dtype=u32)
    each, rows, some = cover(STREAM), cover(ROWS), ((132 * 16,), (256,))
    image, tiles = plane(SIDE, SIDE), plane(MATRIX, MATRIX, (16, 16))
    starts = cp.cumsum(integers(24, ROWS + 1) + 8, dtype=u32)
    sparse = [starts, integers(ROWS, int(starts[-1])), x, y, product]
    padded = [integers(4096, 24 * ROWS), x, y, product, size(24)]
    polynomial = record(floats(32).get(), u32(24))
    bodies, factors = 1 << 15, [x, y, part, size(MATRIX)]
    for name, shape, parameters in [
        ("saxpy", each, [f32(2), x, out]),
        ("triad", some, [f32(2), x, y, out]),
        ("stencil", image, [x, out, size(SIDE), size(SIDE)]),
        ("blur", image, [x, out, u32(SIDE), u32(SIDE), u32(3)]),
        ("convolve", cover(1 << 22), [x, floats(127), part]),
        ("matmul", tiles, factors),
        ("matmul_tiled", tiles, factors),
        ("accumulate", cover(ROWS // 4), [x, output(ROWS // 4), size(256)]),
        ("reduce", some, [x, output(132 * 16)]),
        ("scan", each, [keys, counts]),
        ("histogram", some, [keys, output(4096, dtype=u32)]),
        (
            "nbody",
            cover(bodies, 128),
            [x[: 4 * bodies].reshape(-1, 4), output(bodies, 4), size(bodies)],
        ),
        ("black_scholes", each, [x, y, z, out]),
        ("hash", rows, [keys, hashes, size(37)]),
        ("sparse", rows, sparse),
        ("by_value", each, [polynomial, x, out]),
        ("transpose", image, [x, out, u32(SIDE)]),
        ("matmul_u32", tiles, [x, y, part, u32(MATRIX)]),
        ("matmul_zip", tiles, factors),
        ("matmul_blocked", plane(MATRIX // 4, MATRIX // 4, (16, 16)), factors),
        ("dot", some, [x, y, part]),
        ("clamped", image, [x, y, out, u32(SIDE), u32(3)]),
        ("five_by_five", image, [x, y, out, size(SIDE)]),
        ("heat", plane(512, 512), [x, out, size(512), size(256)]),
        ("softmax", rows, [x, out, size(13)]),
        ("nearest", rows, [x, y[: 32 * 20], hashes, size(20)]),
        ("mandelbrot", plane(SIDE // 2, SIDE // 2), [counts, u32(SIDE // 2), u32(256)]),
        ("search", cover(STREAM // 8), [cp.sort(keys[: 1 << 14]), keys, counts]),
        ("grey", each, [text, counts, size(STREAM)]),
        ("checksum", rows, [text, keys[:256], hashes, size(61)]),
        ("padded_sparse", rows, padded),
        ("suffix_sums", cover(ROWS // 4), [x, out, size(ROWS // 4), size(256)]),
        ("tree_max", cover(STREAM // 2), [x, part]),
        ("pool", cover(1 << 22), [x, part, size(SIDE), size(3)]),
        ("quantize", some, [x, output(STREAM // 4, dtype=u32), f32(200)]),
        ("darts", rows, [hashes, u32(500)]),
    ]:
        # Rounding can tip a comparison, and so change a count.
        tips = name in ("nearest", "mandelbrot", "darts")
        yield name, Launch(*shape, parameters, 0.05 if tips else 1e-3)
