"""Finds the fewest steps of a kernel with which it still fails.

A kernel has few steps, so one run can try every subset of them. That matters
when the GPU is in another machine than the compilers.
"""

from .kernel import Case
from .report import simplest


def candidates(failures, most):
    """Each part of the `most` simplest failing kernels, and each whole."""
    cases = []
    for first, *_ in simplest(failures)[:most]:
        case, every = Case.parse(first["kernel"]), (1 << len(first["steps"])) - 1
        cases += [
            case._replace(dropped=bits)
            for bits in range(every)
            if bits & case.dropped == case.dropped
        ]
    return cases
