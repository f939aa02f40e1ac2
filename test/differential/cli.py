"""Compares generated kernels on a GPU with the same source on the CPU."""

import argparse
import json
import math
import os
import shutil
import sys
from pathlib import Path

from .kernel import Case
from .report import report
from .run import Settings, run
from .shrink import candidates
from .tools import BuildError
from .trial import DEVICES


def names(text):
    return text.split(",")


def counts_by_family(options):
    from .generators import FAMILIES

    chosen = options.families or list(FAMILIES)
    if unknown := [name for name in chosen if name not in FAMILIES]:
        sys.exit(
            f"error: no family is called {unknown[0]}; there are {', '.join(FAMILIES)}"
        )
    whole = sum(FAMILIES[name].share for name in chosen)
    return {
        name: max(
            options.least, math.ceil(options.kernels * FAMILIES[name].share / whole)
        )
        for name in chosen
    }


def write_run(options):
    # The generators are not in reach where a run is only run.
    from . import pack

    if options.folder.exists():
        sys.exit(f"error: {options.folder} exists")
    if options.command == "shrink":
        failures = json.loads((options.report / "failures.json").read_text())
        modules = pack.modules_of_cases(candidates(failures, options.most))
    elif options.case:
        modules = pack.modules_of_cases(options.case)
    else:
        modules = pack.random_modules(options.seed, counts_by_family(options))
    count = pack.pack(options.folder, modules, options.gpu, options.jobs)
    if options.with_linker:
        pack.add_linker(options.folder, shutil.which("ptxld"))
    print(f"packed {count} kernels")
    return 0


def run_packed(options):
    if not (options.folder / "run.json").exists():
        sys.exit(f"error: {options.folder} holds no run")
    if unknown := set(options.devices) - set(DEVICES):
        sys.exit(
            f"error: no device is called {min(unknown)}; there are {', '.join(DEVICES)}"
        )
    options.folder = options.folder.resolve()
    settings = Settings(
        **{name: getattr(options, name) for name in Settings.__annotations__}
    )
    outcome = run(settings, lambda outcome: report(settings, outcome, options.output))
    return 1 if outcome.failures or not outcome.kernels else 0


def parser():
    main = argparse.ArgumentParser(prog="differential", description=__doc__)
    commands = main.add_subparsers(dest="command", required=True)
    pack = commands.add_parser("pack", help="generate kernels, and write a run")
    shrink = commands.add_parser(
        "shrink", help="write a run of the parts of failed kernels"
    )
    run = commands.add_parser("run", help="link and run, and report the failures")

    shrink.add_argument("report", type=Path, help="the output of a run")
    shrink.add_argument(
        "--most", type=int, default=100, help="how many kernels to shrink"
    )
    for command in (pack, shrink, run):
        command.add_argument("folder", type=Path, help="the run")
        command.add_argument(
            "-j", "--jobs", type=int, default=len(os.sched_getaffinity(0))
        )
    for command in (pack, shrink):
        command.set_defaults(action=write_run)
        command.add_argument("--gpu", default="sm_90")
        command.add_argument(
            "--with-linker", action="store_true", help="put ptxld into the run"
        )
    for command in (pack, run):
        command.add_argument(
            "--families", type=names, help="only these, with commas between"
        )
    pack.add_argument("--seed", type=int, default=1)
    pack.add_argument("--kernels", type=int, default=1000)
    pack.add_argument(
        "--least", type=int, default=1, help="the fewest kernels of a family"
    )
    pack.add_argument(
        "--case", type=Case.parse, action="append", help="only the kernel of this name"
    )

    run.set_defaults(action=run_packed)
    run.add_argument(
        "-o", "--output", type=Path, required=True, help="a folder for the failures"
    )
    run.add_argument(
        "--devices",
        type=names,
        default="ptxas,jit",
        help=f"some of {','.join(DEVICES)}",
    )
    run.add_argument(
        "--alternate", action="store_true", help="give each link to one device, in turn"
    )
    run.add_argument("--linker", help="in place of the run's own, or that on PATH")
    run.add_argument(
        "--link-arg", dest="link_args", action="append", default=[], metavar="ARG"
    )
    run.add_argument(
        "--patience", type=float, default=5, help="the seconds that make a hang"
    )
    run.add_argument(
        "--time-limit",
        type=float,
        default=math.inf,
        help="start nothing new after so many seconds",
    )
    return main


def main():
    options = parser().parse_args()
    try:
        return options.action(options)
    except (BuildError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        return 130
