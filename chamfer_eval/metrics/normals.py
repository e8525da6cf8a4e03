"""How well the normals of nearest points agree. No cut-off applies."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.arrays import Floats
from chamfer_eval.errors import UndefinedError
from chamfer_eval.metrics.cloud import Cloud, NormalSource, Search
from chamfer_eval.metrics.comparison import Comparison
from chamfer_eval.metrics.metric import Metric
from chamfer_eval.metrics.rules import Measure


def normal_source(cloud: Cloud, rules: Measure) -> NormalSource:
    return "estimated" if rules.normals == "estimated" else cloud.normal_source


def _normals(cloud: Cloud, rules: Measure) -> Floats:
    if normal_source(cloud, rules) != "estimated":
        return cloud.stored_normals
    if rules.normals == "stored":
        raise UndefinedError(f"{cloud.name} has no usable normals, and this profile estimates none")
    return cloud.estimated_normals


def _cosines(pair: Comparison) -> list[Floats]:
    def between(search: Search) -> Floats:
        source, target = _normals(search.source, pair.rules), _normals(search.target, pair.rules)
        cosines = np.empty(len(search.matches.rows))
        spatial.fill_cosines(source, search.source.scored_rows, target, search.matches.rows, cosines)
        return cosines

    return [between(pair.there), between(pair.back)]


def _agreement(
    name: str, formula: str, source: str, value: Callable[..., object], better: Literal["higher", "lower"] = "higher"
) -> Metric:
    def compute(pair: Comparison) -> float:
        return float(np.asarray(value(*map(np.abs, pair.once(_cosines)))))

    return Metric(name, formula, source, compute, 0, better, has_floor=False, needs="normals")


def _signed(pair: Comparison) -> float:
    for cloud in (pair.pred, pair.gt):
        if normal_source(cloud, pair.rules) == "estimated":
            raise UndefinedError(f"the normals of {cloud.name} are estimated, and so have no sign")
    return float(np.mean([cosines.mean() for cosines in pair.once(_cosines)]))


_ONET = "Occupancy Networks"
AGREEMENTS = [
    _agreement("normal_consistency", "mean |cos|, both ways", _ONET, lambda a, c: (a.mean() + c.mean()) / 2),
    _agreement("normal_accuracy", "mean |cos|, pred to gt", _ONET, lambda a, _: a.mean()),
    _agreement("normal_completeness", "mean |cos|, gt to pred", _ONET, lambda _, c: c.mean()),
    _agreement("normal_median", "median |cos|, both ways", "CUT3R", lambda a, c: (np.median(a) + np.median(c)) / 2),
    _agreement("normal_accuracy_median", "median |cos|, pred to gt", "CUT3R", lambda a, _: np.median(a)),
    _agreement("normal_completeness_median", "median |cos|, gt to pred", "CUT3R", lambda _, c: np.median(c)),
    _agreement("normal_loss", "mean 1 - |cos|, added", "PyTorch3D", lambda a, c: 2 - a.mean() - c.mean(), "lower"),
    Metric(
        "normal_signed", "mean cos, both ways", "Mesh R-CNN", _signed, 0, "higher", has_floor=False, needs="normals"
    ),
]
