"""What the pipeline knows of any benchmark."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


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


class Dataset(Protocol):
    def recognise(self, gt: Path) -> str | None:
        """The scene whose official ground truth has this path."""

    def find_scene(self, clues: Clues) -> Scene | None:
        """The scene with its companion files loaded, or None for a ground truth from elsewhere."""

    def rule(self, scene: Scene | None) -> str:
        """The signature's word on the companion files."""

    def caption(self, scene: Scene | None) -> str:
        """The title's word on them."""
