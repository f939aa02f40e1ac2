"""usage: includes.py FILE...

Holds the order of the folders: reports each #include of the project's own files
that docs/architecture.md does not allow. Paths are relative to the project.
"""

import re
import sys
from pathlib import Path, PurePosixPath

# Each may include those before it.
FOLDERS = ["support", "target", "passes", "linker", "driver"]
# What a subfolder may include of its own top folder, besides itself; `*` stands
# for those that are not listed. A top-level file may include any subfolder,
# unless the subfolders may include it.
INSIDE = {
    "target/*": ["Gpu.h", "PtxParts.h", "PtxText.h", "Target.h"],
    "target/backend": ["Gpu.h", "PtxText.h", "Target.h", "toolkit/"],
    "passes/*": ["Passes.h", "Passes.def", "PassOptions.h", "utils/"],
    "passes/pipeline": [""],
    "linker/*": ["Config.h"],
    "linker/resolve": ["Config.h", "input/"],
    "linker/parts": ["Config.h", "input/", "resolve/"],
    "linker/output": ["Config.h", "input/", "resolve/", "parts/"],
    "driver/*": ["Frontend.h"],
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def objection(user: PurePosixPath, used: PurePosixPath) -> str | None:
    top, other = user.parts[0], used.parts[0]
    if top not in FOLDERS:
        shipped = top == "runtime" and other in FOLDERS
        return "runtime/ is shipped without the sources" if shipped else None
    if other in ("llvm", "clang"):
        if other == "clang" and user.parts[:2] != ("driver", "clang"):
            return "only driver/clang/ uses Clang"
        return None
    if other in (".", "..") or (
        len(used.parts) == 1 and Path(user.parent, used).exists()
    ):
        return "name it from the project's folder"
    if used.parts[:2] == ("runtime", "host"):
        is_runner = user.parts[:2] == ("driver", "runner")
        return None if is_runner else "only driver/runner/ uses the host library"
    if other in ("test", "runtime"):
        return f"{other}/ is no part of the programs"
    if other not in FOLDERS or FOLDERS.index(other) < FOLDERS.index(top):
        return None
    if other != top:
        return f"{top}/ stands above {other}/"

    common = INSIDE.get(f"{top}/*", [])
    if len(user.parts) == 2:
        # Such a header lies under the subfolders, and must not lead back to them.
        if user.name not in common:
            return None
        allowed, who = common, str(user)
    else:
        folder = f"{top}/{user.parts[1]}"
        allowed, who = [*INSIDE.get(folder, common), f"{user.parts[1]}/"], f"{folder}/"
    if str(used.relative_to(top)).startswith(tuple(allowed)):
        return None
    return f"of {top}/, {who} may include only {', '.join(allowed)}"


def main(files: list[str]) -> int:
    status = 0
    for name in files:
        for number, line in enumerate(Path(name).read_text().splitlines(), 1):
            found = INCLUDE.match(line)
            why = found and objection(PurePosixPath(name), PurePosixPath(found[1]))
            if found and why:
                print(f"{name}:{number}: error: includes {found[1]}: {why}")
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
