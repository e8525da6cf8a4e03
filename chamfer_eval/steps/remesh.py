"""What evaluation scripts do to a mesh before they take points from it."""

import numpy as np

from chamfer_eval.errors import InputError
from chamfer_eval.meshes import drop_unused, largest_component, merge_vertices
from chamfer_eval.steps.base import Step
from chamfer_eval.steps.state import Side, State


class MergeVertices(Step, frozen=True, kw_only=True, tag="merge-vertices"):
    """Merge vertices that agree to eight decimals, as trimesh does on loading. The copies are left unused."""

    def prepare(self, side: Side, state: State) -> Side:
        return side.with_geometry(merge_vertices(side.geometry, 8))


class DropUnused(Step, frozen=True, kw_only=True, tag="drop-unused"):
    """Remove the vertices that no face uses."""

    def prepare(self, side: Side, state: State) -> Side:
        return side.with_geometry(drop_unused(side.geometry))


class LargestComponent(Step, frozen=True, kw_only=True, tag="largest-component"):
    """Keep the connected piece with the most faces."""

    def prepare(self, side: Side, state: State) -> Side:
        return side.with_geometry(largest_component(side.geometry))


class Centroids(Step, frozen=True, kw_only=True, tag="centroids"):
    """A mesh's vertices, then the centroid of each face."""

    def prepare(self, side: Side, state: State) -> Side:
        vertices, faces = side.geometry.points, side.geometry.faces
        if faces is None:
            raise InputError(
                side.name, "has no faces to take centroids of", "Use a profile that scores points, such as tnt."
            )
        points = np.concatenate([vertices, vertices.take(faces[:, 0], axis=0)])
        centroids = points[len(vertices) :]
        centroids += vertices.take(faces[:, 1], axis=0)
        centroids += vertices.take(faces[:, 2], axis=0)
        centroids /= 3
        return side.with_points(points)

    @property
    def rule(self) -> str:
        return "centroids"
