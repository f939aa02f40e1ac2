"""The inputs of each kernel."""

from itertools import permutations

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
from numpy import float64 as f64
from numpy import int32 as i32
from numpy import int64 as i64
from numpy import uint8 as u8
from numpy import uint32 as u32

TWINS_TAKE_LENGTHS = False
MILLION = 1 << 20


def adamw():
    n = 32 * MILLION
    adam = record(f32([0.01, 0.9, 0.999, 1e-8, 0.1, 1 - 0.9**100, 1 - 0.999**100]))
    means, variances = floats(n) - f32(0.5), floats(n) / f32(10) + f32(0.01)
    state = [Out(means), Out(variances), Out(floats(n))]
    return Launch(*cover(n), [adam, floats(n) - f32(0.5), Count(n), *state])


def four_bit_matvec():
    rows, groups = 32768, 12288 // 32
    matrix = integers(1 << 16, rows * groups, 9, dtype=np.uint16)
    matrix.view(np.float16)[:, 0] = (floats(rows * groups) / 50 + 0.01).astype(
        np.float16
    )
    x = [floats(groups, 32) - f32(0.5), Count(groups)]
    return Launch(*cover(32 * rows), [matrix, *x, output(rows), Count(rows)], 1e-4)


def suppression():
    n = 25_000
    tiles = -(-n // 64)
    # In whole pixels the areas are exact, with fma or without.
    corners = integers(600, n, 2)
    boxes = cp.concatenate([corners, corners + integers(300, n, 2) + 30], axis=1)
    parameters = [
        boxes.astype(f32),
        Count(n),
        f32(0.5),
        output(n * tiles, dtype=np.uint64),
    ]
    return Launch((tiles, tiles), (64,), parameters, 0)


def maxwell():
    side = 320
    n = side**3
    magnetic = Struct(floats(n) for _ in range(3))
    kinds = integers(8, n // 16, dtype=u8).repeat(16)
    media = floats(8, 2) / f32(10) + cp.asarray([0.89, 0.4], f32)
    electric = [Out(floats(n)) for _ in range(3)]
    parameters = [magnetic, kinds, media, Size(side), *electric]
    return Launch((side // 32, side // 4, side // 2), (32, 4, 2), parameters)


def elasticity():
    side = 80
    strides = np.array([side * side, side, 1])
    lattice = np.indices((side,) * 3).reshape(3, -1).T
    cubes = np.flatnonzero((lattice < side - 1).all(axis=1))
    elements = np.zeros((len(cubes), 6, 12))
    for k, axes in enumerate(permutations(range(3))):
        edges = np.eye(3, dtype=i64)[list(axes)].cumsum(axis=0)
        elements.view(u32)[:, k, :4] = cubes[:, None] + np.r_[0, edges @ strides]
        elements[:, k, 2:] = np.r_[np.linalg.inv(edges).ravel(), 1 / 6]
    n = 6 * len(cubes)
    positions = cp.asarray(lattice.ravel(), f64) + floats(lattice.size) / 10
    mesh = [cp.asarray(elements.reshape(n, 12)), Count(n), positions.reshape(-1, 3)]
    parameters = [record(f64([3, 5])), *mesh, output(n, 12, dtype=f64)]
    return Launch(*cover(n, 128), parameters, 1e-10)


def bilateral():
    width, height = 3840, 2160
    n = width * height
    patches = integers(216, n // 32, 4, dtype=u8).repeat(32, 0)
    picture = [patches + integers(40, n, 4, dtype=u8), i32(width), i32(height)]
    smoothing = record(i32(3), f32([0.5 / 2**2, 0.5 / 40**2]))
    return Launch(
        *plane(width, height), [*picture, smoothing, output(n, 4, dtype=u8)], 1e-3
    )


def jpeg():
    side = 8192
    row, column = np.indices((8, 8))
    basis = np.cos((2 * row + 1) * column * np.pi / 16) / np.where(column, 2, 8**0.5)
    diagonal = row + column
    order = np.argsort((8 * diagonal + np.where(diagonal % 2, row, column)).ravel())
    parts = (
        basis.astype(f32),
        (5 + 2 * diagonal).astype(f32),
        order.argsort().astype(u8),
    )
    tables = Ref(cp.asarray(np.concatenate([p.ravel().view(u8) for p in parts])))
    tiles = output(side * side // 64, 64, dtype=np.int16)
    parameters = [integers(256, side * side, dtype=u8), Size(side), tables, tiles]
    # Some coefficients lie halfway between two steps, and rounding tips them.
    return Launch(*plane(side, side), parameters, 2e-2)


def ray_casting():
    side, pixels = 256, 1024
    wave = cp.sin(cp.arange(side, dtype=f32) / 13)
    cloud = 120 + 110 * wave[:, None, None] * wave[:, None] * wave
    voxels = cloud.astype(u8).ravel() + integers(16, side**3, dtype=u8)
    level = np.linspace(0, 1, 256)[:, None]
    palette = np.hstack([level, level**2, 1 - level, level**0]) * level**4 / 8
    eye, right, down = np.array([[-60, 40, -300], [12, 0, -5], [-1, 13, -2.4]])
    right, down = (0.7 * axis / np.linalg.norm(axis) for axis in (right, down))
    ahead = (side / 2 - eye) / np.linalg.norm(side / 2 - eye)
    camera = record(
        f32([eye, ahead - (right + down) / 2, right / pixels, down / pixels])
    )
    scene = [Struct([voxels, Size(side)]), Ref(cp.asarray(palette, f32)), camera]
    image = [Size(pixels), Size(pixels), output(pixels * pixels, 4)]
    return Launch(*plane(pixels, pixels, (16, 8)), [*scene, *image], 2e-3)


def equalizer():
    channels, frames = MILLION // 8, 512
    turn = 2 * np.pi * 400 * 2.0 ** np.arange(6) / 48_000
    gain = 10 ** (np.array([4, -3, 2, -5, 3, -2]) / 40)
    width, middle = np.sin(turn) / 2, -2 * np.cos(turn)
    peaks = [1 + width * gain, middle, 1 - width * gain, middle, 1 - width / gain]
    bands = Ref(cp.asarray((np.array(peaks) / (1 + width / gain)).ravel("F"), f32))
    sound = [
        floats(frames * channels) - f32(0.5),
        Count(frames),
        output(frames * channels),
    ]
    parameters = [bands, output(channels, 12), Count(channels), *sound]
    return Launch(*cover(channels, 128), parameters, 1e-4)


def bond_yields():
    n = 2 * MILLION
    bonds = floats(n, 4).astype(f64) * cp.asarray([0.2, 0.03, 0.95, 0])
    bonds += cp.asarray([0.9, 0.01, 0.05, 0])
    bonds.view(u32)[:, 6] = integers(57, n) + 4
    bonds.view(u32)[:, 7] = integers(5, n) // 4
    return Launch(*cover(n), [bonds, Count(n), output(n, 2, dtype=f64)], 1e-7)


def delta_decode():
    n = 3 * MILLION // 16
    pages, bits = integers(1000, n, 3, dtype=i64), integers(20, n, dtype=i64) + 1
    ends = cp.cumsum(8 * bits)
    pages[:, 0] += (cp.arange(n, dtype=i64) << 28) + (1 << 50)
    pages[:, 2] = (ends - 8 * bits) | bits << 32
    words = integers(1 << 32, int(ends[-1]) + 1)
    return Launch(
        *cover(32 * n), [pages, Count(n), words, output(n, 256, dtype=i64)], 0
    )


def merge():
    def table(rows):
        keys = cp.sort(integers(1 << 28, rows))
        return cp.stack([keys, integers(1 << 32, rows)], 1), Count(rows)

    a, b = 20_000_000, 12_000_003
    parameters = [*table(a), *table(b), output(a + b, 2, dtype=u32)]
    return Launch(*cover(-(-(a + b) // 8)), parameters, 0)


def cases():
    for case in (
        *(adamw, four_bit_matvec, suppression),
        *(maxwell, elasticity),
        *(bilateral, jpeg, ray_casting, equalizer),
        *(bond_yields, delta_decode, merge),
    ):
        yield case.__name__, case()
