"""The manifest's types, and Python's values as the bytes that a kernel takes."""

import ctypes
import enum
import functools
import numbers
import struct
from collections.abc import Mapping, Sized
from typing import Any

import numpy

# The device crate's, and CUDA's.
TENSOR_MAPS = ("ptxforge::copy::TensorMap", "CUtensorMap_st")
BUFFERS = ("pointer", "reference", "slice", "out", "out_rows", "out_grid")
# Structs that stand for the numbers of array libraries.
_SMALL_FLOATS = {
    "__half": "float16",
    "half::binary16::f16": "float16",
    "__nv_bfloat16": "bfloat16",
    "half::bfloat::bf16": "bfloat16",
    "__nv_fp8_e4m3": "float8_e4m3fn",
    "__nv_fp8_e5m2": "float8_e5m2",
    "ptxforge::number::halves::f16": "float16",
    "ptxforge::number::halves::bf16": "bfloat16",
    "ptxforge::number::bytes::e4m3": "float8_e4m3fn",
    "ptxforge::number::bytes::e5m2": "float8_e5m2",
}
_PAIRS = {f"{name}x2": dtype for name, dtype in _SMALL_FLOATS.items()}


class Type:
    def __init__(self, name: str, table: Mapping[str, Any]) -> None:
        while table[name]["kind"] == "cell":
            name = table[name]["element"]
        self.name, self._table, self._entry = name, table, table[name]
        self.kind: str = self._entry["kind"]
        self.size: int = self._entry["size"]
        self.alignment: int = self._entry["alignment"]
        self.mutable: bool = self._entry.get("mutable", False)

    @functools.cached_property
    def element(self) -> "Type":
        return Type(self._entry["element"], self._table)

    @property
    def shares_writes(self) -> bool:
        """Whether it refers to atomics, which several parameters may."""
        return self.mutable and self.name.startswith("&") and self.name[1:5] != "mut "

    @functools.cached_property
    def fields(self) -> list[tuple[str, int, "Type"]]:
        return [
            (
                field["name"] or f"f{i}",
                field["offset"],
                Type(field["type"], self._table),
            )
            for i, field in enumerate(self._entry.get("fields", []))
        ]

    @functools.cached_property
    def scalar(self) -> str | None:
        """Its dtype's name, if it is one number."""
        if self.kind == "enum":
            return self.element.scalar
        if self.kind in ("int", "uint", "float"):
            return f"{self.kind}{self.size * 8}"
        named = {"bool": "bool", "char": "uint32", "pointer": "uint64"}
        return named.get(self.kind) or _SMALL_FLOATS.get(self.name)

    @functools.cached_property
    def run(self) -> tuple[str, int]:
        """It as so many numbers of one dtype; as bytes, if it is more varied."""
        if self.scalar and self.size <= 8:
            return self.scalar, 1
        if self.name in _PAIRS:
            return _PAIRS[self.name], 2
        if self.kind == "array" and self.size:
            name, count = self.element.run
            return name, count * (self.size // self.element.size)
        parts = [part for _, _, part in self.fields]
        if len({part.run[0] for part in parts}) == 1 and self.size == sum(
            part.size for part in parts
        ):
            return parts[0].run[0], sum(part.run[1] for part in parts)
        return "uint8", self.size

    @functools.cached_property
    def dtype(self) -> Any:
        """For NumPy and CuPy. A number that NumPy lacks is given as its bits."""
        if self.scalar and self.size <= 8:
            known = self.scalar in numpy.sctypeDict
            return numpy.dtype(self.scalar if known else f"u{self.size}")
        if self.kind == "array" and self.size:
            return numpy.dtype((self.element.dtype, self.size // self.element.size))
        if not self.fields:
            return numpy.dtype(f"V{self.size}")
        names, offsets, parts = zip(*self.fields)
        unique = [f"{n}_{i}" if n in names[:i] else n for i, n in enumerate(names)]
        formats = [part.dtype for part in parts]
        layout: Any = {"names": unique, "formats": formats, "offsets": offsets}
        return numpy.dtype(layout | {"itemsize": self.size})

    def encode(self, value: Any, what: str) -> bytes:
        """`what` names the value in an error."""
        if self.kind == "enum":
            return self._encode_enum(value, what)
        if self.scalar and not self.scalar.startswith("float8"):
            return self._encode_number(value, what)
        if isinstance(value, numpy.void) and value.dtype != self.dtype:
            raise TypeError(f"{what} must have dtype {self.dtype}, not {value.dtype}")
        if isinstance(value, bytes | numpy.void | ctypes.Structure | ctypes.Union):
            data = bytes(value.tobytes() if isinstance(value, numpy.void) else value)
            if len(data) != self.size:
                raise ValueError(f"{what} must have {self.size} bytes, not {len(data)}")
            return data
        if self.name in TENSOR_MAPS:
            raise self._wrong(value, what, "a ptxforge.TensorMap")
        if self.kind == "array":
            items = self._items(value, self.size // self.element.size, what)
            return b"".join(
                self.element.encode(item, f"{what}[{i}]")
                for i, item in enumerate(items)
            )
        if self.kind == "struct":
            return self._encode_struct(value, what)
        raise self._wrong(value, what, f"{self.size} bytes for {self.name}")

    def _wrong(self, value: Any, what: str, wanted: str = "") -> TypeError:
        given = type(value).__name__
        return TypeError(f"{what} must be {wanted or self.name}, not {given}")

    def _items(self, value: Any, count: int, what: str) -> Any:
        if not isinstance(value, tuple | list | numpy.ndarray):
            raise self._wrong(value, what)
        assert isinstance(value, Sized)
        if len(value) != count:
            raise ValueError(f"{what} must have {count} items, not {len(value)}")
        return value

    def _encode_struct(self, value: Any, what: str) -> bytes:
        names = [name for name, _, _ in self.fields]
        if isinstance(value, Mapping):
            if set(value) != set(names):
                raise ValueError(
                    f"{what} must have the keys {names}, not {list(value)}"
                )
            items = [value[name] for name in names]
        elif all(hasattr(value, name) for name in names):
            items = [getattr(value, name) for name in names]
        elif isinstance(value, complex) and len(names) == 2:
            items = [value.real, value.imag]
        else:
            items = self._items(value, len(names), what)
            # rustc may have moved the fields of a tuple.
            if sorted(names) == sorted(map(str, range(len(names)))):
                items = [items[int(name)] for name in names]
        data = bytearray(self.size)
        for (name, offset, part), item in zip(self.fields, items):
            data[offset : offset + part.size] = part.encode(item, f"{what}.{name}")
        return bytes(data)

    def _encode_enum(self, value: Any, what: str) -> bytes:
        modulus = 1 << self.size * 8
        values = {v["name"]: v["value"] % modulus for v in self._entry["values"]}
        name = value.name if isinstance(value, enum.Enum) else value
        if isinstance(name, str):
            if name in values:
                return int(values[name]).to_bytes(self.size, "little")
        else:
            data = self.element.encode(value, what)
            is_named = int.from_bytes(data, "little") in values.values()
            if is_named or not self._entry["restricted"]:
                return data
        raise ValueError(f"{what} must be one of {', '.join(values)}, not {value!r}")

    def _encode_number(self, value: Any, what: str) -> bytes:
        is_bool = isinstance(value, bool | numpy.bool_)
        if self.kind == "char":
            if not isinstance(value, str) or len(value) != 1:
                raise self._wrong(value, what)
            return value.encode("utf-32-le")
        if is_bool != (self.kind == "bool"):
            raise self._wrong(value, what)
        if is_bool or self.kind in ("int", "uint", "pointer"):
            if not (is_bool or isinstance(value, numbers.Integral)):
                raise self._wrong(value, what)
            try:
                return int(value).to_bytes(
                    self.size, "little", signed=self.kind == "int"
                )
            except OverflowError:
                raise OverflowError(
                    f"{what} is {value}, which {self.name} cannot hold"
                ) from None
        if not isinstance(value, numbers.Real) or self.size > 8:
            raise self._wrong(value, what)
        try:
            if self.scalar != "bfloat16":
                return struct.pack({2: "<e", 4: "<f", 8: "<d"}[self.size], value)
            bits = int.from_bytes(struct.pack("<f", value), "little")
        except OverflowError:
            raise OverflowError(
                f"{what} is {value}, which {self.name} cannot hold"
            ) from None
        # To the nearest, and on a tie to even; a NaN stays one.
        rounding = 0 if value != value else 0x7FFF + (bits >> 16 & 1)
        return (bits + rounding >> 16).to_bytes(2, "little")
