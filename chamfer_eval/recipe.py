"""Everything about a run that is settled before any geometry is read."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import dropwhile
from pathlib import Path
from typing import Self

import msgspec
import xxhash

from chamfer_eval.datasets import DATASETS, Clues, Scene
from chamfer_eval.errors import InputError, UsageError
from chamfer_eval.io import path_of
from chamfer_eval.io.occupancies import occupancies_beside
from chamfer_eval.metrics import select_metrics
from chamfer_eval.metrics.emd import TRANSPORTS
from chamfer_eval.metrics.fscore import Threshold
from chamfer_eval.metrics.metric import Metric
from chamfer_eval.options import Options, items
from chamfer_eval.overrides import overridden
from chamfer_eval.profile import Profile, builtin_names, read_document, resolve, scene_values, with_settings
from chamfer_eval.profile.document import Document
from chamfer_eval.profile.schema import Fidelity
from chamfer_eval.steps import AnyStep


@dataclass(frozen=True)
class Recipe:
    options: Options
    profile: Profile  # with the options applied, and only the steps that will run
    steps: tuple[AnyStep, ...]  # those steps, with the files that they found, which suit this pair alone
    shared: Profile  # the same in the form that all scenes share
    scene: Scene | None
    files: tuple[Path, ...]  # read besides the two inputs
    profile_files: tuple[Path, ...]  # among those
    occupancies: Path | None  # likewise

    @classmethod
    def plan(cls, options: Options, pred: Path | None, gt: Path | None) -> Self:
        for path in filter(None, (pred, gt)):
            if os.path.isdir(path):
                remedy = "Give a file in it; or, to score folders, use `chamfer-eval batch`."
                raise InputError(path, "is a folder", remedy)
        document = with_settings(read_document(options.profile), options.set or {})
        shared = resolve(document)
        scene = _find_scene(shared, options, pred, gt)
        own = resolve(document, _values(document, scene, options)) if scene_values(document) else shared
        profile = overridden(own, options, on_scene=scene is not None)
        steps = tuple(step.located(gt) if gt else step for step in profile.steps)
        shared = overridden(shared, options, on_scene=True) if scene and own is not shared else profile
        files = [*document.files, *(scene.files if scene else ()), *filter(None, [options.transform_file])]
        files += [file for step in steps for file in step.files()]
        files += filter(None, [path_of(options.masks)] * (profile.inputs == "point-maps"))
        occupancies = _occupancies(profile, options, gt)
        return cls(
            options, profile, steps, shared, scene, (*files, *filter(None, [occupancies])), document.files, occupancies
        )

    @property
    def gt_files(self) -> list[Path]:
        """Those that make the ground truth what it is, and so belong in its digest."""
        chosen = [self.occupancies] if self.occupancies and self.options.occupancies else []
        return [*chosen, *(file for step in self.steps if step.side != "pred" for file in step.files())]

    @cached_property
    def metrics(self) -> list[Metric]:
        report, tau = self.profile.report, self.profile.measure.tau
        thresholds = [Threshold.parse(threshold) for threshold in report.thresholds]
        own = None if tau is None else Threshold.parse(tau)
        select_metrics(report.labels, thresholds, own)  # which refuses a misspelt one
        return select_metrics(report.metrics or (), thresholds, own)

    @property
    def title(self) -> str:
        title = (self.profile.title or self.profile.name) + (", modified" if self._modified else "")
        return (
            f"{title}: {DATASETS[self.profile.dataset].caption(self._scene_in_use)}" if self.profile.dataset else title
        )

    @property
    def signature(self) -> str:
        profile, tau = self.profile, self.profile.measure.tau
        accuracy, completeness = profile.measure.accuracy_cutoff, profile.measure.completeness_cutoff
        cutoffs = {"": accuracy} if accuracy == completeness else {"a-": accuracy, "c-": completeness}
        located = {step.id: step for step in self.steps}
        rules = [
            f"{profile.name}@{profile.version}",
            profile.dataset and DATASETS[profile.dataset].rule(self._scene_in_use),
            *(located[step.id].rule for step in _deciding(self.shared.steps) if step in profile.steps),
            *(f"{which}{cutoff.rule}:{cutoff.limit:g}" for which, cutoff in cutoffs.items() if cutoff),
            tau and f"tau:{Threshold.parse(tau) if tau == self.shared.measure.tau else 'scene'}",
            profile.measure.distance == "surface" and "distance:surface",
            any(metric in TRANSPORTS for metric in self.metrics) and f"emd:{profile.measure.emd_points}",
            self._fingerprint(self.shared),
        ]
        return "|".join(dict.fromkeys(rule for rule in rules if rule))

    @property
    def fidelity(self) -> Fidelity:
        """Only a built-in profile, unchanged and on its benchmark's scene, is verified."""
        if self._original is None:
            return "specified" if self.profile.fidelity == "specified" else "ours"
        if self._modified:
            return "ours"
        return "specified" if self.profile.dataset and self.scene is None else self._original.fidelity

    @property
    def _scene_in_use(self) -> Scene | None:
        return self.scene if any(step.when == "scene" for step in self.steps) else None

    @cached_property
    def _original(self) -> Profile | None:
        """The built-in profile whose name this one bears."""
        if self.profile.name not in builtin_names():
            return None
        tau = self.profile.measure.tau
        return _builtin(self.profile.name, tau if self.scene is None and isinstance(tau, float) else None)

    @cached_property
    def _modified(self) -> bool:
        return self._original is not None and self._fingerprint(self._original) != self._fingerprint(self.shared)

    def _fingerprint(self, profile: Profile) -> str:
        """A hash of all that moves a score, and of nothing else."""
        steps = [
            {key: value for key, value in msgspec.to_builtins(step).items() if key not in ("id", "when", *step.LOCAL)}
            for step in _deciding(profile.active_steps(on_scene=self.scene is not None))
        ]
        facts = [
            profile.dataset,
            profile.unit,
            steps,
            profile.measure,
            *[profile.inputs] * (profile.inputs != "shapes"),
        ]
        return xxhash.xxh32_hexdigest(json.dumps(msgspec.to_builtins(facts), sort_keys=True).encode())


@lru_cache(maxsize=64)
def _builtin(name: str, tau: float | None) -> Profile:
    document = read_document(name)
    return resolve(document, None if tau is None else dict.fromkeys(scene_values(document), tau))


def _deciding(steps: Iterable[AnyStep]) -> Iterable[AnyStep]:
    """The steps that decide what a score means."""
    return dropwhile(lambda step: step.only_places, (step for step in steps if not step.IS_CHECK))


def _find_scene(profile: Profile, options: Options, pred: Path | None, gt: Path | None) -> Scene | None:
    name = None if options.scene is None else str(options.scene)
    if profile.dataset is None:
        if options.dataset is not None or (name or "none").lower() != "none":
            option = "--scene" if options.dataset is None else "--dataset"
            raise UsageError(option, f"profile {profile.name!r} has no scenes", "Choose a benchmark with --profile.")
        return None
    dataset = DATASETS[profile.dataset]
    scene = dataset.find_scene(Clues(pred, gt, name, None if options.dataset is None else Path(options.dataset)))
    for path in filter(None, (options.transform_file, options.trajectory, options.cameras, path_of(options.masks))):
        if scene and (other := dataset.mentioned(Path(path))) not in (None, scene.name):
            cause = f"its path names {other}, but the ground truth is {scene.name}"
            raise UsageError(
                path, cause, f"Give the one of {scene.name}; if this is it, move it to a path that says so."
            )
    return scene


def _occupancies(profile: Profile, options: Options, gt: Path | None) -> Path | None:
    if "iou" in (profile.report.metrics or ()):
        return Path(options.occupancies) if options.occupancies else gt and occupancies_beside(gt)
    if options.occupancies:
        raise UsageError("--occupancies", "serves only the metric iou, which is not asked for", "Pass --metrics +iou.")
    return None


def _values(document: Document, scene: Scene | None, options: Options) -> dict[str, float]:
    """A scene's own values. On other data, the first --tau stands in for its tau."""
    values = scene.values if scene else {}
    if scene is None and options.tau is not None:
        first = Threshold.parse(items("--tau", options.tau)[0])
        values = {} if first.relative else {"tau": first.value}
    for name in scene_values(document):
        if name not in values:
            how = "--tau X, a length in the files' unit" if name == "tau" else f"--set {name}=X"
            cause = f"takes {name} from a benchmark's scene, and the ground truth gives none"
            raise UsageError(document.origin, cause, f"Pass {how}, or name the scene with --scene.")
    return values
