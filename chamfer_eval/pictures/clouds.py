"""Error maps as PLY files, and in Open3D's viewer."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from chamfer_eval.error_maps import ErrorMap, ErrorMaps
from chamfer_eval.errors import UsageError
from chamfer_eval.geometry import BATCH, Box
from chamfer_eval.output.files import write_atomically
from chamfer_eval.pictures.colours import colours, top_of_scale
from chamfer_eval.result import Result
from chamfer_eval.threads import parallel_map

_PLY_TYPES = {"<f8": "double", "<f4": "float", "u1": "uchar"}


def map_files(folder: Path) -> list[Path]:
    return [folder / f"{name}.ply" for name in ErrorMaps._fields]


def write_maps(folder: Path, top: float | None, item: str, result: Result) -> None:
    """A batch's item gets a folder of its own."""
    maps = result.error_maps
    scale = top_of_scale(maps, top)
    files = zip(map_files(folder / item), maps, strict=True)
    parallel_map(lambda entry: write_atomically(entry[0], _ply(entry[1], scale)), files)


def _ply(side: ErrorMap, top: float) -> Iterator[str | bytes]:
    """CloudCompare reads a property named `scalar_...`, and MeshLab one named `quality`."""
    sample = side.points[:: len(side.points) // 1000 + 1]
    is_far = np.abs(sample).max() > 10 * Box.around(sample).longest_edge  # as survey coordinates are
    fields = dict.fromkeys("xyz", "<f8" if is_far else "<f4") | dict.fromkeys(("red", "green", "blue"), "u1")
    fields |= {"scalar_distance": "<f4", "quality": "<f4"}
    yield "ply\nformat binary_little_endian 1.0\n"
    yield f"comment chamfer-eval: viridis from 0 to {top:g}; red is cut off; grey is masked out\n"
    yield f"element vertex {len(side.points)}\n"
    yield "".join(f"property {_PLY_TYPES[kind]} {name}\n" for name, kind in fields.items()) + "end_header\n"
    for start in range(0, len(side.points), BATCH):
        rows = slice(start, start + BATCH)
        distances = side.distances[rows]
        columns = *side.points[rows].T, *colours(side, top, rows).T, distances, np.fmax(distances, -1)
        with np.errstate(over="ignore"):
            records = np.rec.fromarrays(columns, dtype=np.dtype(list(fields.items())))
        yield records.tobytes()


def view(result: Result, top: float) -> None:
    """One window for each map, until both are closed."""
    import open3d as o3d

    windows: list[Any] = []
    for name, side in result.error_maps._asdict().items():
        cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(side.points - side.points[0]))
        cloud.colors = o3d.utility.Vector3dVector(colours(side, top) / 255)
        window = o3d.visualization.Visualizer()
        if not window.create_window(f"{name}, from 0 to {top:g} {result.unit}", 900, 800, 40 + 920 * len(windows), 60):
            raise UsageError(
                "--view", "cannot open a window", "Use --error-maps or --html, and look at them elsewhere."
            )
        window.add_geometry(cloud)
        windows.append(window)
    while windows:
        for window in [window for window in windows if not window.poll_events()]:
            window.destroy_window()
            windows.remove(window)
        time.sleep(0.01)
