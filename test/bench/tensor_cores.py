"""Checks the examples of the tensor cores against PyTorch, and times each beside its peer.

It needs an H100 or H200, and runs in the folder that test/gpu/tensor-examples.test fills.
"""

from __future__ import annotations

import functools
import statistics
from collections.abc import Callable
from ctypes import c_bool, c_uint32, c_uint64
from typing import Any

import torch
from gpu import Module, Slice, tensor_map
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

Launch = Callable[[], Any]
# For a pipeline's barriers, and for the alignment of the tiles.
SPARE = 2048
module = functools.cache(Module)


def tiles(tensor: Any, rows: int) -> Any:
    box = [1] * (tensor.dim() - 2) + [rows, 64]
    return tensor_map(tensor.data_ptr(), 2, tuple(tensor.shape), box, swizzle=128)


def launcher(path: str, *arguments: Any, shared: int) -> Launch:
    return functools.partial(module(path).launch, *arguments, shared=shared, wait=False)


def gemm(a: Any, b: Any, c: Any) -> Launch:
    blocks = torch.cuda.get_device_properties().multi_processor_count // 2 * 2
    maps = tiles(a, 128), tiles(b, 128), tiles(c, 16)
    sizes = map(c_uint32, (*c.shape, a.shape[1]))
    return launcher(
        "gemm.cubin", "gemm", blocks, 384, *maps, *sizes, shared=(224 << 10) + SPARE
    )


def gemm_mma(a: Any, b: Any, c: Any, *, twin: bool = False) -> Launch:
    (m, n), k = c.shape, a.shape[1]
    slices = [
        Slice(a.data_ptr(), m * k),
        Slice(b.data_ptr(), n * k),
        Slice(c.data_ptr(), m * n // 2),
    ]
    pointers = [c_uint64(matrix.data_ptr()) for matrix in (a, b, c)]
    arguments = *(pointers if twin else slices), *map(c_uint32, (m, n, k))
    path, grid = "twin.ptx" if twin else "gemm-mma.ptx", (-(-n // 128), -(-m // 128))
    return launcher(path, "gemm", grid, 128, *arguments, shared=97 << 10)


def attention(q: Any, k: Any, v: Any, o: Any, causal: bool) -> Launch:
    heads, length, d = q.shape
    maps = tiles(q, 128), tiles(k, 128), tiles(v, 128), tiles(o, 16)
    launch = f"attention_{d}", (-(-length // 128), heads), 384
    arguments = *maps, c_uint32(length), c_bool(causal)
    return launcher(
        "attention.cubin", *launch, *arguments, shared=5 * 128 * d * 2 + SPARE
    )


def check(launch: Launch, result: Any, expected: Any) -> None:
    result.fill_(float("nan"))
    launch()
    torch.testing.assert_close(result.float(), expected.float(), rtol=1e-2, atol=1e-2)


def compare(
    name: str, operations: float, ours: Launch, peer_name: str, peer: Launch
) -> None:
    """The two take turns, since the GPU's clock falls as it warms."""
    repeats = 20
    times: list[list[float]] = [[], []]
    for _ in range(9):
        for launch, samples in zip((ours, peer), times, strict=True):
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            launch()
            start.record()
            for _ in range(repeats):
                launch()
            end.record()
            end.synchronize()
            samples.append(start.elapsed_time(end) / repeats)
    mine, theirs = map(statistics.median, times)
    print(
        f"{name}: {mine:.3f} ms, {operations / mine / 1e9:.0f} TFLOP/s; "
        f"{peer_name}: {theirs:.3f} ms; {theirs / mine:.0%} of its speed",
        flush=True,
    )


def random(*sizes: int) -> Any:
    return torch.randn(sizes, device="cuda", dtype=torch.bfloat16)


def products(m: int, n: int, k: int, *, timed: bool) -> None:
    a, b, c = random(m, k), random(n, k), random(m, n)
    wide, narrow, twin = gemm(a, b, c), gemm_mma(a, b, c), gemm_mma(a, b, c, twin=True)
    for launch in twin, narrow, wide:
        check(launch, c, a.double() @ b.double().T)
    if timed:
        compare("gemm", 2 * m * n * k, wide, "cuBLAS", lambda: torch.mm(a, b.T, out=c))
        compare("gemm-mma", 2 * m * n * k, narrow, "nvcc's twin", twin)


def attentions(heads: int, length: int, d: int, causal: bool, *, timed: bool) -> None:
    q, k, v, o = (random(heads, length, d) for _ in range(4))
    ours = attention(q, k, v, o, causal)
    peer = functools.partial(
        scaled_dot_product_attention, q[None], k[None], v[None], is_causal=causal
    )
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        check(ours, o, peer()[0])
        if timed:
            name = f"attention, heads of {d}{', causal' * causal}"
            operations = (2 if causal else 4) * heads * length * length * d
            compare(name, operations, ours, "PyTorch's flash attention", peer)


def main() -> None:
    torch.manual_seed(0)
    print(torch.cuda.get_device_name())
    products(8, 8, 8, timed=False)
    products(2500, 4360, 328, timed=False)
    products(4096, 4096, 4096, timed=True)
    for d in 64, 128:
        for causal in False, True:
            attentions(3, 777, d, causal, timed=False)
            attentions(8192 // d, 4096, d, causal, timed=True)


if __name__ == "__main__":
    main()
