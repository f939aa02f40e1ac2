"""Lets `python3 FOLDER` run this package, in the source tree or in a packed run."""

import sys
from pathlib import Path

PARENT = Path(__file__).resolve().parent.parent
sys.path[:1] = [str(PARENT), str(PARENT / "tools")]

from differential.cli import main  # noqa: E402

if __name__ == "__main__":
    sys.exit(main())
