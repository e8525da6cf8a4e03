"""Reading a million faces or points in each format, beside trimesh and Open3D."""

import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.commands import DTU_CLOUD, DTU_MESH
from benchmarks.timing import Row, Run, best_of, run_call


def reading(args: Namespace) -> Iterator[Row]:
    import numpy as np
    import open3d as o3d
    import trimesh

    import chamfer_eval as ce

    o3d.utility.set_verbosity_level(o3d.utility.VerbosityLevel.Error)

    def with_trimesh(path: Path) -> Any:
        loaded = trimesh.load(path, process=False)
        return loaded.to_geometry() if isinstance(loaded, trimesh.Scene) else loaded

    def timed(read: Callable[[Any], Any], path: Path) -> Run:
        return best_of(partial(run_call, lambda: _size(read(path))), budget=2)

    with tempfile.TemporaryDirectory() as folder:
        for job, path in _write_files(args.data, Path(folder)).items():
            ours = timed(ce.load, path)
            with_open3d = o3d.io.read_triangle_mesh if "mesh" in job else o3d.io.read_point_cloud
            peers = {"Open3D": timed(with_open3d, path)}
            if path.suffix[1:] in trimesh.available_formats():
                peers["trimesh"] = timed(with_trimesh, path)
            name = min(
                (name for name in peers if peers[name].output == ours.output), key=lambda name: peers[name].seconds
            )
            yield Row.versus(f"Reading {job}", ours, name, peers[name], "1x")

    cloud = args.data / DTU_CLOUD
    copy = best_of(partial(run_call, lambda: np.fromfile(cloud, np.uint8).size))
    yield Row.versus("Reading binary PLY, 21M points", timed(ce.load, cloud), "copying it to memory", copy, "near 1x")


def _size(geometry: Any) -> int:
    """Its faces, or else its points, in any of the three libraries."""
    arrays = (getattr(geometry, name, None) for name in ("faces", "triangles", "points", "vertices"))
    return len(next(array for array in arrays if array is not None and len(array)))


def _write_files(data: Path, folder: Path) -> dict[str, Path]:
    import open3d as o3d
    import trimesh

    mesh = trimesh.load(data / DTU_MESH, process=False)
    cloud = o3d.io.read_point_cloud(data / "pairs/3m-scan/gt.ply").uniform_down_sample(3)
    writers: dict[str, Callable[[Path], Any]] = {
        **{f"binary {kind} mesh": mesh.export for kind in ("PLY", "STL", "GLB")},
        **{f"text {kind} mesh": mesh.export for kind in ("OBJ", "OFF")},
        "text PLY mesh": partial(mesh.export, encoding="ascii"),
        "text STL mesh": partial(mesh.export, file_type="stl_ascii"),
        **{f"binary {kind} cloud": partial(o3d.io.write_point_cloud, pointcloud=cloud) for kind in ("PLY", "PCD")},
        "compressed PCD cloud": partial(o3d.io.write_point_cloud, pointcloud=cloud, compressed=True),
        **{
            f"text {kind} cloud": partial(o3d.io.write_point_cloud, pointcloud=cloud, write_ascii=True)
            for kind in ("PLY", "PCD", "XYZ", "PTS")
        },
    }
    paths = {job: folder / f"{job.replace(' ', '-')}.{job.split()[1].lower()}" for job in writers}
    for job, write in writers.items():
        write(paths[job])
    return paths
