"""The files of a folder that could be geometry."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from chamfer_eval.errors import InputError, UsageError
from chamfer_eval.io.files import READERS
from chamfer_eval.io.images import IMAGES
from chamfer_eval.io.text import read_text
from chamfer_eval.paths import real_path

_SELDOM_GEOMETRY = re.compile(r"(?i)\.(txt|csv|tsv|bin)$|(^|/)cameras[^/]*\.npz$")


def geometry_files(root: Path, other: Path, *, images: bool) -> list[str]:
    """Relative paths. Links are followed, but not in circles, nor into the other side's folder."""
    if not root.is_dir():
        raise UsageError(root, "is not a folder", "Give the folder of the predictions, then that of the ground truths.")
    found, other, suffixes = [], real_path(other), READERS.keys() - (() if images else IMAGES)

    def unreadable(error: OSError) -> None:
        raise InputError(error.filename, f"cannot be read: {error.strerror}", "Check its permissions.")

    for folder, subfolders, names in os.walk(root, onerror=unreadable, followlinks=True):
        here, relative = real_path(Path(folder)), Path(folder).relative_to(root)
        above = {real_path(root / parent) for parent in relative.parents}
        if here in above or (above and here == other):
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        prefix = f"{relative.as_posix()}/" if above else ""
        found += [prefix + name for name in _wholes(names) if os.path.splitext(name)[1].lower() in suffixes]
    return sorted(found)


def _wholes(names: list[str]) -> list[str]:
    """Without hidden files, and without those that only go with another: scans, occupancies and names of classes."""
    if "scan_alignment.mlp" in names:
        return ["scan_alignment.mlp"]
    parts = ["classes.txt", *["points.npz"] * ("pointcloud.npz" in names)]
    return [name for name in names if name[0] != "." and name not in parts and not name.lower().endswith(".mlp")]


def listed_splits(root: Path) -> dict[str, list[str]]:
    """As Occupancy Networks keeps them: each class's folder has a `test.lst` and its like."""
    splits: dict[str, list[str]] = defaultdict(list)
    for file in sorted(root.glob("*/*.lst")) or root.glob("*.lst"):
        with suppress(OSError):
            splits[file.stem] += [(file.parent.relative_to(root) / item).as_posix() for item in read_text(file).split()]
    return splits


def without_logs(files: list[str], others: list[str]) -> list[str]:
    """Among real geometry, text files are logs and cameras, unless one alone is named like a file of the other side."""
    sure, theirs = ({stem(path) for path in paths if not _SELDOM_GEOMETRY.search(path)} for paths in (files, others))
    wanted = theirs - sure
    return [path for path in files if not sure or not _SELDOM_GEOMETRY.search(path) or stem(path) in wanted]


def stem(path: str) -> str:
    return os.path.splitext(path)[0]
