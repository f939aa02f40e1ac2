"""Runs kernels on the GPU; worker.py has the protocol."""

import ctypes
import itertools
import sys
from pathlib import Path

import gpu

ALIGNMENT = 256
ROOM = 64 << 20  # For the results of a module.


def serve(table):
    gpu.set_stack_size(8192)
    rows = gpu.Buffer("B", Path(table).read_bytes())
    results = ctypes.c_uint64()
    gpu.call("cuMemAlloc_v2", ctypes.byref(results), ctypes.c_size_t(ROOM))

    def run(module, launches):
        """Waits for the GPU only once, since other processes take turns on it."""
        sizes = [int(launch[3]) for launch in launches]
        rooms = (-(-size // ALIGNMENT) * ALIGNMENT for size in sizes)
        *starts, total = itertools.accumulate(rooms, initial=0)
        gpu.call("cuMemsetD8_v2", results, 0, ctypes.c_size_t(total))
        for (name, threads, offset, *_), start in zip(launches, starts):
            pointers = (rows.pointer.value + int(offset), results.value + start)
            module.launch(
                name, 1, int(threads), *map(ctypes.c_uint64, pointers), wait=False
            )
        copy = ctypes.create_string_buffer(total)
        gpu.call("cuMemcpyDtoH_v2", copy, results, ctypes.c_size_t(total))
        data = copy.raw
        return b"".join(b"\1" + data[at : at + size] for at, size in zip(starts, sizes))

    module = None
    for line in sys.stdin:
        request, rest = line.rstrip("\n").split(" ", 1)
        if request == "L":
            if module:
                gpu.call("cuModuleUnload", module.handle)
            try:
                module, reply = gpu.Module(rest), b"\1"
            except gpu.CudaError:
                module, reply = None, b"\0"
        else:
            reply = run(module, [next(sys.stdin).split() for _ in range(int(rest))])
        sys.stdout.buffer.write(reply)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(sys.argv[1])
