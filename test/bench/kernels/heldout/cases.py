"""The inputs of each kernel. Most are made with NumPy, and repeated on the GPU."""

import math
import string

import numpy as np
from launches import (
    Count,
    Launch,
    Out,
    Size,
    Table,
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
from numpy import int32 as i32
from numpy import int64 as i64
from numpy import uint8 as u8
from numpy import uint16 as u16
from numpy import uint32 as u32
from numpy import uint64 as u64

TWINS_TAKE_LENGTHS = False
MILLION = 1 << 20


def offsets_of(counts, times=1):
    """Where each list starts, in so many copies of the lists."""
    offsets = np.zeros(len(counts) * times + 1, u32)
    np.cumsum(np.tile(counts.astype(u32), times), dtype=u32, out=offsets[1:])
    return device(offsets)


def structs(*fields):
    """A row of 32-bit words for each struct, from a column for each field."""
    return np.hstack(
        [np.ascontiguousarray(f).view(u32).reshape(len(f), -1) for f in fields]
    )


def graph(random, degrees, times):
    edges = random.integers(0, len(degrees) * times, int(degrees.sum()), u32)
    return [offsets_of(degrees, times), repeated(edges, times)]


def rotations(random, n):
    quaternions = random.normal(size=(n, 4))
    return quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)


def texture(width, height, shift=0.0):
    """Waves between 0 and 1."""
    x, y = np.arange(width) + shift, np.arange(height)[:, None] - shift / 2
    return 0.5 + 0.25 * np.sin(x / 5) * np.cos(y / 7) + 0.2 * np.sin(x / 23 + y / 11)


def state_space_step(random):
    channels, sequences = 4096, 3 * MILLION // 4096
    n = channels * sequences
    rates = device(-random.uniform(0.1, 8, (channels, 16)), f32)
    skips = device(random.random(channels, f32))
    selections = device(random.normal(size=(sequences, 32)), f32)
    inputs = repeated(random.normal(size=(n // 12, 3)), 12, f32)
    states = Out(repeated(random.normal(size=(n // 96, 16)), 96, f32))
    parameters = [rates, skips, selections, inputs, states, output(n)]
    return Launch(*cover(n), [*parameters, Count(channels), Count(n)])


def lstm_cell(random):
    units, samples = 1024, 32 * MILLION // 1024
    gates = repeated(random.uniform(-3, 3, 4 * units * samples // 128), 128, f16)
    biases = device(random.normal(size=4 * units), f32)
    cells = Table(repeated(random.uniform(-1, 1, (samples // 64, units)), 64, f32))
    outputs = [cells, table(samples, units, f16), Count(units), Count(samples)]
    return Launch(*plane(units, samples, (256, 1)), [gates, biases, *outputs], 1e-4)


def quantized_distances(random):
    vectors, queries, subspaces = MILLION // 4, 48, 16
    codes = device(random.integers(0, 256, vectors * subspaces, u8))
    tables = device(random.random(queries * subspaces * 256, f32))
    outputs = [table(queries, vectors), Count(vectors), Count(queries)]
    return Launch(
        *plane(vectors, queries, (256, 1)), [codes, tables, u32(subspaces), *outputs]
    )


def graph_attention(random):
    nodes, width = 3 * MILLION // 8, 32
    edges = graph(random, random.integers(2, 21, nodes // 4), 4)
    logits = device(random.normal(size=(nodes, 2)), f32)
    features = repeated(random.random(nodes * width // 8, f32), 8)
    outputs = [table(nodes, width), Count(width), Count(nodes)]
    return Launch(*plane(width, nodes), [*edges, logits, features, f32(0.2), *outputs])


def matrix_exponential(random):
    n, times = MILLION, 32
    # The generators of Markov chains.
    rates = random.random((n // times, 4, 4)) * random.uniform(
        0.1, 3, (n // times, 1, 1)
    )
    rates -= np.eye(4) * rates.sum(2, keepdims=True)
    parameters = [repeated(rates, times), u32(12), output(n, 16, dtype=f64), Count(n)]
    return Launch(*cover(n, 128), parameters, 1e-12)


def khatri_rao(random):
    rows, rank, side, times = MILLION // 4, 16, 32768, 16
    counts = random.integers(8, 57, rows // times)
    total = int(counts.sum())
    nonzeros = structs(
        random.integers(0, side, (total, 2), u32), random.random(total, f32)
    )
    tensor = [offsets_of(counts, times), repeated(nonzeros, times)]
    factors = [device(random.random(side * rank, f32)) for _ in range(2)]
    outputs = [table(rows, rank), Count(rank), Count(rows)]
    return Launch(*plane(rank, rows, (16, 16)), [*tensor, *factors, *outputs])


def beam_power(random):
    antennas, beams, times = 48, 128, MILLION // 16
    weights = device(random.normal(size=(beams * antennas, 2)), f32)
    samples = repeated(random.normal(size=(antennas * times // 8, 2)), 8, f32)
    outputs = [table(beams, times), Count(times), Count(beams)]
    return Launch(*plane(times, beams), [weights, samples, Size(antennas), *outputs])


def nonlocal_means(random):
    width, height = 2048, MILLION // 1024
    noisy = texture(width, height // 4) + random.normal(0, 0.05, (height // 4, width))
    outputs = [table(height, width), Count(width), Count(height)]
    return Launch(
        *plane(width, height),
        [repeated(noisy.ravel(), 4, f32), i32(3), f32(12), *outputs],
    )


def optical_flow(random):
    width, height = 4096, MILLION // 512
    rows = height // 16
    frames = [
        250 * texture(width, rows, shift) + random.integers(0, 6, (rows, width))
        for shift in (0, 0.6)
    ]
    frames = [repeated(frame.ravel(), 16, u8) for frame in frames]
    outputs = [table(height, width, u64), Count(width), Count(height)]
    return Launch(*plane(width, height), [*frames, *outputs], 0)


def flatten_layers(random):
    width, height, count = 4096, MILLION // 512, 10
    sizes = (random.uniform(0.5, 0.95, (count, 2)) * [width, height]).astype(i64)
    corners = random.integers(0, [width, height] - sizes)
    areas = sizes.prod(1)
    opacities, blends = random.integers(96, 256, count), np.arange(count) % 5
    layers = np.column_stack(
        [corners, sizes, areas.cumsum() - areas, opacities, blends]
    )
    atlas = repeated(random.integers(0, 1 << 32, areas.sum() // 32 + 1, u32), 32)
    outputs = [table(height, width, u32), Count(width), Count(height)]
    return Launch(
        *plane(width, height), [device(layers, u32), Count(count), atlas, *outputs], 0
    )


def tone_curves(random):
    width, height = MILLION // 64, 12288
    tiles = width * height // 64**2
    strip = 180 * texture(width, 96) + random.integers(0, 40, (96, width))
    image = repeated(strip.ravel(), height // 96, u8)
    return Launch(
        (1, tiles), (256,), [image, Size(width), u32(40), table(tiles, 256, u8)], 0
    )


def gas_dynamics(random):
    width, height = 4096, 3 * MILLION // 2048
    n = width * height
    density, pressure = random.uniform(0.8, 1.2, (2, n // 16))
    # Some of the flow is supersonic.
    u, v = (4 * texture(width, height // 16, shift).ravel() - 2 for shift in (0, 40))
    energy = pressure / 0.4 + density * (u * u + v * v) / 2
    gas = repeated(np.stack([density, density * u, density * v, energy], 1), 16)
    parameters = [gas, Size(width), Size(height), f64(0.1), output(n, 4, dtype=f64)]
    return Launch(*cover(n), parameters, 1e-12)


def deposit_charge(random):
    n, side = 3 * MILLION, 128
    particles = random.random((n // 3, 4), f32) * f32([side, side, side, 1])
    parameters = [repeated(particles, 3), u32(side), output(side**3), Count(n)]
    return Launch(*cover(n), parameters)


def tumbling_cubes(random):
    n, times = 2 * MILLION, 32
    batch = n // times
    half, mass = random.uniform([0.2, 1], [0.5, 4], (batch, 2)).T
    positions = random.uniform(-2, 2, (batch, 3))
    positions[:, 1] = half * random.uniform(1.1, 2, batch)
    motion = random.normal(size=(batch, 6))
    cubes = np.column_stack(
        [
            rotations(random, batch),
            positions,
            motion,
            half,
            1 / mass,
            1.5 / (mass * half**2),
        ]
    )
    inputs = [
        repeated(cubes, times, f32),
        record(f32([800, 0.2, 0.5])),
        f32(0.002),
        u32(4),
    ]
    return Launch(*cover(n, 128), [*inputs, output(n, 16), Count(n)])


def project_splats(random):
    n, times = 3 * MILLION, 48
    batch = n // times
    # Centres and camera have few bits, so that no rounding decides what is in view.
    centres = random.integers(-512, 512, (batch, 3)) / 64
    scales, colours = random.uniform(0.005, 0.05, (batch, 3)), random.random((batch, 3))
    sheens = random.normal(0, 0.2, (batch, 3))
    gaussians = np.hstack([rotations(random, batch), centres, scales, colours, sheens])
    rotation = f32([[246, 0, -71], [0, 256, 0], [71, 0, 246]]) / 256
    camera = record(rotation, f32([3, 0.5, -10]), f32([600, 0.25, 0.75]))
    return Launch(
        *cover(n), [repeated(gaussians, times, f32), camera, output(n, 10), Count(n)]
    )


def rasterize(random):
    width, height, each = 4096, MILLION // 512, 3
    across, down = width // 16, height // 16
    n = across * down * each
    # In sixteenths of a pixel. A triangle reaches no farther than the next bin.
    row, column = np.divmod(np.arange(n) // each, across)
    corners = random.integers(-256, 512, (n, 3, 2))
    (ux, uy), (vx, vy) = ((corners[:, k] - corners[:, 0]).T for k in (1, 2))
    clockwise = ux * vy < uy * vx
    corners[clockwise] = corners[clockwise, ::-1]
    corners += 256 * np.stack([column, row], 1)[:, None]
    last = [across - 1, down - 1]
    low, high = (np.clip(f(corners, 1) // 256, 0, last) for f in (np.min, np.max))
    places = low[:, None] + np.stack(np.divmod(np.arange(9), 3), 1)
    ids, steps = np.nonzero((places <= high[:, None]).all(2))
    bins = places[ids, steps] @ [1, across]
    planes = random.integers([1 << 18, -99, -99], [1 << 20, 100, 100], (n, 3))
    triangles = device(np.hstack([corners.reshape(n, 6), planes]), i32)
    offsets = offsets_of(np.bincount(bins, minlength=across * down))
    binned = device(ids[bins.argsort(kind="stable")], u32)
    outputs = [table(height, width, u32), Count(width), Count(height)]
    return Launch(
        *plane(width, height, (16, 16)), [triangles, offsets, binned, *outputs], 0
    )


def page_rank(random):
    n, times = 2 * MILLION, 16
    links = graph(random, random.geometric(0.1, n // times), times)
    pages = structs(random.random(n, f32) * f32(2 / n), random.integers(1, 20, n, u32))
    parameters = [*links, device(pages), f32(0.85), output(n), output(1), Count(n)]
    return Launch(*cover(n // 2), parameters, 1e-4)


def colour_graph(random):
    n, times = 6 * MILLION, 32
    edges = graph(random, random.integers(3, 18, n // times), times)
    colours = random.integers(0, 8, n // 4, u8)
    colours[random.random(n // 4) < 0.4] = 255
    parameters = [
        *edges,
        repeated(colours, 4),
        u32(2718),
        output(n, dtype=u8),
        Count(n),
    ]
    return Launch(*cover(n), parameters, 0)


def as_of_join(random):
    n, sensors, day = 4 * MILLION, 512, 86400 * 10**6
    counts = random.integers(500, 4000, sensors)
    readings = np.concatenate([np.sort(random.integers(0, day, c)) for c in counts])
    events = [
        device(random.integers(0, sensors, n, u16)),
        device(np.arange(n, dtype=i64) * (day // n)),
    ]
    inputs = [offsets_of(counts), device(readings, i64), *events, i64(60 * 10**6)]
    return Launch(*cover(n), [*inputs, output(n, dtype=i32), Count(n)], 0)


def distinct_keys(random):
    n, groups, precision = 24 * MILLION, 200, 12
    keys = repeated(random.integers(0, 1 << 40, n // 12, u64), 12)
    validity = repeated(np.packbits(random.random(n // 16) < 0.9), 16)
    labels = repeated(random.integers(0, groups, n // 8, u16), 8)
    sketches = output(groups << precision, dtype=u32)
    return Launch(
        *cover(n // 8), [keys, validity, labels, u32(precision), sketches, Count(n)], 0
    )


def base64_decode(random):
    n, times = 32 * MILLION, 64
    alphabet = np.frombuffer(f"{string.ascii_letters}{string.digits}+/".encode(), u8)
    text = alphabet[random.integers(0, 64, 4 * n // times, u8)]
    text[random.integers(0, len(text), 16)] = ord("*")
    outputs = [output(n, 3, dtype=u8), output(1, dtype=u32), Count(n)]
    return Launch(*cover(n // 4), [repeated(text, times), *outputs], 0)


def name_similarity(random):
    names, queries = MILLION // 32, 64
    lengths = random.integers(6, 21, names)
    letters = random.choice(
        np.frombuffer(b"aaaeeeiioonnrrllsstmdhcubgky ", u8), lengths.sum()
    )
    outputs = [table(queries, names), Count(names), Count(queries)]
    return Launch(
        *plane(names, queries, (128, 1)),
        [offsets_of(lengths), device(letters), *outputs],
    )


def swap_values(random):
    n, scenarios = MILLION // 256, 256
    tenors = f64([0.25, 0.5, 1, 2, 3, 5, 7, 10, 15, 20])
    shocks = random.normal(0, 0.001, (scenarios, len(tenors))).cumsum(1)
    curves = device((0.02 + 0.005 * np.log1p(tenors) + shocks).ravel())
    swaps = structs(
        random.uniform([1e5, 0.01, 0], [1e7, 0.05, 2], (n, 3)),
        random.choice([0.25, 0.5, 1], n),
        np.sort(random.integers(4, 41, n, u32)),
        random.integers(0, 2, n, u32),
    )
    inputs = [device(swaps), device(tenors), Count(len(tenors)), curves]
    outputs = [table(scenarios, n, f64), Count(n), Count(scenarios)]
    return Launch(*plane(n, scenarios, (128, 1)), [*inputs, *outputs], 1e-10)


def implied_volatility(random):
    n, times = 8 * MILLION, 128
    batch = n // times
    forward, years, sigma, distance = random.uniform(
        [20, 0.2, 0.15, -1.5], [200, 2, 0.6, 1.5], (batch, 4)
    ).T
    deviation = sigma * np.sqrt(years)
    strike, d = forward * np.exp(-distance * deviation), distance + deviation / 2
    first, second = 0.5 + 0.5 * np.vectorize(math.erf)(
        np.stack([d, d - deviation]) / 2**0.5
    )
    puts = random.integers(0, 2, batch, u32)
    premium = forward * first - strike * second - puts * (forward - strike)
    stale = random.random(batch) < 0.01
    premium[stale] = 2 * (forward + strike)[stale]
    quotes = structs(np.stack([forward, strike, years, premium], 1).astype(f32), puts)
    return Launch(
        *cover(n), [repeated(quotes, times), f32(1e-4), output(n), Count(n)], 1e-4
    )


def cases():
    everything = (
        *(state_space_step, lstm_cell, quantized_distances, graph_attention),
        *(matrix_exponential, khatri_rao, beam_power),
        *(nonlocal_means, optical_flow, flatten_layers, tone_curves),
        *(gas_dynamics, deposit_charge, tumbling_cubes),
        *(project_splats, rasterize, page_rank, colour_graph),
        *(as_of_join, distinct_keys, base64_decode, name_similarity),
        *(swap_values, implied_volatility),
    )
    for seed, case in enumerate(everything):
        yield case.__name__, case(np.random.default_rng(seed))
