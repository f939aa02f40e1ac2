"""Sums up a run, and writes each kind of failure as a file with one kernel."""

import functools
import json
import shlex
import textwrap

from .kernel import ROW, Case, Module

MOST_FILES = 300


def words(data):
    """Little-endian words, as the files of test/gpu give them."""
    return " ".join(data[at : at + 8][::-1].hex() for at in range(0, len(data), 8))


def kept_steps(failure):
    return Case.parse(failure["kernel"]).kept(failure["steps"])


def simplest(failures):
    """The failures of each kernel, simplest first, but for those that have all
    the steps of a simpler one, and so most likely its cause."""
    by_kernel = {}
    for failure in failures:
        by_kernel.setdefault(failure["kernel"], []).append(failure)
    chosen = []
    for group in sorted(
        by_kernel.values(), key=lambda group: len(kept_steps(group[0]))
    ):
        steps = {
            *kept_steps(group[0]),
            Case.parse(group[0]["kernel"]).family,
            group[0]["kind"],
        }
        if not any(earlier <= steps for earlier, _ in chosen):
            chosen.append((steps, group))
    return [group for _, group in chosen]


def results(failure):
    """Both results, from the first word in which they differ."""
    right, got = (bytes.fromhex(failure[key]) for key in ("right", "got"))
    start = next(i for i, (a, b) in enumerate(zip(right, got)) if a != b) // 8 * 8
    return [
        f"{label}, from byte {start}: {words(data[start : start + 32])}"
        for label, data in (("Right", right), ("Got", got))
    ]


def describe(kernel, group, table, link_args):
    first = group[0]
    lines = [
        f"Steps: {'; '.join(kept_steps(first))}",
        f"Fails in: {', '.join(failure['configuration'] for failure in group)}",
        *([f"Linked with: {shlex.join(link_args)}"] if link_args else []),
        f"Launch: {kernel.name}(input, results) with {kernel.threads} threads. Each has {ROW} bytes",
        f"  of inputs.bin, from row {kernel.first_row} on, and {kernel.stride} bytes of results, all zero at first.",
    ]
    if first["kind"] != "wrong":
        return [*lines, f"Outcome: {first['kind']}", *first["message"].splitlines()]
    lines.append(
        f"Wrong threads: {first['threads']}. For thread {first['thread']}, in hexadecimal:"
    )
    row = table[(kernel.first_row + first["thread"]) * ROW :][:ROW]
    for label, offset, size in dict.fromkeys(map(tuple, kernel.reads)):
        lines += textwrap.wrap(
            f"Input at {offset}, {label}: {words(row[offset : offset + size])}", 90
        )
    return lines + results(first)


def write_files(settings, groups, output):
    table = (settings.folder / "inputs.bin").read_bytes()
    read = functools.cache(lambda name: Module.read(settings.folder / "modules" / name))
    for group in groups:
        module = read(group[0]["module"])
        kernel = next(k for k in module.kernels if k.name == group[0]["kernel"])
        comment = "//" if module.language == "rs" else ";"
        head = "".join(
            f"{comment} {line}\n"
            for line in describe(kernel, group, table, settings.link_args)
        )
        (output / f"{kernel.name}.{module.language}").write_text(
            head + module.source([kernel])
        )


def report(settings, outcome, output):
    output.mkdir(parents=True, exist_ok=True)
    (output / "failures.json").write_text(json.dumps(outcome.failures))
    groups = simplest(outcome.failures)
    write_files(settings, groups[:MOST_FILES], output)
    for first, *_ in groups[:20]:
        print(
            f"{first['kind']}: {first['kernel']}, {first['configuration']}: {'; '.join(kept_steps(first))}"
        )
    for family, count in outcome.kernels.items():
        stages = [
            f"{stage} {s:.0f}"
            for (name, stage), s in outcome.seconds.items()
            if name == family
        ]
        print(f"{family}: {count} kernels; seconds: {', '.join(stages)}")
    for configuration in sorted({name for name, _ in outcome.counts}):
        counts = (
            f"{outcome.counts[configuration, verdict]} {verdict}"
            for verdict in ("passed", "failed", "not run")
        )
        print(f"{configuration}: {', '.join(counts)}")
    if outcome.modules_left:
        print(f"{outcome.modules_left} modules were left out")
    failed = len({failure["kernel"] for failure in outcome.failures})
    print(f"{outcome.kernels.total()} kernels, {failed} failed", flush=True)
