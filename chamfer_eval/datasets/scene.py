"""What the pipeline knows of any benchmark."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from chamfer_eval.errors import UsageError
from chamfer_eval.paths import real_path


@dataclass(frozen=True)
class Clues:
    """What may reveal the scene: the inputs' paths, and the user's options."""

    pred: Path | None
    gt: Path | None
    scene: str | None = None
    folder: Path | None = None


@dataclass(frozen=True, eq=False)
class Scene:
    name: str
    files: tuple[Path, ...]
    unit: str
    values: dict[str, float]  # for those of a profile that say `scene`


class Dataset(Protocol):
    def recognise(self, gt: Path) -> str | None:
        """The scene whose official ground truth has this path."""

    def named(self, word: str) -> str | None:
        """The scene that a user means by this word, such as 24."""

    def mentioned(self, path: Path | None) -> str | None:
        """The scene that a file's name mentions, or else its nearest folder."""

    def find_scene(self, clues: Clues) -> Scene | None:
        """The scene with its companion files loaded, or None for a ground truth from elsewhere."""

    def rule(self, scene: Scene | None) -> str:
        """The signature's word on the companion files."""

    def caption(self, scene: Scene | None) -> str:
        """The title's word on them."""


def folders_around(clues: Clues, levels: int) -> list[Path]:
    """--dataset or else the ground truth's folder, and those above it; as written, then with links followed."""
    if clues.folder is not None and not clues.folder.is_dir():
        raise UsageError(f"--dataset {clues.folder}", "is not a folder", "Give the folder of the benchmark's files.")
    start = clues.folder / "file" if clues.folder else clues.gt
    paths = (Path(os.path.abspath(start)), real_path(start)) if start else ()
    return list(dict.fromkeys(folder for path in paths for folder in path.parents[:levels]))
