"""Everything about a run that is settled before any geometry is read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import xxhash

from chamfer_eval.datasets import DATASETS, Clues, Scene
from chamfer_eval.errors import UsageError
from chamfer_eval.metrics import select_metrics
from chamfer_eval.metrics.fscore import Threshold
from chamfer_eval.metrics.metric import Metric
from chamfer_eval.options import Options
from chamfer_eval.profile import Profile, builtin_names, read_document, resolve, with_settings
from chamfer_eval.profile.schema import Fidelity
from chamfer_eval.steps import AnyStep


@dataclass(frozen=True)
class Recipe:
    options: Options
    profile: Profile  # with the options applied
    scene: Scene | None
    files: tuple[Path, ...]  # read besides the two inputs

    @classmethod
    def plan(cls, options: Options, pred: Path | None, gt: Path | None) -> Self:
        document = with_settings(read_document(options.profile), options.set or {})
        profile = resolve(document)
        name, folder = options.scene, options.dataset
        clues = Clues(pred, gt, None if name is None else str(name), None if folder is None else Path(folder))
        scene = _find_scene(profile, clues)
        profile = options.applied_to(profile, on_scene=scene is not None)
        return cls(options, profile, scene, document.files + (scene.files if scene else ()))

    @property
    def steps(self) -> list[AnyStep]:
        return self.profile.active_steps(on_scene=self.scene is not None)

    @property
    def metrics(self) -> list[Metric]:
        report, tau = self.profile.report, self.profile.measure.tau
        thresholds = [Threshold.parse(threshold) for threshold in report.thresholds]
        return select_metrics(report.metrics or (), thresholds, None if tau is None else Threshold.parse(tau))

    @property
    def title(self) -> str:
        title = self.profile.title or self.profile.name
        return f"{title}: {DATASETS[self.profile.dataset].caption(self.scene)}" if self.profile.dataset else title

    @property
    def signature(self) -> str:
        profile, measure = self.profile, self.profile.measure
        rules = [
            f"{profile.name}@{profile.version}",
            profile.dataset and DATASETS[profile.dataset].rule(self.scene),
            *(step.rule for step in self.steps if step.is_recipe),
            *(f"{cut.rule}:{cut.limit:g}" for cut in (measure.accuracy_cutoff, measure.completeness_cutoff) if cut),
            measure.tau and f"tau:{Threshold.parse(measure.tau)}",
            self._fingerprint(profile),
        ]
        return "|".join(dict.fromkeys(rule for rule in rules if rule))

    @property
    def fidelity(self) -> Fidelity:
        """Only a built-in profile, unchanged and on its benchmark's scene, is verified."""
        profile = self.profile
        if profile.fidelity == "ours" or profile.name not in builtin_names():
            return "specified" if profile.fidelity == "specified" else "ours"
        original = resolve(read_document(profile.name))
        if self._fingerprint(original) != self._fingerprint(profile):
            return "ours"
        return "specified" if profile.dataset and self.scene is None else original.fidelity

    def _fingerprint(self, profile: Profile) -> str:
        """A hash of all that moves a score, and of nothing else."""
        active = profile.active_steps(on_scene=self.scene is not None)
        steps = [msgspec.structs.replace(step, id="", when="always") for step in active if step.is_recipe]
        return xxhash.xxh32_hexdigest(msgspec.json.encode([profile.unit, steps, profile.measure], order="sorted"))


def _find_scene(profile: Profile, clues: Clues) -> Scene | None:
    if profile.dataset is not None:
        return DATASETS[profile.dataset].find_scene(clues)
    if clues.folder is not None or (clues.scene or "none").lower() != "none":
        option = "--scene" if clues.folder is None else "--dataset"
        raise UsageError(option, f"profile {profile.name!r} has no scenes", "Choose a benchmark with --profile.")
    return None
