"""usage: time_kernels.py FOLDER...

Runs each kernel of each cubin in the folders, compares its results with those of
nvcc.cubin, and prints its time over that one's. Needs CuPy.
"""

import functools
import runpy
import statistics
import sys
from pathlib import Path

import cupy as cp
from launches import Out, for_rust, for_twin

ROUNDS, LAUNCHES = 7, 3


def microseconds(launch):
    start, end = cp.cuda.Event(), cp.cuda.Event()
    launch()  # Keeps the GPU busy until the timed ones are queued.
    start.record()
    for _ in range(LAUNCHES):
        launch()
    end.record()
    end.synchronize()
    return cp.cuda.get_elapsed_time(start, end) * 1000 / LAUNCHES


def differs(got, want, allowed):
    if allowed == 0:
        return not cp.array_equal(got, want)
    got, want = got.astype(float), want.astype(float)
    return not ((got - want) ** 2).sum() <= allowed**2 * (want**2).sum()


def restore(outputs, before):
    for array, start in zip(outputs, before):
        array[...] = start


def find_wrong(launches, case, outputs, before):
    """The modules whose results are not nvcc's."""
    wanted, wrong = None, []
    for label, launch in launches.items():
        launch()
        wanted = wanted or [array.copy() for array in outputs]
        if any(differs(*pair, case.allowed) for pair in zip(outputs, wanted)):
            wrong.append(label)
        restore(outputs, before)
    return list(launches) if all(map(cp.array_equal, wanted, before)) else wrong


def prepare(modules, name, case, with_lengths):
    launches = {}
    for label, module in modules.items():
        kernel = module.get_function(name)
        # The peer puts what should be shared into global memory.
        if label == "peer" and launches["nvcc"].func.shared_size_bytes:
            continue
        arguments = (
            for_twin(case.parameters, with_lengths)
            if label.startswith("nvcc")
            else for_rust(case.parameters)
        )
        launches[label] = functools.partial(
            kernel, case.grid, case.block, tuple(arguments)
        )
    return launches


def time_folder(folder):
    """Prints a table, and returns whether all results were right."""
    paths = sorted(folder.glob("*.cubin"), key=lambda p: (p.stem != "nvcc", p.stem))
    modules = {path.stem: cp.RawModule(path=str(path)) for path in paths}
    ratios = {label: [] for label in modules if label != "nvcc"}
    print(f"\n| {folder.name} | nvcc, µs |", *(f"{label} |" for label in ratios))
    print("| --- " * (2 + len(ratios)) + "|")
    inputs, right = runpy.run_path(str(folder / "cases.py")), True
    cp.random.seed(1)
    for name, case in inputs["cases"]():
        launches = prepare(modules, name, case, inputs["TWINS_TAKE_LENGTHS"])
        outputs = [p.array for p in case.parameters if isinstance(p, Out)]
        before = [array.copy() for array in outputs]
        wrong = find_wrong(launches, case, outputs, before)
        right &= not wrong
        rounds = [
            {label: microseconds(f) for label, f in launches.items()}
            for _ in range(ROUNDS)
        ]
        restore(outputs, before)
        times = {
            label: statistics.median(r[label] for r in rounds) for label in launches
        }
        cells = dict.fromkeys(ratios, "")
        for label in ratios.keys() & times.keys():
            ratios[label].append(times[label] / times["nvcc"])
            cells[label] = f"{ratios[label][-1]:.2f}" + " WRONG" * (label in wrong)
        print(
            f"| {name} | {times['nvcc']:.0f} |",
            *(f"{c} |" for c in cells.values()),
            flush=True,
        )
    means = map(statistics.geometric_mean, ratios.values())
    print("| geometric mean | |", *(f"{mean:.2f} |" for mean in means))
    return right


def main():
    print(cp.cuda.runtime.getDeviceProperties(0)["name"].decode())
    right = [time_folder(Path(folder)) for folder in sys.argv[1:]]
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
