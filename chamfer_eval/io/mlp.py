"""A MeshLab project of laser scans, as ETH3D has: each scan's file, and its pose."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from chamfer_eval.arrays import Floats
from chamfer_eval.errors import InputError, MalformedError
from chamfer_eval.geometry import Scanners, transform_points
from chamfer_eval.io.checks import Stored, checked, require_within_limit
from chamfer_eval.io.guards import reading
from chamfer_eval.io.matrices import as_matrix
from chamfer_eval.io.ply import read_ply

_MAX_BYTES = 10_000_000


def scans_of(path: Path) -> list[tuple[Path, Floats]]:
    if path.stat().st_size > _MAX_BYTES:
        raise MalformedError(f"is over {_MAX_BYTES:,} bytes, too long for a MeshLab project")
    try:
        meshes = ElementTree.parse(path).findall("MeshGroup/MLMesh[@filename]")
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise MalformedError(f"is truncated, or not a MeshLab project ({error})") from None
    if not meshes:
        raise MalformedError("lists no scan", "Give the scene's scan_alignment.mlp.")
    return [
        (path.parent / mesh.attrib["filename"], as_matrix(mesh.findtext("MLMatrix44", "").split())) for mesh in meshes
    ]


def read_mlp(path: Path) -> Stored:
    scans, clouds, warnings = scans_of(path), [], list[str]()
    for file, pose in scans:
        if file.suffix.lower() != ".ply":
            raise InputError(file, f"is a scan of {path.name}, but not a PLY file", "Save the project's scans as PLY.")
        with reading(file):
            cloud = checked(read_ply(file), str(file), normals=False).in_3d()
        clouds.append(transform_points(cloud.points, pose))
        warnings += [f"{file.name}: {warning}" for warning in cloud.warnings]
        require_within_limit(sum(map(len, clouds)))
    scanners = Scanners(np.array([pose[:3, 3] for _, pose in scans]), np.cumsum([0, *map(len, clouds)]))
    return Stored(np.concatenate(clouds), warnings=tuple(warnings), scanners=scanners)
