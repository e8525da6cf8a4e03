"""Which prediction goes with which ground truth. Between two candidates, nothing is guessed."""

import filecmp
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from chamfer_eval.batch.patterns import compile_pattern, patterns_for
from chamfer_eval.datasets import Dataset
from chamfer_eval.errors import InputError, UsageError
from chamfer_eval.io.files import READERS, real_path

Namer = Callable[[str], str | None]  # from a file's relative path to its item's id

_SELDOM_GEOMETRY = re.compile(r"(?i)\.(txt|csv|tsv|bin)$|(^|/)cameras[^/]*\.npz$")
_SHOWN = 8


@dataclass(frozen=True)
class Folder:
    """One side's files, by item."""

    root: Path
    option: str  # that would settle a doubt
    files: dict[str, list[str]]
    strays: list[str]  # of no item

    def file(self, item: str) -> str | None:
        candidates = self.files.get(item, [])
        candidates = [path for path in candidates if not _SELDOM_GEOMETRY.search(path)] or candidates
        if len(candidates) > 1 and not _are_copies(self.root / path for path in candidates):
            choices = zip(candidates[:_SHOWN], patterns_for(item, candidates), strict=False)
            lines = "".join(f"\n    {path}:  {self.option} '{pattern}'" for path, pattern in choices)
            raise InputError(self.root, f"has {len(candidates)} files that could be {item}", f"Say which:{lines}")
        return os.path.abspath(self.root / candidates[0]) if candidates else None


@dataclass(frozen=True)
class Pairing:
    pred: Folder
    gt: Folder
    dataset: Dataset | None  # if the items are its scenes

    @property
    def unpaired(self) -> list[str]:
        """Predictions without a ground truth."""
        lonely = [path for item, paths in self.pred.files.items() if item not in self.gt.files for path in paths]
        return sorted((path for path in (*lonely, *self.pred.strays) if not _SELDOM_GEOMETRY.search(path)), key=natural)


def pair_folders(
    results: Path, gt_root: Path, pattern: str | None, gt_pattern: str | None, dataset: Dataset | None
) -> Pairing:
    """By the benchmark's scenes if the ground truths are some, or else by relative path."""
    preds, gts = _geometry_files(results, gt_root), _geometry_files(gt_root, results)
    if dataset is not None:
        gt = _group(
            gt_root, "--gt-pattern", gts, _scene_namer(dataset, gt_root, gt_pattern, "--gt-pattern", dataset.recognise)
        )
        if gt.files:
            namer = _scene_namer(dataset, results, pattern, "--pattern", dataset.mentioned)
            return Pairing(_group(results, "--pattern", preds, namer), gt, dataset)

    def folders(root: Path, option: str, files: list[str], given: str | None) -> list[Folder]:
        namers = [_pattern_namer(given, option, nested=True)] if given else [_stem, *map(_folder_namer, (3, 2, 1))]
        return [_group(root, option, files, namer) for namer in namers]

    options = product(folders(results, "--pattern", preds, pattern), folders(gt_root, "--gt-pattern", gts, gt_pattern))
    return Pairing(*max(options, key=lambda pair: len(pair[0].files.keys() & pair[1].files.keys())), None)


def natural(name: str) -> str:
    """A key that sorts scan9 before scan10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name) + "\0" + name


def _geometry_files(root: Path, other: Path) -> list[str]:
    """Relative paths. Links are followed, but not in circles, nor into the other side's folder."""
    if not root.is_dir():
        raise UsageError(root, "is not a folder", "Give the folder of the predictions, then that of the ground truths.")
    found, other = [], real_path(other)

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
        found += [
            prefix + name for name in names if not name.startswith(".") and os.path.splitext(name)[1].lower() in READERS
        ]
    return sorted(found)


def _group(root: Path, option: str, files: list[str], namer: Namer) -> Folder:
    by_item: dict[str | None, list[str]] = defaultdict(list)
    for path in files:
        by_item[namer(path)].append(path)
    return Folder(root, option, {item: paths for item, paths in by_item.items() if item is not None}, by_item[None])


def _stem(path: str) -> str:
    return os.path.splitext(path)[0]


def _folder_namer(depth: int) -> Namer:
    return lambda path: "/".join(path.split("/")[:depth]) if path.count("/") >= depth else None


def _pattern_namer(pattern: str, option: str, *, nested: bool) -> Namer:
    compiled = compile_pattern(pattern, option, nested=nested)
    return lambda path: (found := compiled.fullmatch(path)) and (found.groupdict().get("scene") or found["id"])


def _scene_namer(
    dataset: Dataset, root: Path, pattern: str | None, option: str, by_path: Callable[[Path], str | None]
) -> Namer:
    if pattern is None:
        return lambda path: by_path(root / path)
    matched = _pattern_namer(pattern, option, nested=False)
    return lambda path: (word := matched(path)) and (dataset.named(word) or dataset.mentioned(Path("/", word)))


def _are_copies(paths: Iterable[Path]) -> bool:
    """As DTU's two downloads have of scans 1 and 6."""
    first, *others = paths
    return all(
        other.name == first.name and other.is_file() and first.is_file() and filecmp.cmp(first, other, shallow=False)
        for other in others
    )
