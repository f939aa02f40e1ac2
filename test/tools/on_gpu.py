"""Runs the last step of a GPU test, or packs it to run on another machine.

usage: on_gpu.py FOLDER COMMAND...

COMMAND runs in FOLDER, and may use only what is in there, python3 and gpu.py.
With PTXFORGE_GPU_BUNDLE set, FOLDER and COMMAND are instead added to that
folder, whose run.py then runs them all.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

TOOLS = Path(__file__).parent


def pack(folder: Path, command: list[str], bundle: Path) -> None:
    name = "-".join(folder.parts[-3:]).replace("-Output", "").replace(".tmp", "")
    shutil.copytree(folder, bundle / name, dirs_exist_ok=True)
    with (bundle / name / "commands").open("a") as commands:
        print(shlex.join(command), file=commands)
    shutil.copy(TOOLS / "gpu.py", bundle)
    shutil.copy(TOOLS / "run_bundle.py", bundle / "run.py")


def main() -> int:
    folder, command = Path(sys.argv[1]).resolve(), sys.argv[2:]
    if bundle := os.environ.get("PTXFORGE_GPU_BUNDLE"):
        pack(folder, command, Path(bundle))
        return 0
    return subprocess.run(command, cwd=folder, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
