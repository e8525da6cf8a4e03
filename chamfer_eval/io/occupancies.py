"""Points of a volume that are known to be inside or outside a shape, as in Occupancy Networks' `points.npz`."""

from pathlib import Path

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.geometry import Occupancies
from chamfer_eval.io.checks import Numbers, checked
from chamfer_eval.io.guards import reading
from chamfer_eval.io.npy import from_array
from chamfer_eval.io.npz import Archive

_REMEDY = "Give an NPZ file with (N, 3) `points`, and `occupancies` as N booleans or as packed bits."


def occupancies_beside(gt: Path) -> Path | None:
    file = gt.with_name("points.npz")
    return file if gt.name == "pointcloud.npz" and file.exists() else None


def read_occupancies(path: Path) -> Occupancies:
    with reading(path):
        archive = Archive(path)
        if "points" not in archive or "occupancies" not in archive:
            raise MalformedError("lacks the array `points` or `occupancies`", _REMEDY)
        cloud = checked(from_array(archive["points"]), None, normals=False)
        if len(cloud.dropped) or cloud.points.shape[1] != 3:
            raise MalformedError("has points that are not finite, or not in 3D", _REMEDY)
        return Occupancies(cloud.points, _flags(archive["occupancies"].ravel(), len(cloud.points)))


def _flags(stored: Numbers, count: int) -> Numbers:
    if stored.dtype == np.uint8 and len(stored) == (count + 7) // 8 != count:
        return np.unpackbits(stored, count=count).view(bool)
    if len(stored) != count or stored.dtype.kind not in "biuf" or not np.isin(stored, (0, 1)).all():
        raise MalformedError(f"does not have one occupancy of 0 or 1 for each of its {count:,} points", _REMEDY)
    return stored.astype(bool)
