"""The inputs of each kernel."""

import cupy as cp
import numpy as np
from launches import (
    Count,
    Launch,
    Out,
    Size,
    Table,
    cover,
    floats,
    integers,
    output,
    plane,
    record,
)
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


def signed(*shape):
    return floats(*shape) * f32(2) - f32(1)


def upload(array, dtype):
    return cp.asarray(np.ascontiguousarray(array, dtype))


def starts(lengths):
    return upload(np.append(0, np.cumsum(lengths)), u32)


def columns(random, n, *ranges):
    """A table of doubles on the host, with each column uniform in its range."""
    low, high = np.array(ranges, f64).T
    return random.uniform(low, high, (n, len(ranges)))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def meshlet_culling():
    count, each, meshes, random = 196_608, 96, 400, np.random.default_rng(1)
    n, parts = count * each, meshes * each
    meshlets = columns(
        random, parts, *[(-4, 4)] * 3, (0.1, 0.8), *[(0, 0)] * 3, (0.1, 0.9)
    )
    meshlets[:, 4:7] = unit(random.normal(size=(parts, 3)))
    x = unit(random.normal(size=(count, 3)))
    y = unit(np.cross(x, random.normal(size=(count, 3))))
    places = columns(random, count, (-500, 500), (-40, 80), (-100, 700), (0.5, 2))
    instances = np.column_stack([x, y, np.cross(x, y), places])
    i, draws = cp.arange(n, dtype=u32), cp.zeros((n, 2), u32)
    draws[:, 0] = i // u32(each)
    draws[:, 1] = integers(meshes, count)[draws[:, 0]] * u32(each) + i % u32(each)
    eye = np.array([3, 20, -5])
    sides = [[1, 0, 1], [-1, 0, 1], [0, 1, 0.56], [0, -1, 0.56]]
    normals = unit(np.array([*sides, [0, 0, 1], [0, 0, -1]]))
    frustum = np.column_stack([normals, [0, 0, 0, 0, -0.1, 650] - normals @ eye])
    camera = record(frustum.astype(f32), eye.astype(f32), f32(5e-4))
    scene = [camera, upload(meshlets, f32), upload(instances, f32), draws]
    results = [output(count, dtype=u32), output(n, dtype=u8), Count(n)]
    # Rounding may change the verdicts of a few meshlets.
    return Launch(*cover(n), [*scene, *results], 5e-3)


def sky_scattering():
    width, height = 1536, 384
    earth = f32([6360, 6440, 8, 1.2, 0.0058, 0.0135, 0.0331, 0.004, 0.76])
    view = [record(earth, u32([20, 6])), f32(0.3), f32(0.12), u32(width), u32(height)]
    return Launch(*cover(width * height), [*view, output(width * height, 3)], 2e-3)


def demosaic():
    width, height = 6016, 4000
    x, y = cp.arange(width, dtype=f32), cp.arange(height, dtype=f32)[:, None]
    scene = 7800 + 7500 * cp.sin(x / 90) * cp.cos(y / 70) + 800 * floats(height, width)
    sensor = record(i32([512, 15800, 2150, 1024, 1620]))
    picture = [Table(cp.zeros((height, width), u64)), Count(width), Count(height)]
    parameters = [sensor, scene.astype(u16).ravel(), *picture]
    return Launch(*plane(width, height), parameters, 0)


def dedisperse():
    channels, trials, length = 512, 64, 16384
    megahertz = np.linspace(1550, 1250, channels)
    seconds = 4149 * np.outer(8 * np.arange(trials), megahertz**-2 - 1550.0**-2)
    delays = np.round(seconds / 256e-6)
    samples = length + int(delays.max())
    recording = integers(64, channels * samples, dtype=u8) + u8(96)
    series = [Table(cp.zeros((trials, length), f32)), Count(length), Count(trials)]
    parameters = [recording, Size(samples), upload(delays.ravel(), u32), Size(channels)]
    return Launch(*plane(length, trials, (256, 1)), [*parameters, *series])


def ldpc_decode():
    # The code is linear, so the word of zeros is as hard to decode as any.
    n, lift, layers, random = 1024, 128, 12, np.random.default_rng(2)
    rows = [
        [(layer + k) % 12 for k in (0, 1, 3, 7, 9)[: 4 + layer % 2]]
        + [12 + layer, 12 + (layer + 1) % 12]
        for layer in range(layers)
    ]
    members = np.concatenate(rows)
    circulants = np.column_stack([members, random.integers(lift, size=len(members))])
    code = [upload(circulants, u16), starts([len(row) for row in rows])]
    received = upload(random.normal(16, 12, (n, 24 * lift)).round().clip(-127, 127), i8)
    parameters = [*code, received, u32(8), output(n, 24 * lift, dtype=i16)]
    return Launch((n,), (lift,), parameters, 0)


def swiglu_backward():
    n = 4096 * 14336 // 8
    inputs = [
        ((signed(n, 8) * f32(size)).view(u32) >> u32(16)).astype(u16)
        for size in (6, 3, 0.01)
    ]
    # The bits of the results are compared as integers.
    results = [output(n, 8, dtype=u16), output(n, 8, dtype=u16)]
    return Launch(*cover(n), [*inputs, *results, Count(n)], 1e-5)


def ctc_loss():
    n, alphabet, random = 1024, 32, np.random.default_rng(3)
    frames = random.integers(150, 400, n)
    lengths = (frames * random.uniform(0.15, 0.3, n)).astype(int)
    logits = signed(int(frames.sum()), alphabet) * f32(4)
    logits -= cp.log(cp.exp(logits).sum(1, keepdims=True))
    labels = upload(random.integers(1, alphabet, lengths.sum()), u16)
    speech = [logits.ravel(), starts(frames), Size(alphabet)]
    parameters = [*speech, labels, starts(lengths), Table(cp.zeros((n, 1), f32))]
    return Launch((1, n), (256,), parameters)


def roi_align():
    images, channels, height, width, bins, count = 2, 256, 100, 152, 7, 512
    n, random = count * channels * bins * bins, np.random.default_rng(4)
    sizes = random.uniform(32, 192, (count, 2))
    corners = random.random((count, 2)) * ([8 * width, 8 * height] - sizes)
    regions = np.column_stack([np.zeros(count), corners, corners + sizes]).astype(f32)
    regions.view(u32)[:, 0] = np.arange(count) * images // count
    pooling = record(u32([channels, height, width, bins]), f32(1 / 8))
    features = floats(images * channels * height * width)
    parameters = [pooling, features, cp.asarray(regions), output(n), Count(n)]
    return Launch(*cover(n), parameters, 1e-4)


def ising_sweep():
    side, replicas = 1024, 48
    width, height = side // 2, side * replicas
    others, spins = (
        (floats(height, width) < 0.75).astype(i8) * i8(2) - i8(1) for _ in range(2)
    )
    chances = np.exp(-np.outer(1 / np.linspace(1.8, 3, replicas), [4, 8]))
    sweep = record(u32([side, 1, 77, 0x1234ABCD]))
    inputs = [sweep, others.ravel(), upload(chances * 2**32, u32)]
    results = [output(replicas, dtype=u32), Table(spins), Count(width), Count(height)]
    return Launch(*plane(width, height, (128, 2)), [*inputs, *results], 0)


def warm_rain():
    n, count, thickness = 640 * 400, 40, 150
    heights = thickness * (np.arange(count) + 0.5)
    pressure, mean = 101325 * np.exp(-heights / 8400), 301 - 0.0062 * heights
    levels = np.column_stack([pressure, pressure / (287 * mean), [thickness] * count])
    temperature = upload(mean[:, None], f32) + signed(count, n)
    growth = cp.exp(17.27 * (temperature - 273.15) / (temperature - 35.86))
    # Bands of storms alternate with clear air.
    storm = cp.maximum(cp.sin(cp.arange(n, dtype=f32) / 57), 0)
    humidity = 0.8 + 0.22 * cp.minimum(3 * storm, 1) + 0.02 * signed(count, n)
    vapour = upload(380 / pressure[:, None], f32) * growth * humidity
    cloud, rain = (size * storm * floats(count, n) for size in (2e-3, 1e-3))
    fields = [Out(f.astype(f32).ravel()) for f in (temperature, vapour, cloud, rain)]
    parameters = [upload(levels, f32), Count(count), f32(2), *fields, output(n)]
    return Launch(*cover(n), [*parameters, Count(n)], 2e-4)


def tree_likelihood():
    nodes, sites, rates, random = 64, 60_000, 4, np.random.default_rng(5)
    lengths = np.outer(random.uniform(0.01, 0.4, 2 * nodes), [0.14, 0.48, 1, 2.38])
    kept = np.exp(-4 / 3 * lengths)[:, :, None, None]
    # A branch has 64 chances, its child's kind and row, and two words of padding.
    branches = np.zeros((2 * nodes, 68), f32)
    chances = kept * np.eye(4) + (1 - kept) * [0.3, 0.2, 0.22, 0.28]
    branches[:, :64] = chances.reshape(-1, 64)
    inner = random.random(2 * nodes) < 0.6
    branches.view(u32)[:, 64] = inner
    branches.view(u32)[:, 65] = np.where(inner, inner.cumsum(), (~inner).cumsum()) - 1
    codes = upload([1, 2, 4, 8] * 7 + [5, 10, 15, 15], u8)
    alignment = codes[integers(32, int((~inner).sum()) * sites)]
    below = floats(int(inner.sum()) * sites * rates, 4) ** 4 + f32(1e-6)
    tree = [cp.asarray(branches.reshape(nodes, -1)), alignment, below, Size(sites)]
    results = [output(nodes * sites * rates, 4), output(nodes * sites)]
    return Launch((-(-sites * rates // 256), nodes), (256,), [*tree, *results])


def kinship():
    people, words, random = 1024, 80, np.random.default_rng(6)
    shape = (people, 64 * words)
    copies = random.binomial(2, random.uniform(0.05, 0.5, shape[1]), shape)
    called = random.random(shape) < 0.98
    alleles = [called & (copies < 2), called & (copies > 0)]
    planes = [np.packbits(bits).view(u64) for bits in alleles]
    coefficients = [Table(cp.zeros((people, people), f32)), Count(people)]
    parameters = [upload(np.column_stack(planes), u64), Size(words), *coefficients]
    return Launch(*plane(people, people, (16, 16)), parameters)


def heston_prices():
    n, count, points, random = 32768, 128, 128, np.random.default_rng(7)
    variances = [(0.02, 0.12)] * 2
    models = columns(random, count, *variances, (0.8, 4), (0.2, 0.8), (-0.85, -0.2))
    # Squaring crowds the points near zero, where the integrand has its peak.
    roots, weights = np.polynomial.legendre.leggauss(points)
    roots = (roots + 1) / 2
    quadrature = np.column_stack([150 * roots**2, 150 * roots * weights])
    contracts = columns(random, n, (90, 110), (70, 130), (0.1, 3), (0, 0), (0, 0))
    contracts[:, 3] = np.exp(-0.03 * contracts[:, 2])
    contracts.view(u32)[:, 8] = np.arange(n) * count // n
    contracts.view(u32)[:, 9] = random.integers(2, size=n)
    method = [upload(models, f64), upload(quadrature, f64), Count(points)]
    book = [upload(contracts, f64), Table(cp.zeros((n, 1), f64)), Count(n)]
    return Launch((1, n // 8), (32, 8), [*method, *book], 1e-10)


def sql_like():
    n, random = 2_000_000, np.random.default_rng(8)
    words = (
        "the parcel came late and damaged so please send a refund or another "
        "one soon since delivery was quick but my order is still missing parts"
    )
    prose = " ".join(random.choice(words.split(), 200_000)).encode()
    lengths = random.integers(20, 80, n)
    copies = int(lengths.sum()) // len(prose) + 1
    text = cp.tile(upload(np.frombuffer(prose, u8), u8), copies)
    pattern = upload(list(b"%dam_ged%refund%"), u8)
    parameters = [text, starts(lengths), Count(n), pattern, Count(len(pattern))]
    return Launch(*cover(n), [*parameters, output(n // 32, dtype=u32)], 0)


def zone_maps():
    n, page_rows = 72_000_000, 8192
    pages = -(-n // page_rows)
    microseconds = cp.arange(n, dtype=i64) * 250 + integers(1 << 24, n, dtype=i64)
    validity = cp.packbits((floats(n) < 0.95).astype(u8))
    column = [microseconds + i64(1_700_000_000_000_000), Count(n), validity]
    parameters = [*column, Size(page_rows), output(pages, 3, dtype=i64)]
    return Launch((pages,), (256,), parameters, 0)


def label_propagation():
    n, random = 400_000, np.random.default_rng(9)
    degrees = random.lognormal(3.4, 0.7, n).astype(int).clip(0, 400)
    offsets, total = starts(degrees), int(degrees.sum())
    owners = upload(np.arange(n).repeat(degrees), i32)
    # Most ties are to vertices nearby, and a tenth to any.
    nearby = (owners + integers(200, total, dtype=i32) + (n - 100)) % n
    ties = integers(20, total, 2) + u32(1)
    neighbours = cp.where(floats(total) < 0.9, nearby, integers(n, total, dtype=i32))
    ties[:, 0] = neighbours.astype(u32)
    labels = upload(np.arange(n) // 64 * 64 + random.integers(1, 7, n), u32)
    parameters = [ties, offsets, labels, Table(cp.zeros((n, 1), u32)), Count(n)]
    return Launch((1, n // 8), (32, 8), parameters, 0)


def cases():
    for case in (
        *(meshlet_culling, sky_scattering),
        *(demosaic, dedisperse, ldpc_decode),
        *(swiglu_backward, ctc_loss, roi_align),
        *(ising_sweep, warm_rain, tree_likelihood, kinship),
        *(heston_prices, sql_like, zone_maps, label_propagation),
    ):
        yield case.__name__, case()
