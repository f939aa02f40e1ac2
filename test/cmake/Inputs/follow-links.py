"""Prints the relative links and Cargo paths under a folder; fails at a broken one."""

import re
import sys
from pathlib import Path

folder = Path(sys.argv[1])
for name, link in {
    "*.md": r"\]\(([^):# ]+)[)#]",
    "Cargo.toml": r'path = "(.*?)"',
}.items():
    for page in sorted(folder.rglob(name)):
        for target in re.findall(link, page.read_text()):
            if not (page.parent / target).exists():
                sys.exit(f"{page}: {target} does not exist")
            print(f"{page.relative_to(folder)}: {target}")
