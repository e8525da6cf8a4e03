"""What the figure and the page both plot against distance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from chamfer_eval.arrays import Floats
from chamfer_eval.metrics.fscore import SHARES, Threshold
from chamfer_eval.pictures.colours import BOTH, GT, PRED
from chamfer_eval.result import Result

_BINS, _STEPS = 60, 4  # of a histogram; points of a curve to each


@dataclass(frozen=True)
class Line:
    name: str
    colour: str
    values: Floats
    dashed: bool = False


@dataclass(frozen=True)
class Curves:
    thresholds: Floats
    shares: list[Line]  # in percent, at each threshold
    edges: Floats
    histograms: list[Line]  # the percentage of the points between each two edges
    marks: list[float]  # the thresholds that the table reports

    @classmethod
    def of(cls, result: Result, top: float) -> Self:
        written = [name.partition("@")[2] for name in result.metrics if name.startswith(SHARES)]
        written.append(result.profile.get("measure", {}).get("tau"))
        marks = [Threshold.parse(each).length(result.gt_edge) for each in written if each and result.gt_edge]
        reach = 1.25 * max([top, *(mark for mark in marks if mark <= 2 * top)])
        thresholds, maps = np.linspace(0, reach, _BINS * _STEPS + 1), result.error_maps

        def within(distances: Floats) -> Floats:
            counts = np.bincount(
                np.minimum(distances / thresholds[1], len(thresholds)).astype(int), minlength=len(thresholds)
            )
            return 100 * (np.cumsum(counts) - counts)[: len(thresholds)] / max(len(distances), 1)

        precision, recall = (within(side.judged) for side in maps)
        shares = [
            Line("precision", PRED, precision),
            Line("recall", GT, recall),
            Line("F-score", BOTH, _f(precision, recall)),
        ]
        if all(len(side.ideal) for side in maps):
            shares.append(
                Line("F of a perfect surface", "#888888", _f(*(within(side.ideal) for side in maps)), dashed=True)
            )
        histograms = [
            Line(f"{name} ({100 - line.values[-1]:.1f}% over {reach:.3g})", line.colour, np.diff(line.values[::_STEPS]))
            for name, line in zip(maps._fields, shares, strict=False)
        ]
        return cls(
            thresholds, shares, thresholds[::_STEPS], histograms, sorted({mark for mark in marks if mark < reach})
        )


def _f(precision: Floats, recall: Floats) -> Floats:
    return np.asarray(2 * precision * recall / np.maximum(precision + recall, 1e-300))
