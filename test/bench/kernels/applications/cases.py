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
)
from numpy import float32 as f32
from numpy import uint8 as u8
from numpy import uint16 as u16
from numpy import uint32 as u32
from numpy import uint64 as u64

TWINS_TAKE_LENGTHS = False
MILLION = 1 << 20


def between(n, *ranges, dtype=f32):
    """n rows, with a column for each range."""
    low, high = (cp.asarray(ends, dtype) for ends in zip(*ranges))
    return low + (high - low) * cp.random.random((n, len(ranges)), dtype)


def unit(vectors):
    return vectors / cp.sqrt((vectors * vectors).sum(axis=1, keepdims=True))


def limbs(number):
    return [number >> 64 * k & (1 << 64) - 1 for k in range(4)]


def kalman():
    n, frames = MILLION // 2, 48
    matrices = np.eye(4) + 0.1 * np.eye(4, k=2), 0.01 * np.eye(4), np.eye(2, 4)
    model = Ref(cp.asarray(np.concatenate([m.ravel("F") for m in matrices]), f32))
    detections = [between(frames * n, (4, 5), (-3, -2), (0.1, 1.1)), Count(frames)]
    return Launch(
        *cover(n, 128), [model, *detections, f32(1), output(n, 20), Count(n)], 1e-4
    )


def shading():
    n, count = 1920 * 1080, 32
    position, normal = [(-4, 4), (0, 1), (-4, 4)], [(-0.5, 0.5), (0.5, 1), (-0.5, 0.5)]
    surfaces = between(n, *position, *normal, *[(0, 1)] * 3, (0.3, 1), (0, 1))
    surfaces[:, 3:6] = unit(surfaces[:, 3:6])
    place, axis = [(-4, 4), (2, 5), (-4, 4)], [(-0.3, 0.3), (-1, -0.8), (-0.3, 0.3)]
    lights = between(count, *[(0, 1)] * 4, *place, *axis, (0.5, 0.9))
    lights[:2, 4:7], lights[:, 7:10] = unit(lights[:2, 4:7]), unit(lights[:, 7:10])
    lights.view(u32)[:, 0] = cp.asarray([0, 0] + [1, 1, 2] * 10, u32)
    scene = [surfaces, Count(n), lights, Count(count), Ref(cp.asarray([0, 6, 9], f32))]
    return Launch(*cover(n), [*scene, output(n, 3)], 1e-4)


def quantum_gate():
    n, k = 32 * MILLION, np.arange(4)
    gate = (np.exp(0.5j * np.pi * np.outer(k, k) + 0.3j * k) / 2).astype(np.complex64)
    state = [Out(floats(n, 2)), Count(n)]
    return Launch(*cover(n // 4), [*state, Ref(cp.asarray(gate)), u32(7), u32(18)])


def backproject():
    side, views, detectors = 1024, 360, 1536
    turns = np.arange(views) * np.pi / views
    angles = cp.asarray(np.stack([np.cos(turns), np.sin(turns)], 1), f32)
    scan = [floats(views * detectors), Size(detectors), angles, Count(views)]
    return Launch(*plane(side, side), [*scan, Size(side), output(side * side)], 1e-4)


def stereo():
    width, height = 1280, 720
    n = width * height
    left = integers(240, n, dtype=u8)
    seen = cp.arange(n) + cp.arange(n) // (16 * width)
    right = left[seen % n] + integers(16, n, dtype=u8)
    parameters = [left, right, u32(width), u32(height), u32(63), output(n, dtype=u8)]
    return Launch(*plane(width, height), parameters, 0)


def shallow_water():
    side = 4096
    water = [between(side * side, (1, 2), (-1, 1), (-1, 1)), output(side * side, 3)]
    return Launch(*plane(side, side), [*water, Size(side), Size(side), f32(0.05)])


def kepler():
    n = 4 * MILLION
    orbits = between(
        n, (1.5, 5), (0, 0.6), (0, 0.5), *[(0, 2 * np.pi)] * 3, dtype=np.float64
    )
    parameters = [orbits, Count(n), np.float64(365.25), output(n, 3, dtype=np.float64)]
    return Launch(*cover(n), parameters, 1e-10)


def binomial():
    n = 8192
    contracts = between(n, (0, 1), (80, 120), (80, 120), (0.25, 2), (0.15, 0.5))
    contracts.view(u32)[:, 0] = integers(2, n)
    return Launch((n,), (256,), [contracts, f32(0.04), output(n)], 1e-3)


def group_by():
    n = 48 * MILLION
    columns = [(2500, u16), (6, u8), (50, u8), (100_000, u32), (11, u8)]
    sales = Struct(integers(limit, n, dtype=dtype) for limit, dtype in columns)
    parameters = [sales, Count(n), u16(200), u16(2200), output(6, 3, dtype=u64)]
    return Launch((1024,), (256,), parameters, 0)


def triangles():
    n, most = MILLION // 2, 24
    targets = cp.arange(n)[:, None] + cp.cumsum(
        integers(4, n, most, dtype=np.int64) + 1, axis=1
    )
    kept = (cp.arange(most) < integers(most - 3, n, 1) + 4) & (targets < n)
    starts = cp.concatenate([cp.zeros(1, u32), cp.cumsum(kept.sum(axis=1)).astype(u32)])
    graph = Struct([starts, targets[kept].astype(u32)])
    return Launch(*cover(n), [graph, output(n, dtype=u32), Count(n)], 0)


def minimizers():
    n, length, size = MILLION // 4, 150, 4 * MILLION
    letters = cp.asarray(list(b"ACGT" * 100 + b"N"), u8)
    reads = [letters[integers(len(letters), n * length)], Count(n), Size(length)]
    return Launch(*cover(n), [*reads, u32(21), output(size, dtype=u32), Count(size)], 0)


def montgomery():
    n, u = MILLION // 16, 4965661367192848881
    prime = 36 * u**4 + 36 * u**3 + 24 * u**2 + 6 * u + 1  # That of the curve BN254.
    field = [*limbs(prime), *limbs((1 << 256) % prime), pow(-prime, -1, 1 << 64)]
    bases = integers(1 << 32, n, 8)
    bases[:, 7] = integers(prime >> 224, n)
    exponent = [cp.asarray(np.array(limbs(prime - 2), u64)), Count(4)]
    parameters = [Ref(cp.asarray(np.array(field, u64))), bases, Count(n), *exponent]
    return Launch(*cover(n, 128), [*parameters, output(n, 4, dtype=u64)], 0)


def cases():
    for case in (
        *(kalman, shading, quantum_gate),
        *(backproject, stereo),
        *(shallow_water, kepler, binomial),
        *(group_by, triangles, minimizers, montgomery),
    ):
        yield case.__name__, case()
