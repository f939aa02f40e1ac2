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
    cover,
    floats,
    integers,
    output,
    plane,
    record,
    table,
)
from numpy import float32 as f32
from numpy import float64 as f64
from numpy import int32 as i32
from numpy import uint8 as u8
from numpy import uint32 as u32
from numpy import uint64 as u64

TWINS_TAKE_LENGTHS = False
MILLION = 1 << 20


def between(n, *ranges, dtype=f32):
    low, high = np.array(ranges, dtype).T
    return floats(n, len(ranges)) * cp.asarray(high - low) + cp.asarray(low)


def geodesics():
    n = 2 * MILLION
    # No two places are nearly opposite.
    places = [between(n, (-70, 70), (-75, 75), dtype=f64) for _ in range(2)]
    earth = record(f64([6378137, 1 / 298.257223563]))
    return Launch(*cover(n), [earth, *places, output(n, dtype=f64), Count(n)], 1e-10)


def elevation():
    n, line, side = 12 * MILLION, 4096, 1000
    pulse = cp.arange(n, dtype=i32)
    x = pulse % line * 250 + integers(400, n, dtype=i32)
    y = pulse // line * 333 + integers(400, n, dtype=i32)
    z = (x + y) // 20 + integers(9000, n, dtype=i32)
    count = integers(2, n, dtype=i32) + 1
    number = cp.minimum(integers(3, n, dtype=i32) + 1, count)
    rest = integers(4096, n, dtype=i32) | number << 16 | count << 20
    echoes = cp.stack([x, y, z, rest | integers(20, n, dtype=i32) << 24], 1)
    raster = record(i32([5000, 5000, 1000, side, side]))
    plots = cp.tile(cp.asarray([0, 0, 2**31 - 1, -(2**31)], i32), (side * side, 1))
    return Launch(*cover(n // 8), [echoes, Count(n), raster, Out(plots)], 0)


def arm_clearance():
    n, count, random = 2 * MILLION, 16, np.random.default_rng(1)

    def units(size):
        vectors = random.normal(size=(7, size))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    origins = [units(4), 0.3 * units(3)]
    hulls = [0.1 * units(3), np.full((7, 1), 0.08)]
    arm = np.hstack([*origins, units(3), np.zeros((7, 1)), *hulls]).astype(f32)
    arm.view(u32)[2, 10] = 1
    obstacles = [between(count, *[(-2, 2)] * 3, (0.05, 0.2)), Count(count)]
    postures = between(n, *[(-3, 3)] * 2, (0, 0.4), *[(-3, 3)] * 4)
    parameters = [Ref(cp.asarray(arm)), *obstacles, postures, output(n), Count(n)]
    return Launch(*cover(n), parameters, 1e-4)


def cloth():
    width, height, spacing = 4096, 2048, 1 / 1024
    n = width * height
    knots = between(n, *[(0, spacing / 4)] * 3, *[(-1, 1)] * 3)
    knots[:, 0] += (cp.arange(n) % width).astype(f32) * f32(spacing)
    knots[:, 1] += (cp.arange(n) // width).astype(f32) * f32(spacing)
    fabric = record(f32([spacing, 50, 0.002, 1e-5]))
    scene = record(f32([0, 0, -9.81, 2, 1, -0.9, 1, 2, 1e-4]))
    sheet = [knots, Size(width), Size(height), output(n, 6)]
    return Launch(*cover(n), [fabric, scene, *sheet])


def neurons():
    n = MILLION
    membrane = record(f32([120, 50, 36, -77, 0.3, -54.4, 1]))
    cells = between(n, (-75, -45), (0.03, 0.2), (0.3, 0.7), (0.3, 0.5))
    run = [f32(0.01), u32(50), floats(n) * f32(20)]
    return Launch(*cover(n), [membrane, *run, Out(cells), Count(n)], 1e-4)


def embedding_bags():
    rows, features, bags, mean = MILLION // 2, 128, 65536, u32(1)
    offsets = cp.zeros(bags + 1, u32)
    offsets[1:] = cp.cumsum(integers(48, bags))
    items = integers(rows, int(offsets[-1]))
    embeddings = [floats(rows * features) - f32(0.5), Size(features)]
    parameters = [*embeddings, items, offsets, mean, table(bags, features), Count(bags)]
    return Launch(*plane(features, bags, (128, 2)), parameters)


def chess_mobility():
    n, games, random = 2 * MILLION, 16384, np.random.default_rng(2)
    squares = random.random((games, 64)).argsort(axis=1)[:, :32].astype(u64)
    men = (u64(1) << squares).reshape(games, 2, 16)
    captured = random.random(men.shape) < 0.3
    captured[:, :, 8] = False
    men[captured] = 0
    # Pawns, the king, knights, bishops, rooks and the queen.
    armies = np.bitwise_or.reduceat(men, [0, 8, 9, 11, 13, 15], axis=2)
    positions = cp.asarray(armies.reshape(games, 12))[integers(games, n)]
    weights = Ref(cp.asarray([4, 5, 2, 1], i32))
    return Launch(*cover(n), [positions, weights, output(n, dtype=i32), Count(n)], 0)


def texture_compression():
    width, height = 8192, 4096
    n = width * height
    patches = integers(192, height // 8, width // 8, 4, dtype=u8)
    grain = (integers(1 << 32, n) & u32(0x3F3F3F3F)).view(u8).reshape(n, 4)
    pixels = patches.repeat(8, 0).repeat(8, 1).reshape(n, 4) + grain
    tiles = table(height // 4, width // 4, u64)
    parameters = [pixels, Size(width), Count(height), tiles]
    return Launch(*plane(width // 4, height // 4), parameters, 0)


def motion_search():
    width, height = 3840, 2160
    macroblocks = width * height // 256
    previous = (
        integers(200, height // 4, width // 4, dtype=u8).repeat(4, 0).repeat(4, 1)
    )
    bands = enumerate(cp.split(previous, 15))
    current = cp.concatenate([cp.roll(b, (k % 5 - 2, k - 7), (0, 1)) for k, b in bands])
    frames = [f.ravel() + integers(40, f.size, dtype=u8) for f in (current, previous)]
    parameters = [
        *frames,
        Size(width),
        Size(height),
        u32(4),
        table(macroblocks, 1, u64),
    ]
    return Launch((1, macroblocks), (256,), parameters, 0)


def soft_demapper():
    carriers = 3276
    n = 2400 * carriers
    levels = np.array([-7, -5, -1, -3, 7, 5, 1, 3]) / 42**0.5
    points = np.stack([levels.repeat(8), np.tile(levels, 8)], 1)
    gains = [between(carriers, (0.5, 1), (-0.7, 0.7)), Count(carriers)]
    signal = [between(n, (-1, 1), (-1, 1)), *gains, f32(0.02)]
    return Launch(
        *cover(n), [Ref(cp.asarray(points, f32)), *signal, output(n, 6), Count(n)]
    )


def ethernet_frame(random):
    """Some have a tag or options, and a few are foreign, damaged or cut short."""
    tagged, options, foreign, damaged, short = random.random(5) < [
        0.3,
        0.1,
        0.03,
        0.02,
        0.02,
    ]
    header = bytearray(random.bytes(28 if options else 20))
    header[0], header[9] = 0x40 + len(header) // 4, (6, 6, 17, 1)[header[9] % 4]
    header[10:12] = bytes(2)
    total = sum(struct.unpack(f">{len(header) // 2}H", header))
    header[10:12] = struct.pack(">H", (-total + int(damaged)) % 0xFFFF)
    tag = b"\x81\x00\x00\x05" if tagged else b""
    kind = b"\x86\xdd" if foreign else b"\x08\x00"
    frame = (
        random.bytes(12) + tag + kind + header + random.bytes(random.integers(26, 60))
    )
    return frame[: random.integers(10, 44)] if short else frame


def firewall_rule(random):
    subnets = []
    for bits in random.integers(1, 5, 2).tolist():
        mask = (1 << 32) - (1 << 32 - bits)
        subnets += [int(random.integers(1 << 32)) & mask, mask]
    ports = (
        (0, 65535) if random.random() < 0.5 else sorted(random.integers(65536, size=2))
    )
    protocol, verdict = random.choice([0, 0, 6, 17]), random.integers(3)
    return struct.pack("<4I2H2B2x", *subnets, *ports, protocol, verdict)


def firewall():
    batch, repeats, count, random = 4096, 768, 64, np.random.default_rng(3)
    n = batch * repeats
    frames = [ethernet_frame(random) for _ in range(batch)]
    capture = cp.tile(cp.asarray(np.frombuffer(b"".join(frames), u8)), repeats)
    lengths = cp.tile(cp.asarray([len(frame) for frame in frames], u32), repeats)
    descriptors = cp.stack([cp.cumsum(lengths).astype(u32) - lengths, lengths], 1)
    rules = b"".join(firewall_rule(random) for _ in range(count))
    rules = [cp.asarray(np.frombuffer(rules, u8).reshape(count, 24)), Count(count)]
    parameters = [capture, descriptors, *rules, output(n, dtype=u8), Count(n)]
    return Launch(*cover(n), parameters, 0)


def erasure_code():
    shards, rows, words = 10, 4, 2 * MILLION
    powers = [1]
    while len(powers) < 512:
        powers.append(powers[-1] << 1 ^ (0x11D if powers[-1] & 128 else 0))
    powers, logarithms = np.array(powers), np.zeros(256, int)
    logarithms[powers[:255]] = np.arange(255)
    galois = Ref(cp.asarray(np.concatenate([logarithms, powers]).astype(u8)))
    sums = (shards + np.arange(rows))[:, None] ^ np.arange(shards)
    cauchy = cp.asarray(powers[255 - logarithms[sums.ravel()]].astype(u8))
    data = [integers(1 << 32, shards * words), Size(shards), Size(words)]
    parameters = [galois, cauchy, *data, table(rows, words, u32), Count(rows)]
    return Launch(*plane(words, rows, (256, 1)), parameters, 0)


def cases():
    for case in (
        *(geodesics, elevation),
        *(arm_clearance, cloth),
        *(neurons, embedding_bags, chess_mobility),
        *(texture_compression, motion_search),
        *(soft_demapper, firewall, erasure_code),
    ):
        yield case.__name__, case()
