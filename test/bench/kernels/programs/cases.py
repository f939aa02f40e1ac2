"""The inputs of each kernel."""

import cupy as cp
import numpy as np
from launches import (
    Count,
    Launch,
    Out,
    Ref,
    Size,
    Struct,
    cover,
    floats,
    integers,
    output,
    plane,
    record,
)
from numpy import float32 as f32
from numpy import int32 as i32
from numpy import uint8 as u8
from numpy import uint32 as u32

TWINS_TAKE_LENGTHS = False
MILLION = 1 << 20


def offsets(lengths):
    return cp.concatenate([cp.zeros(1, u32), cp.cumsum(lengths, dtype=u32)])


def image(pixels, side):
    return Struct([pixels, u32(side), u32(side)])


def bvh():
    levels, side, radius = 14, 1024, 0.004
    centres, nodes = floats(4 << levels, 3).get(), []
    for level in range(levels):
        groups = centres.reshape(1 << level, -1, 3)
        order = np.argsort(groups[:, :, level % 3])[:, :, None]
        centres = np.take_along_axis(groups, order, 1).reshape(-1, 3)
    for level in range(levels + 1):
        groups, k = centres.reshape(1 << level, -1, 3), np.arange(1 << level)
        node = np.zeros((1 << level, 8), f32)
        node[:, :3], node[:, 4:7] = groups.min(1) - radius, groups.max(1) + radius
        node.view(u32)[:, 3] = 4 * k if level == levels else (2 << level) - 1 + 2 * k
        node.view(u32)[:, 7] = 4 * (level == levels)
        nodes.append(node)
    x, y = np.meshgrid(*[np.linspace(-0.35, 0.35, side)] * 2)
    rays = np.stack(np.broadcast_arrays(0.5, 0.5, -1, x, y, 1), -1).reshape(-1, 6)
    rays[:, 3:] /= np.linalg.norm(rays[:, 3:], axis=1, keepdims=True)
    spheres, n = np.c_[centres, np.full(len(centres), radius)], side * side
    scene = [cp.asarray(part, f32) for part in (np.concatenate(nodes), spheres, rays)]
    return Launch(*cover(n, 128), [*scene, Count(n), output(n)], 1e-2)


def circles():
    small = floats(256, 2) * cp.asarray([1, 0.02], f32)
    return Launch(*cover(MILLION), [small, Count(256), output(MILLION)], 1e-2)


def polygon():
    angles = cp.linspace(0, 2 * np.pi, 201, dtype=f32)
    corners = cp.stack([cp.cos(angles), cp.sin(angles)], 1) * (floats(201, 1) + 1) / 2
    points = [floats(MILLION, 2), Count(MILLION), output(MILLION, dtype=u32)]
    return Launch(*cover(MILLION), [corners, Count(201), *points], 1e-2)


def spmv():
    n = MILLION // 2
    starts = offsets(integers(152, n) + 8)
    entries = cp.arange(int(starts[-1]))
    columns = (cp.searchsorted(starts, entries) + integers(1000, len(entries))) % n
    matrix = Struct([starts, columns.astype(u32), floats(len(entries))])
    return Launch(*cover(32 * n), [matrix, floats(n), output(n), Count(n)])


def attention():
    heads, length = 256, 512
    q, k, v = (cp.random.randn(heads * length, 32, dtype=f32) for _ in range(3))
    parameters = [q, k.ravel(), v.ravel(), Size(length), output(*q.shape)]
    return Launch((length // 128, heads), (128,), parameters, 1e-4)


def naive_gemm():
    n = 2048
    factors = [f32(1.5), floats(n * n), floats(n * n), f32(0.5), Out(floats(n * n))]
    return Launch(*plane(n, n, (16, 16)), [u32(n), u32(n), u32(n), *factors])


def flat_product():
    parameters = [floats(MILLION), floats(MILLION), output(MILLION), u32(1024)]
    return Launch(*cover(MILLION), parameters)


def kmeans():
    points, centres = [floats(MILLION, 8), Count(MILLION)], [floats(128, 8), Count(128)]
    return Launch(
        *cover(MILLION), [*points, *centres, output(MILLION, dtype=u32)], 1e-2
    )


def layer_norm():
    rows, width = 1 << 16, 768
    weights = [floats(width), Count(width), floats(width)]
    return Launch(
        *cover(32 * rows), [floats(rows * width), *weights, output(rows * width)]
    )


def forest():
    trees, size = 32, 511
    nodes, k = floats(trees, size, 4), cp.arange(size // 2)
    roots = cp.arange(trees, dtype=u32) * size
    words = nodes.view(u32)
    words[:, :, 0] = cp.arange(size) < size // 2
    words[:, k, 1] = integers(16, trees, len(k))
    words[:, k, 3] = roots[:, None] + 2 * k + 1
    samples = [floats(MILLION, 16), Count(MILLION), output(MILLION)]
    return Launch(
        *cover(MILLION), [nodes.reshape(-1, 4), roots, Count(trees), *samples]
    )


def top_eight():
    n, columns = 64 * MILLION, MILLION // 4
    return Launch(
        *cover(columns), [floats(n), Count(n), output(columns, 8), Count(columns)], 0
    )


def monte_carlo():
    market = record(f32([100, 100, 1e-4, 0.02]), u32([128, 7]))
    return Launch(*cover(MILLION), [market, output(MILLION), Count(MILLION)], 1e-4)


def particles():
    n = 8 * MILLION
    forces = f32(
        [[0, 0, -9.8, 0, 0], [0, 0.1, 0, 0, 0], [0, 1, 2, 1, 0.5], [0, -1, 1, 0, 0.3]]
    )
    forces.view(u32)[:, 0] = 0, 1, 2, 2
    bodies = [Out(floats(n, 8) + f32(0.1)), Count(n)]
    return Launch(*cover(n), [*bodies, cp.asarray(forces), Count(4), f32(0.001)])


def lorenz():
    states = [Out(floats(MILLION, 3)), Count(MILLION)]
    return Launch(*cover(MILLION), [*states, f32(0.002), u32(200)], 1e-4)


def molecules():
    n, most = MILLION, 48
    atoms = floats(n, 4)
    atoms.view(u32)[:, 3] = integers(4, n)
    near = (cp.arange(n, dtype=u32) + integers(200, most, n)).ravel() % n
    lists = [near, integers(16, n) + (most - 15), Ref(floats(4, 4))]
    return Launch(*cover(n), [atoms, Count(n), *lists, output(n, 3)], 1e-3)


def life():
    side = 8192
    board = image(integers(2, side * side, dtype=u8), side)
    return Launch(*plane(side, side), [board, output(side * side, dtype=u8)], 0)


def median():
    side = 4096
    return Launch(
        *plane(side, side), [image(floats(side * side), side), output(side * side)], 0
    )


def resize():
    small, side = 3000, 8192
    picture = image(integers(256, small * small, 4, dtype=u8), small)
    out = output(side * side, 4, dtype=u8)
    return Launch(
        *plane(side, side), [picture, out, u32(side), f32(small / side)], 1e-3
    )


def boltzmann():
    side = 2048
    cells = [floats(9 * side * side) + 1, output(9 * side * side)]
    return Launch(*plane(side, side), [*cells, i32(side), f32(1.2)])


def compact():
    n = 64 * MILLION
    outputs = [output(n), output(n // 1024, dtype=u32)]
    return Launch(*cover(n // 4), [floats(n // 4, 4), f32(0.6), *outputs], 0)


def bitonic():
    n = 8 * MILLION
    return Launch(*cover(n, 512), [integers(1 << 32, n), output(n, dtype=u32)], 0)


def probe():
    size, n = MILLION // 4, 16 * MILLION
    table = integers(1000, size, 2) * (floats(size, 1) < 0.7)
    keys = [integers(1000, n) + integers(2, n) * integers(1 << 30, n), Count(n)]
    return Launch(*cover(n), [table, Count(size), *keys, output(n, dtype=u32)], 0)


def automaton():
    n, width = MILLION, 61
    tables = [integers(256, n * width, dtype=u8), integers(16, 16, 256, dtype=u8)]
    return Launch(*cover(n), [*tables, Size(width), output(n, dtype=u32), Count(n)], 0)


def edit_distance():
    n = 4 * MILLION
    words = [integers(40, n, 32, dtype=u8), Count(n)]
    pattern = Ref(integers(39, 16, dtype=u8) + 1)
    return Launch(*cover(n), [*words, pattern, output(n, dtype=u32)], 0)


def interpreter():
    n, kinds = 2 * MILLION, [1, *[0, 1, 3, 0, 2, 4, 5, 1, 0, 3, 2] * 8]
    code = floats(len(kinds), 2)
    code.view(u32)[:, 0] = cp.asarray(kinds)
    return Launch(*cover(n), [code, Count(len(kinds)), floats(n), output(n)])


def parse():
    starts = offsets(integers(40, MILLION) + 20)
    text = integers(13, int(starts[-1]), dtype=u8) + ord("0")
    return Launch(
        *cover(MILLION), [text, starts, output(MILLION, dtype=u32), Count(MILLION)], 0
    )


def softmax_half():
    rows, width = 1 << 16, 1024
    x = cp.random.randn(rows * width, dtype=f32).astype(np.float16)
    return Launch(
        *cover(32 * rows), [x, Size(width), output(len(x), dtype=x.dtype)], 1e-3
    )


def sha256():
    seeds = [integers(1 << 32, MILLION, 8), Count(MILLION)]
    return Launch(*cover(MILLION), [*seeds, u32(8), output(MILLION, 8, dtype=u32)], 0)


def random_walk():
    return Launch(*cover(MILLION), [f32(4), output(MILLION, dtype=u32)], 1e-2)


def newton():
    return Launch(*plane(4096, 4096), [u32(4096), output(4096 * 4096)], 2e-2)


def fourier():
    n = 16 * MILLION
    turns = cp.exp(-2j * np.pi * cp.arange(256) / 512).astype(np.complex64)
    return Launch(*cover(n // 2), [floats(n, 2), turns, output(n, 2)])


def skinning():
    n = 4 * MILLION
    vertices = floats(n, 12)
    vertices.view(np.uint16)[:, 12:16] = integers(64, n // 64, 4).repeat(64, 0)
    return Launch(*cover(n), [vertices, Count(n), floats(64, 16), output(n, 8)])


def path_tracer():
    side, balls = 512, floats(40, 9).get()
    balls[:, :4] = balls[:, :4] * [8, 0, 8, 0] + [-4, 0.4, -4, 0.4]
    balls[0, :4] = 0, -100, 0, 100
    kinds = np.arange(len(balls)) % 7 % 4
    balls.view(u32)[:, 7] = kinds
    balls[:, 8] = np.where(kinds == 2, 1.5, 0.2)
    scene = [cp.asarray(balls), Count(len(balls))]
    parameters = [*scene, u32(side), u32(32), output(side * side, 3)]
    return Launch(*plane(side, side, (16, 8)), parameters, 2e-2)


def cases():
    for case in (
        *(bvh, circles, polygon),
        *(
            spmv,
            attention,
            naive_gemm,
            flat_product,
            kmeans,
            layer_norm,
            forest,
            top_eight,
        ),
        *(monte_carlo, particles, lorenz, molecules),
        *(life, median, resize, boltzmann),
        *(compact, bitonic, probe, automaton, edit_distance, interpreter, parse),
        *(softmax_half, sha256, random_walk, newton, fourier, skinning, path_tracer),
    ):
        yield case.__name__, case()
