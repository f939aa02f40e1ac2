"""The inputs of each kernel."""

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
from numpy import int8 as i8
from numpy import int16 as i16
from numpy import int32 as i32
from numpy import int64 as i64
from numpy import uint8 as u8
from numpy import uint16 as u16
from numpy import uint32 as u32
from numpy import uint64 as u64

TWINS_TAKE_LENGTHS = False
MILLION = 1 << 20


def between(n, *ranges):
    low, high = np.array(ranges, f32).T
    return floats(n, len(ranges)) * cp.asarray(high - low) + cp.asarray(low)


def signed(*shape):
    return floats(*shape) * f32(2) - f32(1)


def noise(size):
    """At least so many random bytes, in whole words."""
    return integers(1 << 32, -(-size // 4)).view(u8)


def upload(array, dtype):
    return cp.asarray(np.ascontiguousarray(array, dtype))


def starts(lengths):
    return upload(np.append(0, np.cumsum(lengths)), u32)


def lists(n, shortest, longest):
    """The offsets of lists that lie one after another, and their whole length."""
    offsets = cp.zeros(n + 1, u32)
    offsets[1:] = cp.cumsum(integers(longest - shortest + 1, n) + u32(shortest))
    return offsets, int(offsets[-1])


def splatting():
    width, height, random = 1920, 1088, np.random.default_rng(1)
    across, down = width // 16, height // 16
    lengths = random.integers(10, 300, across * down)
    tile = np.repeat(np.arange(across * down), lengths)
    n = len(tile)
    corners = 16 * np.column_stack([tile % across, tile // across])
    a, b = 1 / random.uniform(1.5, 8, (2, n))
    conics = [a * a, a * b * random.uniform(-0.7, 0.7, n), b * b]
    order, splats = random.permutation(n), np.zeros((n, 9), f32)
    splats[order] = np.column_stack(
        [corners + random.uniform(-6, 22, (n, 2)), *conics, random.random((n, 4))]
    )
    scene = [cp.asarray(splats), upload(order, u32), starts(lengths)]
    parameters = [*scene, Size(width), Size(height), output(width * height, 4)]
    return Launch(*plane(width, height, (16, 16)), parameters, 1e-3)


def terrain():
    width, height, random = 4096, 2048, np.random.default_rng(2)
    angles = random.uniform(0, 2 * np.pi, 256)
    gradients = np.column_stack([np.cos(angles), np.sin(angles)]).astype(f32)
    lattice = np.append(gradients.view(u8), random.permutation(256).astype(u8))
    reliefs = [0, 3, 0, 1, 1, 1, 0, 2, 2, 0]
    octaves = np.arange(len(reliefs))
    recipe = np.column_stack([octaves, 1.9**octaves, 0.5**octaves]).astype(f32)
    recipe.view(u32)[:, 0] = reliefs
    heights = [Table(cp.zeros((height, width), f32)), Count(width), Count(height)]
    parameters = [Ref(cp.asarray(lattice)), cp.asarray(recipe), Count(len(recipe))]
    return Launch(*plane(width, height), [*parameters, f32(0.001), *heights], 1e-4)


def jump_flood():
    width, height, cell, random = 6144, 4096, 32, np.random.default_rng(3)
    row, column = np.mgrid[:height:cell, :width:cell]
    sites = np.stack([column, row], 2) + random.integers(cell, size=(*row.shape, 2))
    seeds = upload(sites, i16).repeat(cell, 0).repeat(cell, 1).reshape(-1, 2)
    known = (floats(width * height, 1) < 0.4).astype(i16)
    seeds = (seeds + i16(1)) * known - i16(1)
    nearest = [Table(cp.zeros((height, width), u32)), Count(width), Count(height)]
    return Launch(*plane(width, height), [seeds, i32(16), *nearest], 0)


def video_colours():
    # Six frames of 3840 by 2160, one below another.
    width, height = 1920, 6 * 1080
    n = width * height
    factors = np.array([1.164, 0, -0.213, 2.112, 1.793, -0.533, 0])
    standard = record(i32(16), np.round(65536 * factors).astype(i32))
    planes = [noise(4 * n).reshape(2 * n, 2), noise(2 * n).reshape(n, 2)]
    picture = [Size(width), Size(height), output(2 * n, 2, dtype=u32)]
    return Launch(*plane(width, height), [standard, *planes, *picture], 0)


def rotary():
    n, query_heads, key_heads, random = 11776, 32, 8, np.random.default_rng(4)
    projected = signed(n * (query_heads + 2 * key_heads), 128).astype(f16)
    slots = 16 * random.permutation(n // 16)[:, None] + np.arange(16)
    tokens = upload(np.column_stack([np.arange(n) % 2944, slots.ravel()]), u32)
    frequencies = upload(10000 ** (-np.arange(64) / 64), f32)
    parameters = [projected, tokens, frequencies, Size(query_heads), Size(key_heads)]
    queries = output(n * query_heads, 128, dtype=f16)
    cache = output(n * 2 * key_heads, 128, dtype=f16)
    return Launch((n,), (64, 4), [*parameters, queries, cache], 1e-3)


def selective_scan():
    sequences, length, width = 32, 256, 2048
    n = sequences * length * width
    channels = between(width, *[(-16, -0.5)] * 16, (-5, -2), (0.5, 1.5))
    model = [channels, Count(width), signed(sequences * length, 32)]
    parameters = [*model, signed(n), signed(n), Size(length), output(n)]
    return Launch((width // 128, sequences), (128,), parameters, 1e-4)


def depthwise():
    images, side, quads, random = 96, 56, 36, np.random.default_rng(5)
    n, zero = images * side * side * quads, -100
    layer = record(u32([side, side, quads]), i32([-3, zero]))
    least, most = [-4000, 1 << 30, 38, 100], [4000, 1 << 31, 41, 128]
    scales = upload(random.integers(least, most, (quads, 4, 4)), i32)
    pictures = noise(4 * n).view(i8).reshape(n, 4)
    weights = upload(random.integers(-127, 128, (9 * quads, 4)), i8)
    parameters = [layer, pictures, weights, scales, output(n, 4, dtype=i8), Count(n)]
    return Launch(*cover(n), parameters, 0)


def user_factors():
    n, items = MILLION // 2, 50_000
    offsets, total = lists(n, 8, 40)
    ratings = between(total, (0, 0), (1, 5))
    ratings.view(u32)[:, 0] = integers(items, total)
    parameters = [signed(items, 8), ratings, offsets, f32(0.05), output(n, 8)]
    return Launch(*cover(n), [*parameters, Count(n)], 1e-4)


def dirac():
    sides = u32([24, 24, 24, 62])
    n = int(sides.prod())
    fields = [signed(36 * n, 2), signed(3 * n, 2)]
    return Launch(*cover(n), [record(sides), *fields, f32(0.05), output(3 * n, 2)])


def charge_spreading():
    n, points, spacing = 3 * MILLION // 8, [160, 160, 144], 0.1
    mesh = record(*(record(u32(k), f32(1 / (k * spacing))) for k in points))
    atoms = between(n, *[(-0.5, k * spacing + 0.5) for k in points], (-0.8, 0.8))
    charges = output(int(np.prod(points)))
    return Launch(*cover(n), [mesh, atoms, Count(n), charges], 2e-4)


def cross_sections():
    n, nuclides, materials, random = MILLION // 4, 64, 12, np.random.default_rng(6)
    lengths = random.integers(3000, 9000, nuclides)
    firsts = np.cumsum(lengths) - lengths
    tables = random.random((lengths.sum(), 6))
    # Each table's energies rise unevenly from about 0 to about 1.
    steps = np.arange(len(tables)) - firsts.repeat(lengths)
    tables[:, 0] = ((steps + 0.9 * tables[:, 0]) / lengths.repeat(lengths)) ** 1.5
    counts = random.integers(4, 24, materials)
    chosen = random.integers(nuclides, size=counts.sum())
    ingredients = random.random((len(chosen), 2))
    ingredients.view(u32)[:, 2:] = np.column_stack([firsts, lengths])[chosen]
    neutrons = random.random((n, 2))
    neutrons.view(u32)[:, 2] = np.sort(random.integers(materials, size=n))
    neutrons.view(f32)[:, 3] = random.uniform(0.25, 1, n)
    reactor = [cp.asarray(tables), cp.asarray(ingredients), starts(counts)]
    parameters = [*reactor, cp.asarray(neutrons), output(n, 5, dtype=f64), Count(n)]
    return Launch(*cover(n), parameters, 1e-12)


def fluid_forces():
    n, side, reach, random = MILLION // 2, 44, 0.04, np.random.default_rng(7)
    cells = np.sort(random.integers(side**3, size=n))
    corners = np.column_stack([cells % side, cells // side % side, cells // side**2])
    drops = between(n, *[(0, 0)] * 3, (950, 1050), *[(-1, 1)] * 3, (0, 3000))
    drops[:, :3] = upload((corners + random.uniform(0.001, 0.999, (n, 3))) * reach, f32)
    fluid = record(i32([side] * 3), f32([reach, 3.5e7, 3.5, 0, 0, -9.81]))
    offsets = starts(np.bincount(cells, minlength=side**3))
    return Launch(*cover(n), [fluid, drops, offsets, output(n, 3), Count(n)], 1e-4)


def tridiagonal():
    systems, size = 40960, 256
    n = systems * size
    lower, upper = floats(n) * f32(-4), floats(n) * f32(-4)
    lower[::size] = 0
    upper[size - 1 :: size] = 0
    parameters = [lower, 1 - lower - upper, upper, floats(n), output(n)]
    return Launch(*cover(n, size), parameters)


def product_codes():
    # Whole numbers make the distances exact.
    n, count = 8192, 2048
    offsets, total = lists(count, 1000, 3000)
    codebooks = Ref(integers(128, 16, 256, 4, dtype=f32))
    index = [codebooks, noise(16 * total).reshape(total, 16), offsets]
    probes = [integers(128, n, 64, dtype=f32), integers(count, n)]
    return Launch((1, n), (256,), [*index, *probes, Table(cp.zeros((n, 1), u64))], 0)


def two_opt():
    # Whole numbers make the squares exact.
    n, stops, random = 4096, 200, np.random.default_rng(8)
    towns = integers(700, stops, 2, dtype=f32)
    tours = upload(random.random((n, stops)).argsort(1).ravel(), u16)
    parameters = [towns, tours, Size(stops), Table(cp.zeros((n, 1), u64))]
    return Launch((1, n), (256,), parameters, 0)


def shortest_paths():
    vertices, random = 2 * MILLION, np.random.default_rng(9)
    offsets, total = lists(vertices, 2, 22)
    edges = integers(400, total, 2) + u32(1)
    edges[:, 0] = integers(vertices, total)
    frontier = upload(np.flatnonzero(random.random(vertices) < 0.5), u32)
    n, distances = len(frontier), integers(1000, vertices)
    results = [Out(distances.copy()), output(vertices // 32, dtype=u32)]
    parameters = [edges, offsets, frontier, Count(n), distances, *results]
    return Launch(*cover(n), parameters, 0)


def distinct_count():
    n = 8 * MILLION
    offsets, total = lists(n, 6, 34)
    text = (noise(total) & u8(63)) + u8(48)
    parameters = [text, offsets, Count(n), output(4096, dtype=u32)]
    return Launch(*cover(n // 32), parameters, 0)


def add_interval():
    n, year, random = 16 * MILLION, 31_556_952_000_000, np.random.default_rng(10)
    timestamps = upload(random.integers(-40 * year, 70 * year, n), i64)
    validity = cp.asarray(np.packbits(random.random(n) < 0.95).view(u32))
    interval = record(i32([18, 3]), i64(5_400_000_000))
    parameters = [timestamps, validity, interval, output(n, dtype=i64), Count(n)]
    return Launch(*cover(n // 4), parameters, 0)


def huffman():
    # The code is complete, so that any bits are a message.
    n, groups, random = MILLION, 8, np.random.default_rng(11)
    lengths = np.repeat([3, 4, 5, 6, 7, 8, 11, 12], [2, 4, 6, 8, 12, 10, 10, 204])
    entries = np.column_stack([random.permutation(256), lengths])
    table = upload(entries.repeat(4096 >> lengths, 0), u8)
    offsets, total = lists(n, 20, 23)
    streams = [integers(1 << 32, total), offsets, Count(n)]
    parameters = [table, *streams, Size(groups), output(n * groups, 16, dtype=u8)]
    return Launch(*cover(n), parameters, 0)


def radix_scatter():
    n, tile, shift, random = 8 * MILLION, 2048, 8, np.random.default_rng(12)
    keys, tiles = random.integers(1 << 32, size=n), n // tile
    bins = (keys >> shift) % 256 * tiles + np.arange(n) // tile
    counts = np.bincount(bins, minlength=256 * tiles)
    places = upload((np.cumsum(counts) - counts).reshape(256, tiles).T, u32)
    parameters = [upload(keys, u32), cp.arange(n, dtype=u32), places, u32(shift)]
    results = [output(n, dtype=u32), output(n, dtype=u32)]
    return Launch((tiles,), (256,), [*parameters, *results], 0)


def cases():
    for case in (
        *(splatting, terrain, jump_flood, video_colours),
        *(rotary, selective_scan, depthwise, user_factors),
        *(dirac, charge_spreading, cross_sections, fluid_forces, tridiagonal),
        *(product_codes, two_opt, shortest_paths),
        *(distinct_count, add_interval, huffman, radix_scatter),
    ):
        yield case.__name__, case()
