"""The DTU MVS data set: a scan's bounding box, observation mask and ground plane."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chamfer_eval.arrays import Flags, Floats
from chamfer_eval.datasets.scene import Clues, Scene, folders_around
from chamfer_eval.errors import InputError, MalformedError, UsageError
from chamfer_eval.geometry import Box
from chamfer_eval.io.guards import reading
from chamfer_eval.paths import real_path

_OFFICIAL = re.compile(r"stl(\d{3})_total", re.IGNORECASE)
_MENTION = re.compile(r"scan[_-]?(\d+)(?!\d|d(?![a-z]))|stl(\d{3})_total|(?<!\d)(\d{3})_l\d", re.IGNORECASE)
_WORD = re.compile(r"(?:scan|stl)?[_-]?(\d{1,9})", re.IGNORECASE)
_SCANS = range(1, 129)
_MASK_FOLDERS = {"sampleset", "mvsdata", "obsmask"}  # without case or punctuation
_ASK = "Pass --scene ID to score it as that DTU scan, with its masks, or --scene none to score it without masks."


@dataclass(frozen=True, eq=False)
class DtuScan(Scene):
    box: Box
    observed: Flags  # (nx, ny, nz); voxel 0 is centred on the box's low corner
    voxel: float
    plane: Floats

    def grown_box(self, margin: float) -> Box:
        """DTUeval-python's margins really are unequal."""
        return Box(self.box.low - margin, self.box.high + 2 * margin)


class Dtu:
    def recognise(self, gt: Path) -> str | None:
        number = _official(gt)
        return None if number is None else f"scan{number}"

    def named(self, word: str) -> str | None:
        found = _WORD.fullmatch(word)
        return found and f"scan{int(found[1])}"

    def mentioned(self, path: Path | None) -> str | None:
        number = _mentioned(path)
        return None if number is None else f"scan{number}"

    def find_scene(self, clues: Clues) -> DtuScan | None:
        number = _scan_number(clues)
        return None if number is None else _load(number, clues)

    def rule(self, scene: Scene | None) -> str:
        return "masks:official" if scene else "masks:none"

    def caption(self, scene: Scene | None) -> str:
        return f"{scene.name} with its official masks" if scene else "the paper's protocol, with no masks applied"


def _official(gt: Path | None) -> int | None:
    found = gt and (_OFFICIAL.search(gt.name) or _OFFICIAL.search(real_path(gt).name))
    return int(found[1]) if found else None


def _mentioned(path: Path | None) -> int | None:
    for part in reversed(Path(os.path.abspath(path)).parts if path else ()):
        if (found := _MENTION.search(part)) and (number := int(found[found.lastindex or 0])) in _SCANS:
            return number
    return None


def _scan_number(clues: Clues) -> int | None:
    official = _official(clues.gt)
    if clues.scene is not None:
        if clues.scene.lower() == "none":
            return None
        found = _WORD.fullmatch(clues.scene)
        if found is None:
            raise UsageError(f"--scene {clues.scene}", "is not a DTU scan", "Write it as 24 or scan24, or none.")
        if official not in (None, int(found[1])):
            cause = f"contradicts the ground truth {clues.gt}, which is scan {official}"
            raise UsageError(f"--scene {clues.scene}", cause, "Give the ground truth of that scan, or correct --scene.")
        return int(found[1])
    named = _mentioned(clues.pred)
    if named is not None and named != official:
        other = "is not named like a DTU scan (stlNNN_total)" if official is None else f"is scan {official}"
        raise UsageError(str(clues.pred), f"its path names DTU scan {named}, but the ground truth {other}", _ASK)
    if official is None and clues.folder is not None:
        raise UsageError("--dataset", "is given, but the ground truth's name does not tell which scan it is", _ASK)
    return official


def _load(number: int, clues: Clues) -> DtuScan:
    mask_file, plane_file = (_find(name, number, clues) for name in (f"ObsMask{number}_10.mat", f"Plane{number}.mat"))
    with reading(mask_file):
        observed, corners, voxel = _variables(mask_file, "ObsMask", "BB", "Res")
        if observed.ndim != 3 or corners.shape != (2, 3) or voxel.size != 1 or not voxel.item() > 0:
            raise MalformedError("does not hold a 3D ObsMask, a 2x3 BB and a positive Res")
    with reading(plane_file):
        (plane,) = _variables(plane_file, "P")
        if plane.size != 4:
            raise MalformedError("does not hold the four coefficients of a plane")
    box = Box(*corners.astype(np.float32).astype(float))  # rounded as DTUeval-python rounds it
    files = mask_file, plane_file
    return DtuScan(
        f"scan{number}", files, "mm", {}, box, observed != 0, float(voxel.item()), plane.astype(float).ravel()
    )


def _find(name: str, number: int, clues: Clues) -> Path:
    """Look around --dataset, or else the ground truth. The two downloads are often unpacked side by side, unmerged."""
    for root in folders_around(clues, 5):
        for file in _files_below(root):
            if file.name.lower() == name.lower():
                return file
    raise InputError(
        clues.folder or clues.gt or "gt",
        f"DTU scan {number} is scored with its masks, but ObsMask/{name} was not found",
        "It is in DTU's SampleSet.zip (under MVS Data/ObsMask), not in Points.zip. Unpack it beside Points/, or pass "
        "--dataset DIR. To score without masks, pass --scene none.",
    )


def _files_below(folder: Path, depth: int = 4) -> Iterator[Path]:
    with suppress(OSError):
        for name in sorted(os.listdir(folder)):
            if name.lower().endswith(".mat"):
                yield folder / name
            elif depth and re.sub(r"[\W_]", "", name.lower()) in _MASK_FOLDERS:
                yield from _files_below(folder / name, depth - 1)


def _variables(path: Path, *names: str) -> list[Floats]:
    from scipy.io import loadmat

    try:
        content = loadmat(path, variable_names=names)
    except Exception as error:  # SciPy reports a damaged file with half a dozen types
        raise MalformedError(f"is not a readable MATLAB file ({error})", "Take it from SampleSet.zip again.") from None
    for name in names:
        if name not in content or content[name].dtype.kind not in "fiub":
            raise MalformedError(f"has no numeric variable {name}", "Take it from SampleSet.zip again.")
    return [content[name] for name in names]
