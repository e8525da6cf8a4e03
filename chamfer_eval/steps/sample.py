"""Random points on a mesh, uniform by area."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from chamfer_eval.geometry import BATCH, MAX_POINTS
from chamfer_eval.steps.base import Step
from chamfer_eval.steps.state import Side, State
from chamfer_eval.threads import parallel_spans

_AUTO_SAMPLES = 100_000


class Sample(Step, frozen=True, kw_only=True, tag="sample"):
    """Replace a mesh's vertices by random samples. `auto` is 100,000, or the size of a larger ground-truth cloud."""

    count: Annotated[int, Meta(ge=1, le=MAX_POINTS)] | Literal["auto"]

    def prepare(self, side: Side, state: State) -> Side:
        vertices, faces = side.geometry.points, side.geometry.faces
        if faces is None:
            return side
        gt_cloud = len(state.gt.points) if state.gt.geometry.kind == "cloud" else 0
        count = max(_AUTO_SAMPLES, gt_cloud) if self.count == "auto" else self.count

        random, areas = state.random(side, self.id), np.cumsum(side.geometry.face_areas)
        draws, weights = np.sort(random.random(count)) * areas[-1], random.random((2, count, 1))
        points = np.empty((count, 3))

        def place(start: int, stop: int) -> None:
            chosen = np.searchsorted(areas[:-1], draws[start:stop], side="right")
            a, b, c = vertices.take(faces.take(chosen, axis=0).T, axis=0)
            root, along = np.sqrt(weights[0, start:stop]), weights[1, start:stop]
            points[start:stop] = a + root * (b - a + along * (c - b))

        parallel_spans(place, count, BATCH)
        return replace(side, points=points, scored=None, samples=count)

    @property
    def rule(self) -> str:
        return f"samples:{self.count}"
