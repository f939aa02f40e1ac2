"""Sums up a run of .ci/run, and fails if a step or a test did.

The folder holds NAME.status for each step, and NAME.json if the step ran lit.
A step without tests counts as one test. A test that no step ran counts as
failed, unless it needs a GPU.
"""

import json
import sys
from pathlib import Path


def main(results: Path) -> int:
    passed: list[str] = []
    failed: list[str] = []
    unsupported: set[str] = set()
    for status in sorted(results.glob("*.status")):
        step, report = status.stem, status.with_suffix(".json")
        tests = json.loads(report.read_text())["tests"] if report.exists() else []
        failures_before = len(failed)
        for test in tests:
            name = test["name"].partition(" :: ")[2]
            if test["code"] == "PASS":
                passed.append(name)
            elif test["code"] == "UNSUPPORTED":
                unsupported.add(name)
            elif test["code"] != "EXCLUDED":
                failed.append(f"{name} ({step})")
        if status.read_text().strip() != "0":
            if len(failed) == failures_before:
                failed.append(f"the step {step}")
        elif not tests:
            passed.append(step)

    never_run = unsupported.difference(passed)
    skipped = {name for name in never_run if name.startswith("gpu/")}
    failed += [f"{name} (skipped)" for name in sorted(never_run - skipped)]
    for name in failed:
        print("FAILED:", name)
    tail = f", {len(skipped)} skipped" if skipped else ""
    print(f"{len(passed)} passed, {len(failed)} failed{tail}")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
