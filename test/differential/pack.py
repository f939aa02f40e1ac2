"""Writes a run: a folder that needs neither LLVM nor Rust.

run.json, inputs.bin   the GPU's name; the table of inputs
modules/N/             kernels, their oracle, and for Rust what rustc made of them
libraries/             Rust's libraries
cpu_worker             runs the oracles
differential/          this package, with gpu.py
ptxld.gz               the linker, if it was asked for
"""

import gzip
import itertools
import json
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import host
from .generators import FAMILIES, PRELUDES, generate, inputs
from .kernel import Case, Module
from .rust_routes import Routes
from .tools import BuildError

PACKAGE = Path(__file__).parent


def distinct_kernels(family, seed):
    seen = set()
    for index in itertools.count():
        kernel, code = generate(Case(family, seed, index))
        if code not in seen:
            seen.add(code)
            yield kernel


def module_of(kernels):
    language = FAMILIES[kernels[0].case.family].language
    return Module(language, PRELUDES[language], kernels)


def random_modules(seed, counts):
    """Mixes the families, so that a run that is cut short has some of each."""
    plan = []
    for family, count in counts.items():
        most = FAMILIES[family].in_module
        plan += [
            (at / count, family, min(most, count - at)) for at in range(0, count, most)
        ]
    sources = {family: distinct_kernels(family, seed) for family in counts}
    for _, family, count in sorted(plan):
        yield module_of(list(itertools.islice(sources[family], count)))


def modules_of_cases(cases):
    for family, group in itertools.groupby(
        sorted(set(cases)), lambda case: case.family
    ):
        kernels, most = (
            [generate(case)[0] for case in group],
            FAMILIES[family].in_module,
        )
        yield from (
            module_of(kernels[at : at + most]) for at in range(0, len(kernels), most)
        )


def without_refused(module, library):
    """The kernels that compile for the CPU, whose backend has its own faults."""
    try:
        host.compile_ir(module.reference(), library)
    except BuildError as error:
        kernels, half = module.kernels, len(module.kernels) // 2
        if not half:
            print(
                f"warning: no oracle for {kernels[0].name}: {str(error)[:200]}",
                file=sys.stderr,
            )
            return []
        parts = (kernels[:half], kernels[half:])
        return [k for part in parts for k in without_refused(module_of(part), library)]
    return module.kernels


def compile_oracle(module, library):
    kernels = without_refused(module, library)
    if kernels is not module.kernels:
        module.kernels = kernels or sys.exit("error: no kernel of a module compiles")
        host.compile_ir(module.reference(), library)


def compile_module(module, folder, routes):
    folder.mkdir(parents=True)
    if module.language == "rs":
        routes.compile(module.reference(), folder)
    else:
        compile_oracle(module, folder / "oracle.so")
    for kernel in module.kernels:
        kernel.cpu_errs, kernel.reference = bool(kernel.reference), ""
    module.write(folder)
    return len(module.kernels)


def add_linker(folder, linker):
    (folder / "ptxld.gz").write_bytes(gzip.compress(Path(linker).read_bytes(), 6))


def pack(folder, modules, gpu, jobs):
    """Returns the number of kernels."""
    folder.mkdir(parents=True)
    (folder / "run.json").write_text(json.dumps({"gpu": gpu}))
    (folder / "inputs.bin").write_bytes(inputs.table())
    host.compile_worker(folder / "cpu_worker")
    shutil.copytree(
        PACKAGE,
        folder / PACKAGE.name,
        ignore=shutil.ignore_patterns("*.test", "__pycache__"),
    )
    shutil.copy(PACKAGE.parent / "tools/gpu.py", folder / PACKAGE.name)
    routes, started = None, []
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(jobs) as pool:
        for i, module in enumerate(modules):
            if module.language == "rs" and not routes:
                routes = Routes(gpu, Path(scratch), folder / "libraries")
            started.append(
                pool.submit(compile_module, module, folder / f"modules/{i:04}", routes)
            )
        return sum(job.result() for job in started)
