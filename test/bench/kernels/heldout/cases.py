"""The inputs of each kernel."""

import struct

import cupy as cp
import numpy as np
from launches import (
    Count,
    Launch,
    Out,
    Ref,
    Size,
    Table,
    cover,
    floats,
    integers,
    output,
    plane,
    record,
)
from numpy import float16 as f16
from numpy import float32 as f32
from numpy import float64 as f64
from numpy import int32 as i32
from numpy import uint8 as u8
from numpy import uint16 as u16
from numpy import uint32 as u32

TWINS_TAKE_LENGTHS = False
MILLION = 1 << 20


def between(n, *ranges):
    low, high = np.array(ranges, f32).T
    return floats(n, len(ranges)) * cp.asarray(high - low) + cp.asarray(low)


def lists(n, shortest, longest):
    """The offsets of lists that lie one after another, and their whole length."""
    offsets = cp.zeros(n + 1, u32)
    offsets[1:] = cp.cumsum(integers(longest - shortest + 1, n) + u32(shortest))
    return offsets, int(offsets[-1])


def upload(data, *shape):
    return cp.asarray(np.frombuffer(data, u8).reshape(*shape, -1))


def rotations(random, count, angle):
    """Each turns by about so much."""
    skew = random.normal(0, angle / 4, (count, 3, 3))
    skew = skew - skew.transpose(0, 2, 1)
    return np.linalg.solve(np.eye(3) - skew, np.eye(3) + skew)


def parcel_ascent():
    n, levels = MILLION // 2, 48
    ground = between(n, (980, 1030), (288, 303), (0.006, 0.011))
    share = np.linspace(1, 0.15, levels)
    profile = np.stack([share, np.maximum(share**0.2, 0.72), share**3], 1)
    air = cp.asarray(profile[:, None, :].astype(f32)) * ground
    air[:, :, 1] += floats(levels, n)
    parameters = [air.reshape(levels * n, 3), Size(levels), f32(500), output(n, 3)]
    return Launch(*cover(n), [*parameters, Count(n)], 1e-3)


def periodogram():
    stars, frequencies = 2048, 512
    offsets, total = lists(stars, 80, 160)
    observations = between(total, (0, 100), (14, 14.5), (0.5, 2))
    observations[:, 1] += cp.sin(observations[:, 0] * f32(7))
    powers = [Table(cp.zeros((stars, frequencies), f32)), Count(frequencies)]
    return Launch((1, stars), (256,), [observations, offsets, f32(0.01), *powers], 1e-3)


def demosaic():
    width, height = 6144, 4096
    patches = integers(3000, height // 8, width // 8, dtype=u16)
    raw = patches.repeat(8, 0).repeat(8, 1).ravel()
    raw += integers(400, width * height, dtype=u16)
    colours = i32([64, 420, -120, -44, -50, 380, -74, 10, -140, 386])
    tones = (255 * np.linspace(0, 1, 4096) ** (1 / 2.2)).astype(u8)
    profile = Ref(upload(colours.tobytes() + tones.tobytes()))
    picture = Table(cp.zeros((height, width), u32))
    parameters = [raw, profile, picture, Count(width), Count(height)]
    return Launch(*plane(width, height), parameters, 0)


def depth_fusion():
    side, count, width, height = 256, 4, 640, 480
    n, random = side**3, np.random.default_rng(1)
    volume = record(f32([-1, -1, -1, 2 / side]), u32(side), f32([0.1, 8]))
    sensor = record(f32([525, 525, 319.5, 239.5]), u32([width, height]))
    # Column after column.
    views = np.zeros((count, 4, 4), f32)
    views[:, :3, :3] = rotations(random, count, 0.3)
    views[:, 3] = [0, 0, 2.5, 1]
    views[:, 3, :3] += random.normal(0, 0.1, (count, 3))
    row, column = np.mgrid[:height, :width]
    wall = 2900 + 400 * np.sin(column / 90) * np.cos(row / 70)
    depths = wall + random.normal(0, 3, (count, height, width))
    depths[random.random(depths.shape) < 0.03] = 0
    frames = [cp.asarray(views), Count(count), cp.asarray(depths.astype(u16).ravel())]
    voxels = Out(between(n, (-1, 1), (0, 2)).astype(f16))
    return Launch(*cover(n), [volume, sensor, *frames, voxels, Count(n)], 2e-3)


def reprojection():
    n, count, random = 2 * MILLION, 512, np.random.default_rng(2)
    focal, k1, k2 = 800, -0.05, 0.01
    turns = rotations(random, count, 0.5).reshape(count, 9)
    shifts = random.normal([0, 0, 8], 0.3, (count, 3))
    lenses = np.tile([focal, k1, k2], (count, 1))
    cameras = cp.asarray(np.hstack([turns, shifts, lenses]).astype(f32))
    landmarks = between(n // 8, *[(-2, 2)] * 3)
    camera, landmark = cp.arange(n) // (n // count), integers(n // 8, n)
    poses = cameras[camera][:, :12].reshape(n, 4, 3)
    points = (poses[:, :3] * landmarks[landmark][:, :, None]).sum(1) + poses[:, 3]
    flat = points[:, :2] / points[:, 2:]
    r2 = (flat * flat).sum(1, keepdims=True)
    pixels = flat * (focal * (1 + r2 * (k1 + k2 * r2))) + between(n, (-3, 3), (-3, 3))
    sightings = cp.zeros((n, 4), u32)
    sightings[:, 0], sightings[:, 1] = camera, landmark
    sightings.view(f32)[:, 2:] = pixels
    parameters = [cameras, landmarks, sightings, f32(2.5), output(n, 20), Count(n)]
    return Launch(*cover(n), parameters, 2e-4)


def power_flow():
    n, count, random = MILLION // 4, 32, np.random.default_rng(3)
    lines = random.uniform(0.003, 0.012, (count, 3)).astype(f32)
    forks = random.random(count) < 0.2
    buses = np.arange(count)
    lines.view(u32)[:, 0] = np.where(forks, random.integers(buses + 1), buses)
    loads = between(count * n, (0, 0.06), (0, 0.03))
    parameters = [Ref(cp.asarray(lines)), loads, f32(1e-5), output(n, 3), Count(n)]
    return Launch(*cover(n), parameters, 1e-4)


def dimuon_spectrum():
    n = 6 * MILLION
    offsets, total = lists(n, 0, 5)
    muons = between(total, (2, 60), (-2.6, 2.6), (-3.14, 3.14), (0, 0))
    charges = integers(2, total) * u32(0xFFFE) + u32(1)
    muons.view(u32)[:, 3] = charges | (integers(20, total) + u32(4)) << u32(16)
    selection = record(f32([5, 2.4]), u32(6), f32([0.5, 50]))
    parameters = [muons, offsets, Count(n), selection, output(512, dtype=u32)]
    return Launch(*cover(n // 8), parameters, 1e-3)


def knapsack():
    lorries = 8192
    offsets, total = lists(lorries, 32, 64)
    freight = integers(100, total, 2) + u32(1)
    capacities = integers(424, lorries) + u32(600)
    values = Table(cp.zeros((lorries, 1), u32))
    return Launch((1, lorries), (256,), [freight, offsets, capacities, values], 0)


def reinsurance():
    n, size, random = MILLION, 100_000, np.random.default_rng(4)
    catalogue = np.zeros((size, 2))
    catalogue[:, 0] = random.lognormal(3, 1, size)
    catalogue.view(u32)[:, 2:] = random.integers([6, 12], size=(size, 2))
    covers = [(1, 5, 10), (1, 15, 30), (2, 20, 4), (0, 0.2, 0)]
    covers += [(1, 25, 100), (2, 8, 1), (1, 4, 3), (0, 0.35, 0)]
    scopes = np.bitwise_or(*random.integers(4096, size=(2, len(covers), 2))).tolist()
    treaties = b"".join(struct.pack("<I4x2d2I", *a, *b) for a, b in zip(covers, scopes))
    offsets, total = lists(n, 4, 20)
    occurrences = floats(total, 2)
    occurrences.view(u32)[:, 0] = integers(size, total)
    terms = [cp.asarray(catalogue), upload(treaties, len(covers)), Count(len(covers))]
    parameters = [*terms, occurrences, offsets, output(n, 3, dtype=f64), Count(n)]
    return Launch(*cover(n), parameters, 1e-12)


def chacha20():
    n = 3 * MILLION // 2
    stream = record(np.random.default_rng(5).integers(1 << 32, size=12).astype(u32))
    parameters = [stream, integers(1 << 32, n, 16), output(n, 16, dtype=u32), Count(n)]
    return Launch(*cover(n), parameters, 0)


def string(random):
    """Each has one script besides ASCII, and a few are cut within a character."""
    scripts = [(0xA0, 0x300), (0x400, 0x200), (0x3000, 0x6000), (0x1F300, 0x400)]
    first, size = scripts[random.integers(4)]
    length = random.integers(8, 40)
    foreign = random.random(length) < random.random()
    codes = np.where(
        foreign,
        first + random.integers(size, size=length),
        random.integers(28, 128, length),
    )
    data = "".join(map(chr, codes.tolist())).encode("utf-16-le")
    return data[:-2] if random.random() < 0.1 else data


def text_width():
    batch, repeats, count, random = 4096, 384, 200, np.random.default_rng(6)
    n = batch * repeats
    edges = np.geomspace(0x300, 0x20000, 2 * count).astype(u32).reshape(count, 2)
    spans = np.column_stack([edges, random.choice([0, 2], count)]).astype(u32)
    strings = [string(random) for _ in range(batch)]
    text = cp.tile(cp.asarray(np.frombuffer(b"".join(strings), u16)), repeats)
    lengths = np.tile([len(data) // 2 for data in strings], repeats)
    offsets = cp.asarray(np.append(0, lengths.cumsum()).astype(u32))
    parameters = [cp.asarray(spans), Count(count), text, offsets, output(n, dtype=i32)]
    return Launch(*cover(n), [*parameters, Count(n)], 0)


def viterbi():
    n, states, alphabet, random = 16384, 32, 64, np.random.default_rng(7)
    moves = random.dirichlet(np.ones(states), 1 + states)
    emissions = random.dirichlet(np.ones(alphabet), states).T
    model = Ref(
        cp.asarray(
            np.log(np.concatenate([moves.ravel(), emissions.ravel()])).astype(f32)
        )
    )
    offsets, total = lists(n, 64, 160)
    symbols = integers(alphabet, total, dtype=u8)
    parameters = [model, symbols, offsets, Table(cp.zeros((n, 1), f32)), Count(n)]
    return Launch(*plane(states, n), parameters)


def cases():
    for case in (
        *(parcel_ascent, periodogram),
        *(demosaic, depth_fusion, reprojection),
        *(power_flow, dimuon_spectrum),
        *(knapsack, reinsurance),
        *(chacha20, text_width, viterbi),
    ):
        yield case.__name__, case()
