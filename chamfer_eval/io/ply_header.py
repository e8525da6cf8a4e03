"""What a PLY file says that it holds."""

import re
from dataclasses import dataclass, field
from mmap import mmap
from typing import Any

import numpy as np

from chamfer_eval.errors import MalformedError

_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "bool": "u1"}
_TYPES |= {"half": "f2", "float": "f4", "double": "f8"}
_TYPES |= {np.dtype(code).name: code for code in ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8")}
_MAX_BYTES = 1 << 20


@dataclass(frozen=True)
class Property:
    name: str
    dtype: np.dtype[Any]
    length_dtype: np.dtype[Any] | None = None  # set for a list


@dataclass(frozen=True)
class Element:
    name: str
    count: int
    properties: list[Property] = field(default_factory=list)


@dataclass(frozen=True)
class Header:
    binary: bool
    elements: list[Element]
    size: int  # in bytes


def parse_header(data: mmap) -> Header:
    start = data[:_MAX_BYTES]
    end = re.search(rb"(?i)[\r\n][ \t]*end_header[ \t]*(\r?\n|\r|$)", start)
    lines = start[: end.start() if end else 64].decode("utf-8-sig", "replace").strip().lower().splitlines()
    if not lines or lines[0].strip() != "ply":
        raise MalformedError(
            "is not a PLY file: it does not begin with 'ply'", "Check its extension, or export it again."
        )
    if end is None:
        raise MalformedError("is truncated: its header has no end_header")
    encoding, elements = None, list[Element]()
    for line in lines[1:]:
        match line.split():
            case ["format", name, *_] if name in _ORDERS:
                encoding = name
            case ["element", name, count] if re.fullmatch(r"[0-9]{1,18}", count):
                elements.append(Element(name, int(count)))
            case ["property", "list", length, kind, name] if encoding and elements and _is_list(length, kind):
                elements[-1].properties.append(Property(name, _dtype(encoding, kind), _dtype(encoding, length)))
            case ["property", kind, name] if encoding and elements and kind in _TYPES:
                elements[-1].properties.append(Property(name, _dtype(encoding, kind)))
            case ["format" | "element" | "property", *_]:  # any other line is a comment, marked or not
                raise MalformedError(f"has a header line that cannot be understood: {line[:60]!r}")
    if encoding is None:
        raise MalformedError("has no format line in its header")
    for names in ([e.name for e in elements], *([p.name for p in e.properties] for e in elements)):
        if repeated := [name for name in ("vertex", "face", "x", "y", "z") if names.count(name) > 1]:
            raise MalformedError(f"declares {repeated[0]!r} twice in its header")
    return Header(encoding != "ascii", elements, end.end())


def _is_list(length: str, kind: str) -> bool:
    return kind in _TYPES and length in _TYPES and not _TYPES[length].startswith("f")


def _dtype(encoding: str, kind: str) -> np.dtype[Any]:
    return np.dtype(_ORDERS[encoding] + _TYPES[kind])
