"""Checks the kernels, and times each beside PyTorch's or CUB's.

usage: python3 beside_peers.py [MODULE]

MODULE is kernels.rs, or what ptxcc has made of it, beside its manifest. CUB is
reached through CuPy. Needs a GPU, PyTorch, CuPy and the ptxforge package.
"""

import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import cupy
import ptxforge
import torch

Launch = Callable[[], object]

ROUNDS, LAUNCHES = 9, 10
kernels = ptxforge.load(
    sys.argv[1] if sys.argv[1:] else Path(__file__).with_name("kernels.rs")
)


def microseconds(launch: Launch) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    launch()  # Keeps the GPU busy until the timed ones are queued.
    start.record()
    for _ in range(LAUNCHES):
        launch()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1000 / LAUNCHES


def compare(name: str, ours: Launch, peer: Launch) -> None:
    rounds = [(microseconds(ours), microseconds(peer)) for _ in range(ROUNDS)]
    our_time, peer_time = (statistics.median(r[i] for r in rounds) for i in (0, 1))
    print(f"| {name} | {our_time:.0f} | {peer_time:.0f} | {our_time / peer_time:.2f} |")


def rows_of(width: int) -> None:
    rows = min((1 << 27) // width, 65535)
    x = torch.randn(rows, width, dtype=torch.float16, device="cuda")
    weights, biases, out = x[0].clone(), x[1].clone(), torch.empty_like(x)
    # A thread takes four vectors of eight.
    shape = (1, rows), 32 * -(-width // 1024)
    x8, out8 = x.view(rows, -1, 8), out.view(rows, -1, 8)
    weights8, biases8 = weights.view(-1, 8), biases.view(-1, 8)
    layer_norm = torch.nn.functional.layer_norm
    pairs: list[tuple[str, Launch, Launch]] = [
        (
            "softmax",
            lambda: kernels.softmax[shape](x8, out8),
            lambda: torch.softmax(x, 1),
        ),
        (
            "layer norm",
            lambda: kernels.layer_norm[shape](x8, weights8, biases8, 1e-5, out8),
            lambda: layer_norm(x, (width,), weights, biases, 1e-5),
        ),
    ]
    for name, ours, peer in pairs:
        ours()
        torch.testing.assert_close(out, peer(), rtol=2e-3, atol=1e-5)
        compare(f"{name}, rows of {width}", ours, peer)


def totals() -> None:
    shape = 4 * torch.cuda.get_device_properties(0).multi_processor_count, 512
    x, total = cupy.random.random(1 << 27, cupy.float32), cupy.zeros(1, cupy.float32)
    kernels.sum[shape](x, total)
    cupy.testing.assert_allclose(total[0], x.sum(dtype=cupy.float64), rtol=1e-5)
    compare("sum", lambda: kernels.sum[shape](x, total), x.sum)

    data = cupy.random.randint(0, 256, 1 << 28, cupy.uint8)
    counts, edges = cupy.zeros(256, cupy.uint32), cupy.arange(257)
    kernels.histogram[shape](data, counts)
    cupy.testing.assert_array_equal(counts, cupy.histogram(data, edges)[0])
    compare(
        "histogram",
        lambda: kernels.histogram[shape](data, counts),
        lambda: cupy.histogram(data, edges),
    )


print(torch.cuda.get_device_name())
print("| operator | ours, µs | peer, µs | ratio |\n| --- | --- | --- | --- |")
for length in (1024, 4096, 16384):
    rows_of(length)
totals()
