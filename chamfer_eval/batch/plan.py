"""The items that a batch expects, each with its files and options."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from chamfer_eval.batch.listing import listed_splits, stem
from chamfer_eval.batch.pairing import Pairing, pair_folders
from chamfer_eval.batch.patterns import fill
from chamfer_eval.datasets import DATASETS
from chamfer_eval.errors import InputError, UsageError, some, suggest
from chamfer_eval.io.files import READERS
from chamfer_eval.io.guards import reading
from chamfer_eval.io.text import read_text
from chamfer_eval.options import Options
from chamfer_eval.paths import natural
from chamfer_eval.profile import Profile, builtin_names, read_document, resolve, with_settings
from chamfer_eval.recipe import Recipe

_COMPANIONS = "transform", "dataset", "trajectory", "cameras", "masks", "occupancies"


@dataclass(frozen=True, slots=True)
class Pair:
    id: str
    pred: str | None  # absolute, so that a cluster's workers can open them
    gt: str | None


@dataclass(frozen=True)
class Plan:
    pairs: list[Pair]
    split: str  # how they were chosen, in words
    unpaired: list[str]
    options: Options
    profile: Profile
    by_scene: bool

    @classmethod
    def make(
        cls,
        results: Path,
        gt_root: Path,
        options: Options,
        pattern: str | None,
        gt_pattern: str | None,
        split: str | None,
    ) -> Self:
        profile = resolve(with_settings(read_document(options.profile), options.set or {}))
        if str(options.scene).lower() != "none":
            raise UsageError("--scene", "names one scene, but a batch has many", "Use --split, or --scene none.")
        dataset = DATASETS[profile.dataset] if profile.dataset and options.scene is None else None
        images = profile.inputs == "outlines"  # elsewhere they are renders and previews
        if gt_pattern is None and profile.gt_pattern and any(gt_root.glob(profile.gt_pattern.replace("{scene}", "*"))):
            gt_pattern = profile.gt_pattern
        pairing = pair_folders(results, gt_root, pattern, gt_pattern, dataset, images=images)
        if not pairing.paired:
            raise _no_pairs(pairing)
        items, how = _expected(pairing, {**listed_splits(gt_root), **profile.splits}, split)
        pairs = [Pair(item, pairing.pred.file(item), pairing.gt.file(item)) for item in sorted(set(items), key=natural)]
        if str(options.profile).lower() not in builtin_names() and not isinstance(options.profile, dict):
            options = replace(options, profile=os.path.abspath(options.profile))
        plan = cls(pairs, how, pairing.unpaired, options, profile, pairing.dataset is not None)
        _ = plan.example
        return plan

    @cached_property
    def scorable(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.pred and pair.gt]

    @property
    def expecting(self) -> str:
        return f"Expecting {self.split}: {len(self.pairs):,} in all."

    def options_for(self, pair: Pair) -> Options:
        templates = {name: getattr(self.options, name) for name in _COMPANIONS}
        changes: dict[str, Any] = {
            name: os.path.abspath(fill(str(path), pair.id)) for name, path in templates.items() if path
        }
        return replace(self.options, **changes, scene=pair.id if self.by_scene else self.options.scene)

    @cached_property
    def example(self) -> Recipe | None:
        """The first item's recipe. A mistake in the options is then one error now, and not one for each item."""
        if not (pair := next(iter(self.scorable), None)):
            return None
        try:
            recipe = Recipe.plan(self.options_for(pair), Path(pair.pred or ""), Path(pair.gt or ""))
            return recipe if recipe.metrics else None
        except InputError:
            return None  # that item's own fault
        except UsageError as error:
            if error.subject != pair.pred:
                raise
            return None


def _expected(pairing: Pairing, known: Mapping[str, Sequence[int | str]], split: str | None) -> tuple[list[str], str]:
    def named(words: Any) -> list[str]:
        dataset = pairing.dataset
        return [(dataset and dataset.named(str(word))) or str(word) for word in words]

    found, splits = pairing.pred.files.keys(), {name: named(words) for name, words in known.items()}
    if split is None:
        holding = [name for name, items in splits.items() if found <= set(items)]
        if not holding:
            return list(pairing.gt.files), "every ground truth"
        split = min(holding, key=lambda name: len(splits[name]))
    if split in splits:
        return splits[split], f"the split {split!r}"
    if split == "found":
        return list(pairing.paired), "the predictions found"
    if os.path.isfile(split):
        with reading(Path(split)):
            items = named(re.findall(r"[^\s,][^\n,]*[^\s,]|[^\s,]", re.sub(r"(?m)^\s*#.*", "", read_text(Path(split)))))
    else:
        items = named(word.strip() for word in split.split(",") if word.strip())
    items = [
        stem(item) if item not in pairing.gt.files and Path(item).suffix.lower() in READERS else item for item in items
    ]
    if not any(item in pairing.gt.files for item in items):
        remedy = suggest(split, [*splits, "found"]) + " It may also be a list such as 24,37,40, or a file of ids."
        raise UsageError(f"--split {split}", "names no item that has a ground truth", remedy)
    return items, "the items of --split"


def _no_pairs(pairing: Pairing) -> InputError:
    pred, gt = (some(list(side.files or side.strays), 3) or "nothing" for side in (pairing.pred, pairing.gt))
    cause = f"nothing in it pairs with a ground truth: it has {pred}, and {pairing.gt.root} has {gt}"
    example = (
        "--pattern '{id}/mesh.ply'" if pairing.dataset else "--pattern '{scene}_pred.ply' --gt-pattern '{scene}/gt.ply'"
    )
    return InputError(pairing.pred.root, cause, f"Say how they are laid out, as in {example}.")
