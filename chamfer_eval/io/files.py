"""Choose a file's reader."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from chamfer_eval.errors import MalformedError
from chamfer_eval.geometry import Geometry
from chamfer_eval.io.checks import Stored, checked
from chamfer_eval.io.colmap import read_colmap_binary
from chamfer_eval.io.gltf import buffer_files, read_gltf
from chamfer_eval.io.guards import reading
from chamfer_eval.io.images import IMAGES, read_mask
from chamfer_eval.io.mlp import read_mlp, scans_of
from chamfer_eval.io.npy import read_npy
from chamfer_eval.io.npz import read_npz
from chamfer_eval.io.obj import read_obj
from chamfer_eval.io.off import read_off
from chamfer_eval.io.ply import read_ply
from chamfer_eval.io.scans import read_e57, read_las, read_pcd
from chamfer_eval.io.scenes import read_scene
from chamfer_eval.io.stl import read_stl
from chamfer_eval.io.table import read_table
from chamfer_eval.io.yolo import image_of

READERS: dict[str, Callable[[Path], Stored]] = {
    ".ply": read_ply,
    ".obj": read_obj,
    ".off": read_off,
    ".stl": read_stl,
    ".glb": read_gltf,
    ".gltf": read_gltf,
    **dict.fromkeys([".3mf", ".dae"], read_scene),
    **dict.fromkeys([".xyz", ".xyzn", ".xyzrgb", ".pts", ".txt", ".csv", ".tsv", ".asc"], read_table),
    ".npy": read_npy,
    ".npz": read_npz,
    ".bin": read_colmap_binary,
    ".las": read_las,
    ".laz": read_las,
    ".e57": read_e57,
    ".mlp": read_mlp,
    ".pcd": read_pcd,
    **dict.fromkeys(IMAGES, read_mask),
}


def load(path: str | PathLike[str], *, normals: bool = True) -> Geometry:
    """Read a cloud or a mesh. `normals=False` saves the memory of any that the file holds."""
    file = Path(path)
    with reading(file):
        reader = READERS.get(file.suffix.lower())
        if reader is None:
            raise MalformedError("is not of a type that can be read", f"Save it as one of: {', '.join(READERS)}.")
        return checked(reader(file), str(file), normals=normals)


def parts_of(path: Path) -> list[Path]:
    """The file, and any others that its geometry is in."""
    with reading(path):
        reader = READERS.get(path.suffix.lower())
        if reader is read_mlp:
            return [path, *(scan for scan, _ in scans_of(path))]
        buffers = buffer_files(path) if reader is read_gltf else ()
        return [path, *buffers, *filter(None, [image_of(path)])]
