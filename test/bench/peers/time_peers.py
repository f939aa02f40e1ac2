"""Checks each kernel and its peer against a reference, and then times the two.

It runs in the folder that ../peers.py packs.
"""

import argparse
import ctypes
import functools
import statistics
from collections.abc import Callable, Iterator
from ctypes import c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any, NamedTuple

import gpu
import ptxforge
import torch
from chart import Chart
from ptxforge import TensorMap
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import layer_norm, scaled_dot_product_attention

Launch = Callable[[], Any]
ROUNDS, LAUNCHES = 11, 20
# For a pipeline's barriers, and for the alignment of the tiles.
SPARE = 3072
MULTIPROCESSORS = torch.cuda.get_device_properties().multi_processor_count
ours, twins = functools.cache(ptxforge.load), functools.cache(gpu.Module)


class Pair(NamedTuple):
    name: str
    own: Launch
    peer_name: str
    peer: Launch
    operations: int = 0


def random(*sizes: int, dtype: Any = torch.bfloat16) -> Any:
    return torch.randn(sizes, device="cuda", dtype=dtype)


def pointers(*tensors: Any) -> list[c_void_p]:
    return [c_void_p(tensor.data_ptr()) for tensor in tensors]


def check(result: Any, expected: Any, *launches: Launch, **tolerances: float) -> None:
    for launch in launches:
        result.fill_(float("nan") if result.is_floating_point() else 77)
        launch()
        ptxforge.synchronize()
        torch.testing.assert_close(result.double(), expected.double(), **tolerances)


def product(m: int, n: int, k: int) -> list[Pair]:
    a, b, c = random(m, k), random(n, k), random(m, n)
    maps = [TensorMap(x, tiles=(rows, 64)) for x, rows in ((a, 128), (b, 128), (c, 16))]
    kernel = ours("gemm.cubin").gemm[MULTIPROCESSORS // 2 * 2, 384, (224 << 10) + SPARE]
    wide = functools.partial(kernel, *maps, m, n, k)

    grid, shared = (-(-n // 128), -(-m // 128)), 97 << 10
    kernel = ours("gemm-mma.ptx").gemm[grid, 128, shared]
    narrow = functools.partial(kernel, a, b, c.view(-1, 2), m, n, k)
    arguments = "gemm", grid, 128, *pointers(a, b, c), *map(c_uint32, (m, n, k))
    launch = twins("twin.ptx").launch
    twin = functools.partial(launch, *arguments, shared=shared, wait=False)

    check(c, a.double() @ b.double().T, wide, narrow, twin, rtol=2**-7, atol=1e-2)
    cublas = functools.partial(torch.mm, a, b.T, out=c)
    return [
        Pair(f"gemm, {m:,} cubed", wide, "cuBLAS", cublas, 2 * m * n * k),
        Pair(f"gemm-mma, {m:,} cubed", narrow, "nvcc", twin, 2 * m * n * k),
    ]


def products() -> Iterator[Pair]:
    for edges in (8, 8, 8), (2500, 4360, 328):
        product(*edges)
    yield from product(4096, 4096, 4096)
    for side in 2048, 8192:
        yield product(side, side, side)[0]


def attend(heads: int, length: int, d: int, causal: bool) -> list[Pair]:
    q, k, v, o = (random(heads, length, d) for _ in range(4))
    maps = [TensorMap(x, tiles=(16 if x is o else 128, d)) for x in (q, k, v, o)]
    shape = (-(-length // 128), heads), 384, 5 * 128 * d * 2 + SPARE
    kernel = ours("attention.cubin")[f"attention_{d}"][shape]
    own = functools.partial(kernel, *maps, length, causal)

    def by(backend: Any, *tensors: Any) -> Any:
        with sdpa_kernel(backend):
            batches = (x[None] for x in tensors or (q, k, v))
            return scaled_dot_product_attention(*batches, is_causal=causal)[0]

    exact = by(SDPBackend.EFFICIENT_ATTENTION, q.float(), k.float(), v.float())
    check(o, exact, own, rtol=1e-2, atol=1e-2)
    # Most results are far smaller than that tolerance.
    assert (o - exact).norm() < 4e-3 * exact.norm()
    name = f"attention, heads of {d}{', causal' * causal}"
    operations = (2 if causal else 4) * heads * length * length * d
    peers = {
        "PyTorch's flash": SDPBackend.FLASH_ATTENTION,
        "cuDNN": SDPBackend.CUDNN_ATTENTION,
    }
    return [
        Pair(name, own, peer, functools.partial(by, backend), operations)
        for peer, backend in peers.items()
    ]


def attention() -> Iterator[Pair]:
    for d in 64, 128:
        for causal in False, True:
            for length in 1, 777:
                attend(3, length, d, causal)
            yield from attend(8192 // d, 4096, d, causal)


def rows_of(width: int) -> list[Pair]:
    rows, kernels = min((1 << 27) // width, 65535), ours("operators.cubin")
    x = random(rows, width, dtype=torch.float16)
    weights, biases, out = x[0].clone(), x[1].clone(), torch.empty_like(x)
    # A thread takes four vectors of eight.
    shape = (1, rows), 32 * -(-width // 1024)
    x8, out8 = x.view(rows, -1, 8), out.view(rows, -1, 8)
    softmax = functools.partial(kernels.softmax[shape], x8, out8)
    check(out, torch.softmax(x.double(), 1), softmax, rtol=1e-3, atol=1e-7)
    scales = weights.view(-1, 8), biases.view(-1, 8)
    norm = functools.partial(kernels.layer_norm[shape], x8, *scales, 1e-5, out8)
    exact = layer_norm(x.double(), (width,), weights.double(), biases.double())
    check(out, exact, norm, rtol=1e-3, atol=1e-5)
    size, peer = f"rows of {width:,}", "PyTorch"
    their_norm = functools.partial(layer_norm, x, (width,), weights, biases)
    return [
        Pair(f"softmax, {size}", softmax, peer, lambda: torch.softmax(x, 1)),
        Pair(f"layer norm, {size}", norm, peer, their_norm),
    ]


def total(name: str, x: Any, result: Any, exact: Any, what: str = "") -> Pair:
    """Our time includes clearing the result, as CUB's does."""
    blocks = {"sum": 32, "histogram": 4}[name] * MULTIPROCESSORS
    kernel = ours("operators.cubin")[name][blocks, 512]
    unsigned = result if result.is_floating_point() else result.view(torch.uint32)
    scratch = torch.empty(1 << 24, device="cuda", dtype=torch.uint8)
    function = getattr(ctypes.CDLL("./cub.so"), name)

    def own() -> None:
        result.zero_()
        kernel(x, unsigned)

    def cub() -> None:
        room, data, to = pointers(scratch, x, result)
        assert not function(room, c_size_t(len(scratch)), data, len(x), to)

    check(result, exact, own, cub, rtol=1e-5 * result.is_floating_point(), atol=0)
    return Pair(name + what, own, "CUB", cub)


def operators() -> Iterator[Pair]:
    for width in 1024, 4096, 16384:
        yield from rows_of(width)
    x = torch.rand(1 << 28, device="cuda")
    yield total("sum", x, x.new_empty(1), x.sum(0, True, dtype=torch.float64))
    counts = x.new_empty(256, dtype=torch.int32)
    for values, what in (256, ", random bytes"), (1, ", equal bytes"):
        x = torch.randint(values, (1 << 29,), device="cuda", dtype=torch.uint8)
        yield total("histogram", x, counts, torch.bincount(x, minlength=256), what)


def scatter(name: str, what: str, count: int, places: int) -> Pair:
    dtype = getattr(torch, name, torch.float32)
    lanes = (2,) if dtype.itemsize == 2 else ()
    keys = torch.randint(places, (count,), device="cuda", dtype=torch.int32)
    # Sums of these stay small whole numbers, which are exact in any order.
    x = torch.randint(-1, 2, (count, *lanes), device="cuda").to(dtype)
    bins = x.new_zeros(places, *lanes)
    shape = 8 * MULTIPROCESSORS if name == "in_shared" else count // 256, 256
    kernel = ours("atomics.cubin")[name][shape]
    own = functools.partial(kernel, keys.view(torch.uint32), x, bins)
    arguments = name, *shape, *pointers(keys, x, bins), c_size_t(count)
    twin = functools.partial(twins("twins.cubin").launch, *arguments, wait=False)
    exact = bins.double().index_add(0, keys, x.double())
    for launch in own, twin:
        bins.zero_()
        launch()
        assert torch.equal(bins.double(), exact)
    return Pair(f"atomic add, {what}", own, "nvcc", twin)


def atomics() -> Iterator[Pair]:
    yield scatter("float32", "f32 to one place", 1 << 18, 1)
    yield scatter("in_shared", "f32 in shared memory", 1 << 26, 256)
    names = {"float32": "f32", "float64": "f64", "float16": "f16x2"}
    for name, what in (names | {"bfloat16": "bf16x2"}).items():
        yield scatter(name, f"{what} scattered", 1 << 24, 1 << 16)


def microseconds(*launches: Launch) -> list[float]:
    """They take turns, since the GPU's clock falls as it warms."""
    times: list[list[float]] = [[] for _ in launches]
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    for _ in range(ROUNDS):
        for launch, samples in zip(launches, times, strict=True):
            launch()  # Keeps the GPU busy until the timed ones are queued.
            start.record()
            for _ in range(LAUNCHES):
                launch()
            end.record()
            end.synchronize()
            samples.append(start.elapsed_time(end) * 1000 / LAUNCHES)
    return [statistics.median(samples) for samples in times]


def chart(speeds: list[tuple[str, str, float]]) -> str:
    drawn = Chart(230, 40 + 20 * len(speeds))
    unit = 300 / max(speed for _, _, speed in speeds)
    title = f"Speed over the peer's, on an {torch.cuda.get_device_name()}"
    drawn.text(drawn.left, 20, title, ' font-weight="bold"')
    drawn.tick(drawn.left + unit, "as fast", "#999")
    for index, (name, peer, speed) in enumerate(speeds):
        y, words = 40 + 20 * index, f"{speed:.2f} × {peer}"
        drawn.label(y + 13, name)
        drawn.bar(y, drawn.left + unit * speed, "#2a7d2e", words)
    return drawn.svg()


def main() -> None:
    groups = {it.__name__: it for it in (products, attention, operators, atomics)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=groups, metavar="SET")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    args = parser.parse_args()
    # The package then finds it, though the loader does not look in this folder.
    ctypes.CDLL("./libptxforge_host.so.1")
    torch.manual_seed(0)
    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)
    print("| kernel | µs | TFLOP/s | peer | µs | speed over the peer's |")
    print("| --- " * 6 + "|")
    speeds = []
    for pair in (pair for name in args.sets for pair in groups[name]()):
        own, peer = microseconds(pair.own, pair.peer)
        rate = f"{pair.operations / own / 1e6:.0f}" if pair.operations else ""
        cells = pair.name, f"{own:.0f}", rate, pair.peer_name, f"{peer:.0f}"
        print("|", " | ".join(cells), f"| {peer / own:.2f} |", flush=True)
        speeds.append((pair.name, pair.peer_name, peer / own))
    if args.chart:
        args.chart.write_text(chart(speeds))


if __name__ == "__main__":
    main()
