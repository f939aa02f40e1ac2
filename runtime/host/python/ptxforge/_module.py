import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from cuda.core import Device

from . import _compiler, _driver
from ._kernel import Kernel
from ._types import Type


class Module:
    """Its kernels are its attributes, and also its items by name or symbol."""

    def __init__(self, build: Callable[[int], _compiler.Built], device: int) -> None:
        self._build, self._devices = build, dict[int, _driver.Loaded]()
        manifest = build(device).manifest
        self._types = manifest.get("types", {})
        self._kernels: dict[str, Kernel] = {}
        for entry in manifest["kernels"]:
            kernel = Kernel(self, entry, self._types)
            self._kernels |= {entry["name"]: kernel, kernel.name: kernel}
            if not kernel.name.startswith("_") or not hasattr(self, kernel.name):
                setattr(self, kernel.name, kernel)

    def _on(self, device: int) -> _driver.Loaded:
        if device not in self._devices:
            image, manifest = self._build(device)
            # The driver works out the stacks that are bounded.
            stacks = [kernel.get("stack") for kernel in manifest["kernels"]]
            least = max(
                (s["bytes"] for s in stacks if s and not s["bounded"]), default=0
            )
            self._devices[device] = _driver.load(image, device, least)
        return self._devices[device]

    def __iter__(self) -> Iterator[Kernel]:
        return iter(dict.fromkeys(self._kernels.values()))

    def __getitem__(self, name: str) -> Kernel:
        return self._kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        known = ", ".join(vars(self).get("_kernels", ()))
        raise AttributeError(f"no kernel is called {name}; there are: {known}")

    def dtype(self, name: str) -> Any:
        """The NumPy dtype of a struct that a kernel takes, with or without its path."""
        found = [
            full
            for full in self._types
            if full.endswith(f"::{name}") and not full.startswith(("&", "*"))
        ]
        if name not in self._types and len(found) != 1:
            raise KeyError(f"{name} names {len(found)} types of these kernels")
        return Type(name if name in self._types else found[0], self._types).dtype

    def __repr__(self) -> str:
        return "<kernels " + ", ".join(map(repr, self)) + ">"


def load(
    source: str | os.PathLike[str],
    *more: str | os.PathLike[str],
    gpu: str | None = None,
    options: Sequence[str] = (),
) -> Module:
    """Compiles sources with ptxcc, or reads a module that it has built.

    A source is a file that ptxcc takes, or the folder of a Cargo package. They are
    compiled for the current GPU, and again for any other kind that a launch needs, unless
    `gpu` names one, such as "sm_90a". `options` are further arguments for ptxcc.

    A built module is a .ptx, .cubin or .fatbin, with its manifest beside it as .json.
    """
    if isinstance(options, str):
        raise TypeError("options must be a list of arguments, not one string")
    paths = [Path(path).absolute() for path in (source, *more)]
    paths = [path / "Cargo.toml" if path.is_dir() else path for path in paths]
    if not more and paths[0].suffix.lower() in _compiler.IMAGES:
        image = _compiler.read(paths[0])
        return Module(lambda _: image, 0)
    built: dict[str, _compiler.Built] = {}

    def build(device: int) -> _compiler.Built:
        target = gpu or f"sm_{Device(device).arch}"
        if target not in built:
            built[target] = _compiler.build(paths, target, options)
        return built[target]

    return Module(build, 0 if gpu else Device().device_id)
