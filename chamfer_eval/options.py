"""What the caller asks for beyond the profile."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from chamfer_eval.errors import UsageError, suggest
from chamfer_eval.geometry import MAX_POINTS

PathLike: TypeAlias = str | os.PathLike[str]
Normalization: TypeAlias = Literal["none", "cube", "sphere", "diagonal"]
Align: TypeAlias = Literal["none", "icp", "icp-scale", "paired", "global"]
Distance: TypeAlias = Literal["points", "surface"]
Listing: TypeAlias = str | float | Sequence[str | float]  # a list, or one item, or items with commas between


@dataclass(frozen=True)
class Options:
    """See `evaluate` for what each means."""

    profile: PathLike | dict[str, Any] = "default"
    tau: Listing | None = None
    set: Mapping[str, Any] | None = None
    metrics: Listing | None = None
    samples: int | None = None
    seed: int = 0
    threads: int | None = None
    scale: float = 1.0
    gt_scale: float = 1.0
    transform: Any = None
    align: Align | None = None
    normalize: Normalization | None = None
    distance: Distance | None = None
    occupancies: PathLike | None = None
    image_size: tuple[int, int] | str | None = None
    dataset: PathLike | None = None
    scene: str | int | None = None
    trajectory: PathLike | None = None
    cameras: PathLike | None = None
    masks: Any = None
    floor: bool = True
    error_maps: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.profile, str | os.PathLike | dict):
            raise UsageError(f"profile={self.profile!r}", "is not valid", "Give a name, a path, or a result's profile.")
        if not isinstance(self.set or {}, Mapping) or not all(isinstance(key, str) for key in self.set or {}):
            raise UsageError(f"set={self.set!r}", "is not a mapping from names", 'Write it as {"spacing": 0.4}.')
        require_number("--samples", 1 if self.samples is None else self.samples, Integral, 1, MAX_POINTS)
        require_number("--seed", self.seed, Integral, 0, 2**63 - 1)
        require_threads(self.threads)
        require_number("--scale", self.scale, Real, 1e-30, 1e30)
        require_number("--gt-scale", self.gt_scale, Real, 1e-30, 1e30)
        for name, kind in (("normalize", Normalization), ("align", Align), ("distance", Distance)):
            if (choice := getattr(self, name)) not in (None, *get_args(kind)):
                raise UsageError(f"--{name} {choice}", "is not a choice", suggest(choice, get_args(kind)))
        _ = self.canvas

    @property
    def canvas(self) -> tuple[int, int] | None:
        if self.image_size is None:
            return None
        found = re.fullmatch(
            r"([1-9]\d{0,8})[x,]([1-9]\d{0,8})", ",".join(items("--image-size", self.image_size)).lower()
        )
        if found is None:
            raise UsageError(f"--image-size {self.image_size}", "is not a width and a height", "Write it as 640x480.")
        return int(found[1]), int(found[2])

    @property
    def transform_file(self) -> Path | None:
        return Path(self.transform) if isinstance(self.transform, str | os.PathLike) else None


def require_threads(threads: int | None) -> int | None:
    require_number("--threads", 1 if threads is None else threads, Integral, 1, 4096)
    return threads


def require_number(option: str, value: Any, kind: type, low: float, high: float) -> None:
    if not (issubclass(type(value), kind) and low <= value <= high):
        what = "a whole number" if kind is Integral else "a number"
        raise UsageError(f"{option} {value}", "is not valid", f"Give {what} from {low:g} to {high:.3g}.")


def items(option: str, listing: Listing) -> list[str]:
    entries = np.array(listing, object).ravel()
    found = [item.strip() for entry in entries for item in str(entry).split(",") if item.strip()]
    if not found:
        raise UsageError(option, "is empty", "Give one or more, with commas between them.")
    return found
