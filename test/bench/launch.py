"""Times a launch on the host: ours in Rust beside cudarc's, and in Python beside others.

It needs a GPU, and in --python a Python with cuda.core and CuPy. With --idle, the driver is one whose
launches do nothing, so what is left is the libraries' own work. CuPy cannot launch on that
driver.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
ROUNDS, LAUNCHES, SIZE = 200, 500, 256
IN_CUDA = """extern "C" __global__ void bare(float a, const float *x, float *y, size_t n) {
  size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}"""


def idle_array(cupy, driver):
    """CuPy's own allocator needs a real driver."""
    address = int(driver.cuMemAlloc(4 * SIZE)[1])
    memory = cupy.cuda.UnownedMemory(address, 4 * SIZE, None, 0)
    return cupy.ndarray(SIZE, "float32", cupy.cuda.MemoryPointer(memory, 0))


def time_python(is_idle):
    """Runs in a child, since the driver is chosen when a process starts."""
    import cupy
    import numpy
    import ptxforge
    from cuda import core
    from cuda.bindings import driver

    device = core.Device()
    device.set_current()
    kernels = ptxforge.load(HERE / "launch/kernels.rs")
    x, y = (
        idle_array(cupy, driver) if is_idle else cupy.zeros(SIZE, "f") for _ in "xy"
    )
    a, n = numpy.float32(2), numpy.uint64(SIZE)
    ways = {}
    if is_idle:
        # That too needs a real driver. Beside ours stands a launch with nothing left to do.
        cupy.cuda.get_current_stream = lambda device: cupy.cuda.Stream.null
        function = kernels._on(0).function("saxpy")
        frame, stream = kernels.saxpy.new_frame(), driver.CUstream(0)
        ready = function, 1, 1, 1, SIZE, 1, 1, 0, stream, frame.address, 0
        ways["cuLaunchKernel"] = lambda: driver.cuLaunchKernel(*ready)
    else:
        raw = cupy.RawKernel(IN_CUDA, "bare")
        ways["CuPy"] = lambda: raw((1,), (SIZE,), (a, x, y, n))
    ways["ptxforge"] = lambda: kernels.saxpy[1, SIZE](2.0, x, y)
    for _ in range(ROUNDS):
        for name, launch in ways.items():
            start = time.perf_counter_ns()
            for _ in range(LAUNCHES):
                launch()
            print(name, (time.perf_counter_ns() - start) / LAUNCHES)
            ptxforge.synchronize()


def report(*command):
    times = defaultdict(list)
    for line in subprocess.check_output(command, text=True).splitlines():
        name, nanoseconds = line.split()
        times[name].append(float(nanoseconds))
    medians = {name: statistics.median(values) for name, values in times.items()}
    first = next(iter(medians))
    for name, median in medians.items():
        ratio = f"  {median / medians[first]:.2f} times {first}'s" * (name != first)
        print(f"{name:16}{median:7.0f} ns{ratio}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--idle", action="store_true")
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.child:
        return time_python(args.idle)
    os.environ["PYTHONPATH"] = str(ROOT / "runtime/host/python")
    os.environ["CARGO_TARGET_DIR"] = str(ROOT / "build/bench-launch")
    if args.idle:
        os.environ["LD_LIBRARY_PATH"] = str(ROOT / "build/cpu_driver")
        os.environ["PTXCC"] = str(ROOT / "test/tools/cpu_driver/ptxcc")
        os.environ.update(CPU_DRIVER_IDLE="1", PTXFORGE_GPU="sm_90")
    report(
        "cargo", "run", "-q", "--release", f"--manifest-path={HERE}/launch/Cargo.toml"
    )
    return report(args.python, "-B", __file__, "--child", *["--idle"] * args.idle)


if __name__ == "__main__":
    main()
