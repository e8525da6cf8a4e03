"""Which prediction goes with which ground truth. Between two candidates, nothing is guessed."""

import filecmp
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from pathlib import Path

from chamfer_eval.batch.listing import geometry_files, stem, without_logs
from chamfer_eval.batch.patterns import compile_pattern, patterns_for
from chamfer_eval.datasets import Dataset
from chamfer_eval.errors import InputError
from chamfer_eval.paths import natural

Namer = Callable[[str], str | None]  # from a file's relative path to its item's id

_SCENE_SHAPES = ".+", ".+?", "[^/]+/[^/]+?"  # what {scene} may span; the one that pairs most files is meant
_SHOWN = 8


@dataclass(frozen=True)
class Folder:
    """One side's files, by item."""

    root: Path
    option: str  # that would settle a doubt
    patterned: bool  # whether that option was given
    files: dict[str, list[str]]
    strays: list[str]  # of no item

    def file(self, item: str) -> str | None:
        if not (candidates := self.files.get(item)):
            return None
        if len(candidates) > 1 and not _are_copies(self.root / path for path in candidates):
            raise self._doubt(f"has {len(candidates)} files that could be {item}", item, candidates)
        if (usual := self._usual_role) and self.roles.get(item, usual[0]) != usual[0]:
            cause = f"has only {candidates[0]} for {item}, unlike most items"
            raise self._doubt(cause, usual[1], self.files[usual[1]])
        return os.path.abspath(self.root / candidates[0])

    @cached_property
    def roles(self) -> dict[str, str]:
        """For each item with one file, that file's name, if it says what the file is rather than whose."""
        roles = {item: _role(item, paths[0]) for item, paths in self.files.items() if len(paths) == 1}
        return {item: role for item, role in roles.items() if role and not self.patterned}

    @cached_property
    def _usual_role(self) -> tuple[str, str] | None:
        """That of most items, with one of them. Any other file is probably what a crashed job left behind."""
        for role, count in Counter(self.roles.values()).most_common(1):
            if count > max(len(self.roles) / 2, 1):
                return role, next(item for item in self.roles if self.roles[item] == role)
        return None

    def _doubt(self, cause: str, item: str, candidates: list[str]) -> InputError:
        choices = zip(candidates[:_SHOWN], patterns_for(item, candidates), strict=False)
        lines = "".join(f"\n    {path}:  {self.option} '{pattern}'" for path, pattern in choices)
        return InputError(self.root, cause, f"Say which files are meant:{lines}")


@dataclass(frozen=True)
class Pairing:
    pred: Folder
    gt: Folder
    dataset: Dataset | None  # if the items are its scenes

    @property
    def paired(self) -> set[str]:
        return self.pred.files.keys() & self.gt.files.keys()

    @property
    def unpaired(self) -> list[str]:
        """Predictions without a ground truth."""
        lonely = [path for item, paths in self.pred.files.items() if item not in self.gt.files for path in paths]
        return sorted(lonely + ([] if self.pred.patterned else self.pred.strays), key=natural)


def pair_folders(
    results: Path, gt_root: Path, pattern: str | None, gt_pattern: str | None, dataset: Dataset | None, *, images: bool
) -> Pairing:
    """By the benchmark's scenes if the ground truths are some, or else by relative path."""
    preds, gts = geometry_files(results, gt_root, images=images), geometry_files(gt_root, results, images=images)
    if images:  # an empty label marks an image with nothing in it
        gts = [
            path
            for path in gts
            if not (path.endswith(".txt") and (gt_root / path).is_file() and not (gt_root / path).stat().st_size)
        ]
    pred_side = partial(_group, results, "--pattern", bool(pattern), preds if pattern else without_logs(preds, gts))
    gt_side = partial(
        _group, gt_root, "--gt-pattern", bool(gt_pattern), gts if gt_pattern else without_logs(gts, preds)
    )

    if dataset is not None:
        gt = gt_side(
            _scene_namer(dataset, gt_pattern, []) if gt_pattern else lambda path: dataset.recognise(gt_root / path)
        )
        if gt.files:
            own = dataset.named(Path(os.path.abspath(results)).name)  # RESULTS may be one scene's folder
            namer = _scene_namer(dataset, pattern, list(gt.files)) if pattern else None
            return Pairing(pred_side(namer or (lambda path: dataset.mentioned(Path("/", path)) or own)), gt, dataset)

    readings = product(map(pred_side, _path_namers(pattern)), map(gt_side, _path_namers(gt_pattern)))
    pairings = [Pairing(pred, gt, None) for pred, gt in readings]
    return max((pairing for pairing in pairings if not _are_classes(pairing)), key=lambda pairing: len(pairing.paired))


def _are_classes(pairing: Pairing) -> bool:
    """Folders whose files are named anyhow on both sides hold different shapes, not one item each."""
    return all(len(set(side.roles.values())) > max(len(side.roles) / 2, 1) for side in (pairing.pred, pairing.gt))


def _group(root: Path, option: str, patterned: bool, files: list[str], namer: Namer) -> Folder:
    by_item: dict[str | None, list[str]] = defaultdict(list)
    for path in files:
        by_item[namer(path)].append(path)
    named = {item: paths for item, paths in by_item.items() if item is not None}
    return Folder(root, option, patterned, named, by_item[None])


def _path_namers(pattern: str | None) -> list[Namer]:
    """The ways to read an id off a path, the plainest first."""
    if pattern is None:
        return [stem, *(partial(_folder, depth) for depth in (3, 2, 1))]
    matchers = [partial(_matched, compile_pattern(pattern, shape)) for shape in _SCENE_SHAPES]
    return [*matchers, lambda path: (word := matchers[0](path)) and re.sub(r"^0+(?=[0-9]+$)", "", word)]


def _scene_namer(dataset: Dataset, pattern: str, known: list[str]) -> Namer:
    compiled = [compile_pattern(pattern, shape) for shape in ("|".join(known), "[^/]+?") if shape]

    def name(path: str) -> str | None:
        word = next(filter(None, (_matched(each, path) for each in compiled)), None)
        return word and (dataset.named(word) or dataset.mentioned(Path("/", word)))

    return name


def _matched(pattern: re.Pattern[str], path: str) -> str | None:
    found = pattern.fullmatch(path)
    return found and (found.groupdict().get("scene") or found["id"])


def _folder(depth: int, path: str) -> str:
    return "/".join(stem(path).split("/")[:depth])


def _role(item: str, path: str) -> str:
    """A file's name without its digits; nothing if it names its item."""
    name, own = os.path.basename(stem(path)).lower(), os.path.basename(item).lower()
    numbers = {int(digits) for digits in re.findall(r"[0-9]{1,9}", name)}
    names_it = own in name or any(int(digits) in numbers for digits in re.findall(r"[0-9]{1,9}$", own))
    return "" if names_it else re.sub(r"[0-9]+", "", name)


def _are_copies(paths: Iterable[Path]) -> bool:
    """As DTU's two downloads have of scans 1 and 6."""
    first, *others = paths
    alike = first.is_file() and all(other.name == first.name and other.is_file() for other in others)
    return alike and all(filecmp.cmp(first, other, shallow=False) for other in others)
