"""Tanks and Temples: a training scene's threshold, crop volume and official cameras."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from chamfer_eval.arrays import Counts, Flags, Floats
from chamfer_eval.datasets.scene import Clues, Scene, folders_around
from chamfer_eval.errors import InputError, MalformedError, UsageError, suggest
from chamfer_eval.io.guards import reading
from chamfer_eval.io.matrices import read_json, read_matrix
from chamfer_eval.io.text import parse_rows, read_text
from chamfer_eval.io.trajectories import read_centres

_TAUS = {"Barn": 0.01, "Caterpillar": 0.005, "Church": 0.025, "Courthouse": 0.025}
_TAUS |= {"Ignatius": 0.003, "Meetingroom": 0.01, "Truck": 0.005}
_NAMES = {name.lower(): name for name in _TAUS}
_ASK = "Pass --scene NAME to score it as that scene, or --scene none --tau X to score it without alignment or crop."


class Prism(msgspec.Struct, frozen=True):
    """Open3D's crop volume."""

    class_name: Literal["SelectionPolygonVolume"]
    orthogonal_axis: Literal["X", "Y", "Z", "x", "y", "z"]
    axis_min: float
    axis_max: float
    bounding_polygon: list[tuple[float, float, float]]

    def contains(self, points: Floats) -> Flags:
        """By the parity of the edges that cross to a point's left, with Open3D's rule for ties."""
        axis = "xyz".index(self.orthogonal_axis.lower())
        (u, v), w = (points[:, other].copy() for other in range(3) if other != axis), points[:, axis]
        corners, inside = np.delete(self.bounding_polygon, axis, axis=1), np.zeros(len(points), bool)
        for (au, av), (bu, bv) in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            if av != bv and (level := (av < v) != (bv < v)).any():
                inside ^= level & (au + (v - av) / (bv - av) * (bu - au) < u)
        return inside & (self.axis_min <= w) & (w <= self.axis_max)


@dataclass(frozen=True, eq=False)
class TntScene(Scene):
    crop: Prism
    colmap_to_scan: Floats
    cameras: Floats  # their centres, in the official COLMAP frame
    mapping_file: Path

    def video_frames(self) -> Counts:
        """The frame of the video, from 0, that each official image was taken from."""
        with reading(self.mapping_file):
            rows = parse_rows(read_text(self.mapping_file))
            frames = rows[2:].columns(2, "image")[:, 1]
            if len(frames) != len(self.cameras) or not ((frames >= 1) & (frames < 2**31)).all():
                raise MalformedError(f"does not give a frame for each of the scene's {len(self.cameras)} images")
            return frames.astype(np.int64) - 1


class TanksAndTemples:
    def recognise(self, gt: Path) -> str | None:
        return (
            _NAMES.get(gt.stem.lower()) if gt.suffix.lower() != ".json" and gt.with_suffix(".json").exists() else None
        )

    def named(self, word: str) -> str | None:
        return _NAMES.get(word.lower())

    def mentioned(self, path: Path | None) -> str | None:
        for part in reversed(Path(os.path.abspath(path)).parts if path else ()):
            for word in re.findall(r"[a-z]+", part.lower()):
                if word in _NAMES:
                    return _NAMES[word]
        return None

    def find_scene(self, clues: Clues) -> TntScene | None:
        if (name := self._name(clues)) is None:
            return None
        if clues.gt and clues.gt.stem.lower() == f"{name}_colmap".lower():
            raise InputError(
                clues.gt, "is the benchmark's example prediction, not its scan", f"Give {name}.ply instead."
            )
        crop_file, matrix_file, log_file = (
            _find(name, end, clues) for end in (".json", "_trans.txt", "_COLMAP_SfM.log")
        )
        mapping_file = crop_file.with_name(f"{name}_mapping_reference.txt")
        files = crop_file, matrix_file, log_file, *([mapping_file] if mapping_file.exists() else [])
        facts = _read_crop(crop_file), read_matrix(matrix_file), read_centres(log_file), mapping_file
        return TntScene(name, files, "m", {"tau": _TAUS[name]}, *facts)

    def rule(self, scene: Scene | None) -> str:
        return "crop:official" if scene else "crop:none"

    def caption(self, scene: Scene | None) -> str:
        return scene.name if scene else "voxels and F-score only, on no benchmark scene"

    def _name(self, clues: Clues) -> str | None:
        official = self.mentioned(clues.gt)
        if clues.scene is None:
            if (named := self.mentioned(clues.pred)) not in (None, official):
                cause = f"its path names the scene {named}, but the ground truth's names {official or 'none'}"
                raise UsageError(str(clues.pred), cause, _ASK)
            return official
        if clues.scene.lower() == "none":
            return None
        if (name := _NAMES.get(clues.scene.lower())) is None:
            raise UsageError(f"--scene {clues.scene}", "is not a training scene", suggest(clues.scene, _TAUS))
        if clues.gt and _NAMES.get(clues.gt.stem.lower(), name) != name:
            remedy = "Give the ground truth of that scene, or correct --scene."
            raise UsageError(f"--scene {clues.scene}", f"contradicts the ground truth {clues.gt}", remedy)
        return name


def _find(scene: str, ending: str, clues: Clues) -> Path:
    for folder in folders_around(clues, 1):
        for file in sorted([*folder.glob(f"*{ending[-4:]}"), *folder.glob(f"{scene}/*{ending[-4:]}")]):
            if file.name.lower() == f"{scene}{ending}".lower():
                return file
    raise InputError(
        clues.folder or clues.gt or "gt",
        f"the scene {scene} is scored with its companion files, but {scene}{ending} was not found",
        "It comes with the benchmark's training data. Put it beside the scan, or pass --dataset DIR. "
        "For data of your own, pass --scene none --tau X.",
    )


def _read_crop(path: Path) -> Prism:
    with reading(path):
        try:
            crop = msgspec.convert(read_json(path), Prism, strict=False)
        except msgspec.ValidationError as error:
            raise MalformedError(f"is not a crop volume: {error}") from None
        if (
            len(crop.bounding_polygon) < 3
            or not np.isfinite(crop.bounding_polygon).all()
            or not crop.axis_min < crop.axis_max
        ):
            raise MalformedError("is a crop volume that holds nothing")
        return crop
