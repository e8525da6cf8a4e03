"""NumPy archives."""

import math
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from chamfer_eval.errors import MalformedError
from chamfer_eval.geometry import MAX_POINTS
from chamfer_eval.io.checks import Numbers, Stored
from chamfer_eval.io.libraries import library
from chamfer_eval.io.npy import PICKLED, from_arrays

POINT_KEYS = "points", "vertices", "verts", "xyz", "pointcloud", "point_cloud", "pts", "pc", "pcd", "v"
_FACES = "faces", "triangles", "tris", "mesh", "f"


class Archive(Mapping[str, Numbers]):
    """Arrays by their names in lower case. Each is read when asked for, once its header has been checked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with library("NPZ", "all"), zipfile.ZipFile(path) as archive:
            self.entries = {entry.filename.lower().removesuffix(".npy"): entry for entry in archive.infolist()}

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __contains__(self, name: object) -> bool:
        return name in self.entries

    def __getitem__(self, name: str) -> Numbers:
        entry, layout = self.entries[name], np.lib.format
        with library("NPZ", "all"), zipfile.ZipFile(self.path) as archive, archive.open(entry) as file:
            read_header = (
                layout.read_array_header_1_0 if layout.read_magic(file)[0] == 1 else layout.read_array_header_2_0
            )
            shape, _, dtype = read_header(file)
            if dtype.hasobject:
                raise MalformedError(*PICKLED)
            if math.prod(shape) * dtype.itemsize > min(entry.file_size, 96 * MAX_POINTS):
                raise MalformedError(f"is truncated or past the limit: {name!r} declares the shape {shape}")
            file.seek(0)
            return layout.read_array(file, allow_pickle=False)

    def only(self, usual: Sequence[str], remedy: str, besides: Sequence[str] = ()) -> Numbers:
        """The one array with a usual name; or else the one array there is, besides those named."""
        names = [name for name in usual if name in self] or [name for name in self if name not in besides]
        if len(names) != 1:
            raise self.doubt(remedy)
        return self[names[0]]

    def doubt(self, remedy: str) -> MalformedError:
        return MalformedError(
            f"does not tell which of its arrays to read: {', '.join(self)[:200] or 'it has none'}", remedy
        )


def read_npz(path: Path) -> Stored:
    archive = Archive(path)
    if "occupancies" in archive:
        raise MalformedError("holds samples of a volume, not of a surface", "Give the shape's pointcloud.npz.")
    faces = [name for name in _FACES if name in archive]
    remedy = "Save one cloud as `points`, or one mesh as `vertices` and `faces`."
    if len(faces) > 1:
        raise archive.doubt(remedy)
    points = archive.only(POINT_KEYS, remedy, besides=_FACES)
    return from_arrays(points, archive[faces[0]] if faces else None, archive.get("normals"))
