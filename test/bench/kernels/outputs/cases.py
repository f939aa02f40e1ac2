"""The inputs of each kernel, as in the set `loops`."""

from launches import Launch, Out, Table, cover, floats, output, plane
from numpy import float32 as f32
from numpy import uint64 as size

TWINS_TAKE_LENGTHS = True
STREAM, SIDE, MATRIX, ROWS = 1 << 26, 8192, 2048, 1 << 20


def cases():
    x, y = (floats(STREAM) + f32(0.5) for _ in range(2))
    out, image = Out(floats(STREAM)), Table(floats(SIDE, SIDE))
    product = [x, y, Table(floats(MATRIX, MATRIX)), size(MATRIX)]
    for name, shape, parameters in [
        ("saxpy", cover(STREAM), [f32(2), x, out]),
        ("triad", ((132 * 16,), (256,)), [f32(2), x, y, out]),
        # Only the twin reads the sizes; Rust asks its output.
        ("stencil", plane(SIDE, SIDE), [x, image, size(SIDE), size(SIDE)]),
        ("matmul", plane(MATRIX, MATRIX, (16, 16)), product),
        ("accumulate", cover(ROWS // 4), [x, output(ROWS // 4), size(256)]),
        ("softmax", cover(ROWS), [x, Table(floats(ROWS, 13)), size(13)]),
    ]:
        yield name, Launch(*shape, parameters, 1e-3)
