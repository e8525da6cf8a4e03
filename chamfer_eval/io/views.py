"""The cameras and foreground masks of a preprocessed scan, in the layout of IDR, NeuS and 2DGS."""

from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from chamfer_eval.arrays import Bytes, Floats
from chamfer_eval.errors import InputError, MalformedError
from chamfer_eval.io.guards import reading
from chamfer_eval.io.images import opened
from chamfer_eval.io.matrices import as_matrix
from chamfer_eval.io.npz import Archive


@dataclass(frozen=True)
class View:
    projection: Floats  # 3x4, from the world to pixels
    to_world: Floats  # 4x4, from the normalised frame
    mask_file: Path

    def read_mask(self) -> Bytes:
        """The blue channel, which the reference scripts read."""
        with reading(self.mask_file):
            with opened(self.mask_file) as image:
                mask = np.asarray(image if image.mode == "L" else image.convert("RGB").getchannel("B"))
            rows = self.projection[:, :3]
            middle, size = rows[:2] @ rows[2] / (rows[2] @ rows[2]), mask.shape[::-1]
            if not (np.abs(middle / size - 0.5) < 0.2).all():
                cause = "is {} x {}, but its camera's images are about {:.0f} x {:.0f}".format(*size, *2 * middle)
                raise MalformedError(cause, "Give the full-size masks that go with these cameras.")
            return mask


def read_views(cameras: Path, masks: Path | None) -> list[View]:
    """View i has the i-th mask, by name."""
    with reading(cameras):
        arrays = Archive(cameras)
        numbers = list(takewhile(lambda i: {f"world_mat_{i}", f"scale_mat_{i}"} <= arrays.keys(), count()))
        if not numbers:
            raise MalformedError("has no world_mat_0 and scale_mat_0", "Give the cameras.npz of the preprocessed scan.")
        matrices = [(as_matrix(arrays[f"world_mat_{i}"])[:3], as_matrix(arrays[f"scale_mat_{i}"])) for i in numbers]
    folder = masks or cameras.parent / "mask"
    files = sorted(path for path in folder.glob("*.[pP][nN][gG]") if not path.name.startswith("."))
    if len(files) != len(numbers):
        cause = f"holds {len(files)} PNG masks, but {cameras} has {len(numbers)} views"
        raise InputError(folder, cause, "Give the scan's mask folder with --masks DIR.")
    return [View(*pair, file) for pair, file in zip(matrices, files, strict=True)]
