"""DTU's way from a mesh to points."""

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.datasets.dtu import DtuScan
from chamfer_eval.errors import InputError
from chamfer_eval.geometry import MAX_POINTS
from chamfer_eval.steps.base import Positive, Step
from chamfer_eval.steps.state import Side, State

_SLACK = 10  # spacings: thinning carries a point's influence no farther, in practice


class Lattice(Step, frozen=True, kw_only=True, tag="lattice"):
    """A mesh's vertices, plus a regular lattice on each face.

    On a DTU scan, `box_margin` leaves out lattice points well outside the box that `dtu-box` would keep.
    """

    spacing: Positive
    box_margin: Positive | None = None

    def prepare(self, side: Side, state: State) -> Side:
        vertices, faces = side.geometry.points, side.geometry.faces
        if faces is None:
            return side
        bounds = np.array([[-np.inf] * 3, [np.inf] * 3])
        if self.box_margin is not None and isinstance(state.scene, DtuScan) and side.role == "pred":
            box, slack = state.scene.grown_box(self.box_margin), _SLACK * self.spacing
            bounds = np.array([box.low - slack, box.high + slack])

        counts = spatial.lattice_counts(vertices, faces, self.spacing, bounds, MAX_POINTS)
        if (total := len(vertices) + counts.sum()) > MAX_POINTS:
            areas = side.geometry.face_areas
            largest = ", ".join(f"face {face} (area {areas[face]:.3g})" for face in np.argsort(-counts)[:3])
            raise InputError(
                side.name,
                f"would give about {total:.3g} points at a spacing of {self.spacing:g}, past the limit of "
                f"{MAX_POINTS:,}; the largest faces are {largest}",
                "Remove the background from the mesh, or check its unit (--scale).",
            )
        points = np.empty((int(total), 3))
        points[: len(vertices)] = vertices
        spatial.fill_lattice(vertices, faces, self.spacing, bounds, counts, points[len(vertices) :])
        return side.with_points(points)
