"""Times programs that use std: building them with warm caches, and running them."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import duration, header, measure, row

HERE = Path(__file__).parent
HELLO = 'fn main() { println!("Hello, {}!", std::env::args().count()); }'
# Each has code of its own, and every tenth panics.
TEST = """
#[test] {attribute}
fn test_{n}() {{
    let words: Vec<String> = (0..{n} + 5).map(|i| format!("{{i}}-{n}")).collect();
    let places: HashMap<&str, usize> = words.iter().map(|w| &**w).zip(0..).collect();
    assert_eq!(places.get("3-{n}"), Some(&{expected}));
}}
"""


def hundred_tests() -> str:
    return "use std::collections::HashMap;" + "".join(
        TEST.format(n=n, attribute="", expected=3)
        if n % 10
        else TEST.format(n=n, attribute="#[should_panic]", expected=4)
        for n in range(100)
    )


def build(folder: Path, gpu: str) -> None:
    (folder / "hello.rs").write_text(HELLO)
    (folder / "tests.rs").write_text(hundred_tests())
    for path in (
        HERE / "host_calls.rs",
        HERE / "measure.py",
        HERE / "time_programs.py",
    ):
        shutil.copy(path, folder)
    shutil.copy(shutil.which("ptxrun") or sys.exit("ptxrun is not on PATH"), folder)
    header("program", "ptxcc", "kB of PTX")
    for name, flags in ("hello", []), ("tests", ["--test"]), ("host_calls", []):
        source, module = folder / f"{name}.rs", folder / f"{name}.ptx"
        cost = measure("ptxcc", f"-arch={gpu}", *flags, source, "-o", module)
        row(name, duration(cost.seconds), module.stat().st_size // 1000)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", default="sm_90")
    parser.add_argument("--pack", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.pack or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        build(folder, args.gpu)
        if args.pack:
            return 0
        return subprocess.call([sys.executable, "time_programs.py"], cwd=folder)


if __name__ == "__main__":
    sys.exit(main())
