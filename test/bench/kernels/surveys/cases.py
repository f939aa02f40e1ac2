"""The inputs of each kernel. Most are made with NumPy, and repeated on the GPU."""

import numpy as np
from launches import (
    Count,
    Launch,
    Ref,
    Size,
    cover,
    device,
    output,
    plane,
    record,
    repeated,
    table,
)
from numpy import float16 as f16
from numpy import float32 as f32
from numpy import float64 as f64
from numpy import int16 as i16
from numpy import int32 as i32
from numpy import int64 as i64
from numpy import uint8 as u8
from numpy import uint32 as u32

TWINS_TAKE_LENGTHS = False
MILLION = 1 << 20


def offsets_of(counts):
    offsets = np.zeros(len(counts) + 1, u32)
    np.cumsum(counts, dtype=u32, out=offsets[1:])
    return offsets


def structs(*fields):
    """A row for each struct, from columns of 32-bit fields."""
    assert all(field.itemsize == 4 for field in fields)
    return np.stack([field.view(u32) for field in fields], 1)


def shortest_paths():
    n, times, random = 2 * MILLION, 8, np.random.default_rng(1)
    degrees = random.integers(2, 19, n // times, u32)
    edges = int(degrees.sum())
    sources = repeated(random.integers(0, n, edges, u32), times)
    costs = repeated(random.integers(1, 1000, edges, u32), times)
    distances = random.integers(0, 20000, n, u32)
    distances[distances >= 15000] = 0xFFFFFFFF
    graph = [device(offsets_of(np.tile(degrees, times))), sources, costs]
    parameters = [*graph, device(distances), output(n, 2, dtype=u32), Count(n)]
    return Launch(*cover(n // 2), parameters, 0)


def rating_errors():
    n, rank, random = 3 * MILLION // 2, 128, np.random.default_rng(2)
    users, items = MILLION // 16, MILLION // 64
    ratings = structs(
        random.integers(0, users, n, u32),
        random.integers(0, items, n, u32),
        random.integers(1, 6, n).astype(f32),
    )
    matrices = [
        repeated(random.random(items * rank, f32) - 0.5, rows // items, f16)
        for rows in (users, items)
    ]
    parameters = [device(ratings), *matrices, Size(rank), f32(3.2), output(n), Count(n)]
    return Launch(*cover(n), parameters)


def mesh_smoothing():
    side, random = 128, np.random.default_rng(3)
    n, each = 6 * MILLION, side * side
    # Many rough tori.
    row, column = np.divmod(np.arange(each), side)
    jitter = random.uniform(-0.2, 0.2, (3, each))
    u, v = (np.stack([row, column]) + jitter[:2]) * (2 * np.pi / side)
    tube = 1 + 0.02 * jitter[2]
    radius = 2 + tube * np.cos(v)
    torus = np.stack([radius * np.cos(u), radius * np.sin(u), tube * np.sin(v)], 1)
    steps = (0, 1), (1, 1), (1, 0), (0, -1), (-1, -1), (-1, 0)
    ring = np.stack(
        [(row + a) % side * side + (column + b) % side for a, b in steps], 1
    )
    firsts = np.arange(0, n, each)
    rings = (device(firsts[:, None], u32) + device(ring.reshape(1, -1), u32)).ravel()
    offsets = device(np.arange(0, 6 * n + 1, 6, dtype=u32))
    positions = repeated(np.tile(torus, (6, 1)), n // each // 6, f32)
    return Launch(
        *cover(n), [positions, offsets, rings, f32(0.5), output(n, 3), Count(n)]
    )


def power_flow():
    n, scenarios, random = MILLION // 128, 2048, np.random.default_rng(4)
    counts = random.integers(2, 8, n, u32)
    lines = int(counts.sum())
    buses = structs(
        random.choice(3, n, p=[0.75, 0.23, 0.02]).astype(u32),
        offsets_of(counts)[:-1],
        counts,
        random.uniform(0.98, 1.04, n).astype(f32),
        *random.uniform(-1, 1, (2, n)).astype(f32),
    )
    near = np.repeat(np.arange(n), counts.astype(int)) + random.integers(-60, 61, lines)
    branches = structs(
        (near % n).astype(u32),
        random.uniform(1, 5, lines).astype(f32),
        random.uniform(-20, -5, lines).astype(f32),
    )
    voltages = random.uniform([0.95, -0.1], [1.05, 0.1], (n * scenarios // 16, 2))
    loading = device(random.uniform(0.6, 1.3, scenarios), f32)
    network = [device(buses), device(branches), repeated(voltages, 16, f32), loading]
    cells = n * scenarios
    parameters = [*network, output(cells, 2), Count(scenarios), Count(cells)]
    return Launch(*cover(cells), parameters)


def utf8_census():
    n, batch, random = MILLION, 4096, np.random.default_rng(5)
    latin = "etaoinshrdlucmfwyp    "
    alphabets = [latin] * 5 + [
        latin + "éüñ\xa0",
        "оеаинтсрвл  ",
        "日本語文字列\u3000",
        latin + "😀",
    ]
    strings = []
    for _ in range(batch):
        alphabet = alphabets[random.integers(len(alphabets))]
        letters = random.integers(len(alphabet), size=random.integers(8, 64))
        string = bytearray("".join(alphabet[k] for k in letters.tolist()).encode())
        if random.random() < 0.03:
            string[random.integers(len(string))] = int(random.integers(128, 256))
        strings.append(string)
    text = repeated(np.tile(np.frombuffer(b"".join(strings), u8), 4), n // batch // 4)
    offsets = device(offsets_of(np.tile(u32([len(s) for s in strings]), n // batch)))
    return Launch(*cover(n), [text, offsets, output(n, 4, dtype=u32), Count(n)], 0)


def local_calendar():
    n, count, random = 16 * MILLION, 140, np.random.default_rng(6)
    times = repeated(random.integers(-(10**8), 22 * 10**8, n // 16, i64), 16)
    summer = np.arange(1, count + 1) % 2
    at = np.arange(count) * 15778800 + 7000000
    zone = np.stack([at, 3600 * (1 + summer) | summer << 32], 1)
    parameters = [
        times,
        device(zone, i64),
        Count(count),
        output(n, 8, dtype=u8),
        Count(n),
    ]
    return Launch(*cover(n // 4), parameters, 0)


def backtest():
    assets, count, days, random = MILLION // 4096, 512, 800, np.random.default_rng(7)
    prices = 20000 + random.integers(-60, 61, (assets, days)).cumsum(1)
    slow, fast, stop = np.meshgrid(
        np.arange(30, 110, 10),
        np.arange(3, 27, 3),
        np.arange(50, 450, 50),
        indexing="ij",
    )
    strategies = np.stack(
        [fast.ravel(), slow.ravel(), stop.ravel(), np.full(count, 3)], 1
    )
    inputs = [device(prices.ravel(), i32), Size(days), device(strategies, i32)]
    parameters = [*inputs, table(assets, count, i64), Count(count), Count(assets)]
    return Launch(*plane(count, assets, (128, 1)), parameters, 0)


def sudoku_singles():
    n, random = MILLION // 4, np.random.default_rng(8)
    batch = n // 16
    row, column = np.divmod(np.arange(81), 9)
    pattern = (3 * (row % 3) + row // 3 + column) % 9
    digits = random.random((batch, 9)).argsort(1) + 1
    boards = digits[:, pattern] * (random.random((batch, 81)) < 0.48)
    parameters = [repeated(boards, 16, u8), output(n, 81, dtype=u8), Count(n)]
    return Launch(*cover(n, 128), parameters, 0)


def cross_sections():
    n, nuclides, points, random = MILLION // 4, 64, 4096, np.random.default_rng(9)
    grids = random.uniform(0.1, 20, (nuclides, points, 4))
    energies = random.uniform(0.1, 1, (nuclides, points)).cumsum(1)
    grids[:, :, 0] = energies / energies[:, -1:]
    counts = u32([24, 5, 4, 4, 18, 16, 16, 14, 14, 12, 9, 9])
    used = np.concatenate([random.permutation(nuclides)[:c] for c in counts.tolist()])
    ingredients = structs(used.astype(u32), random.random(len(used), f32))
    neutrons = structs(
        random.uniform(0.001, 0.999, n).astype(f32),
        random.integers(0, len(counts), n, u32),
    )
    library = [device(grids.reshape(-1, 4), f32), Size(points)]
    materials = [device(offsets_of(counts)), device(ingredients)]
    return Launch(
        *cover(n), [*library, *materials, device(neutrons), output(n, 3), Count(n)]
    )


def dimuon_mass():
    n, times, random = 4 * MILLION, 16, np.random.default_rng(10)
    counts = np.minimum(random.poisson(2.5, n // times), 8).astype(u32)
    total = int(counts.sum())
    muons = structs(
        (3 + random.exponential(25, total)).astype(f32),
        random.uniform(-2.7, 2.7, total).astype(f32),
        random.uniform(-np.pi, np.pi, total).astype(f32),
        random.choice(i32([-1, 1]), total),
    )
    events = [repeated(muons, times), device(offsets_of(np.tile(counts, times)))]
    return Launch(*cover(n // 4), [*events, f32(5), output(n), Count(n)], 1e-4)


def flash_drum():
    n, times, random = 2 * MILLION, 16, np.random.default_rng(11)
    # From methane to octane, in kelvins and bars.
    temperatures = [190.6, 305.3, 369.8, 425.1, 469.7, 507.6, 540.2, 568.7]
    pressures = [45.99, 48.72, 42.48, 37.96, 33.70, 30.25, 27.40, 24.90]
    acentric = [0.012, 0.100, 0.152, 0.200, 0.252, 0.301, 0.350, 0.400]
    species = Ref(device(np.stack([temperatures, pressures, acentric], 1), f64))
    conditions = random.uniform([280, 2], [420, 50], (n // times, 2))
    feeds = np.hstack([conditions, random.dirichlet(np.full(8, 2.0), n // times)])
    parameters = [species, repeated(feeds, times, f64), output(n, dtype=f64), Count(n)]
    return Launch(*cover(n), parameters, 1e-8)


def terrain_noise():
    width, height = 4096, MILLION // 512
    permutation = Ref(device(np.random.default_rng(12).permutation(256), u8))
    fractal = record(f32([1 / 256, 2, 0.5]), u32([6]))
    parameters = [
        permutation,
        fractal,
        table(height, width),
        Count(width),
        Count(height),
    ]
    return Launch(*plane(width, height), parameters)


def radar_cfar():
    ranges, dopplers, random = 4096, MILLION // 256, np.random.default_rng(13)
    # Whole numbers, so that no sum is rounded.
    noise = np.floor(random.exponential(500, ranges * dopplers // 16))
    detections = table(dopplers, ranges, u8)
    parameters = [
        repeated(noise, 16, f32),
        f32(5),
        detections,
        Count(ranges),
        Count(dopplers),
    ]
    return Launch(*plane(ranges, dopplers, (32, 8)), parameters, 0)


def viterbi():
    n, random = MILLION // 128, np.random.default_rng(14)
    model = Ref(device(random.integers(-900, 0, (1 + 32 + 20, 32)), i32))
    offsets = offsets_of(random.integers(96, 192, n, u32))
    residues = device(random.integers(0, 20, int(offsets[-1]), u8))
    parameters = [model, residues, device(offsets), table(n, 32, i32), Count(n)]
    return Launch(*plane(32, n, (32, 4)), parameters, 0)


def adpcm_decode():
    n, size, random = MILLION // 4, 36, np.random.default_rng(15)
    odds = np.tile([0.24, 0.22, 0.18, 0.14, 0.1, 0.06, 0.04, 0.02], 2) / 2
    nibbles = random.choice(16, (2, n // 16, size), p=odds)
    packets = nibbles[0] | nibbles[1] << 4
    packets[:, 2], packets[:, 3] = random.integers(10, 60, n // 16), 0
    stream = repeated(packets.ravel(), 16, u8)
    parameters = [stream, Size(size), table(n, 2 * (size - 4), i16), Count(n)]
    return Launch(*cover(n), parameters, 0)


def hough_lines():
    n, angles, random = MILLION // 5, 720, np.random.default_rng(16)
    # In the order of the rows of a picture of 1024 by 1024.
    y, x = np.divmod(np.sort(random.permutation(1 << 20)[:n]), 1024)
    edges = device(np.stack([x - 512, y - 512], 1), i16)
    theta = np.arange(angles) * np.pi / angles
    normals = device(np.rint(np.stack([np.cos(theta), np.sin(theta)], 1) * 16384), i32)
    return Launch(
        (1, angles), (256,), [edges, Count(n), normals, table(angles, 1536, u32)], 0
    )


def cases():
    for case in (
        *(shortest_paths, rating_errors, mesh_smoothing, power_flow),
        *(utf8_census, local_calendar, backtest, sudoku_singles),
        *(cross_sections, dimuon_mass, flash_drum, terrain_noise),
        *(radar_cfar, viterbi, adpcm_decode, hough_lines),
    ):
        yield case.__name__, case()
