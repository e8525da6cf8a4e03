"""A side as metrics see it, and the searches from one side to the other. Each runs only when first asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.arrays import Flags, Floats, Indices
from chamfer_eval.errors import UndefinedError
from chamfer_eval.geometry import Geometry
from chamfer_eval.threads import parallel_spans

Norm = Literal[1, 2]
Need = Literal["matches", "normals", "manhattan"]  # normals come with matches
NormalSource = Literal["faces", "file", "estimated"]


@dataclass(frozen=True, eq=False)
class Cloud:
    name: str
    geometry: Geometry  # what the points were taken from
    points: Floats
    tree: "spatial.Tree"
    random: Callable[[str], np.random.Generator]  # this side's stream for a purpose
    scored: Flags | None = None  # in the tree's order
    given_normals: Floats | None = None  # of any length
    dimensions: int = 3

    @cached_property
    def scored_rows(self) -> Indices:
        """In the tree's order, as all distances are."""
        return self.tree.order if self.scored is None else self.tree.order[self.scored]

    @property
    def queries(self) -> Floats:
        """The scored points in that order, as three rows."""
        xyz = self.tree.xyz[:, : len(self.points)]
        return xyz if self.scored is None else xyz.compress(self.scored, axis=1)

    @cached_property
    def normal_source(self) -> NormalSource:
        """Many programs write zeros for the normals that they lack."""
        if self.geometry.kind == "mesh":
            return "faces"
        if self.given_normals is None:
            return "estimated"
        squares = np.einsum("nd,nd->n", self.given_normals, self.given_normals)
        return "file" if np.isfinite(squares).all() and squares.all() else "estimated"

    @cached_property
    def stored_normals(self) -> Floats:
        normals = self.given_normals
        if normals is None:  # points of a mesh that were not drawn from known faces
            assert self.geometry.faces is not None
            solid = np.flatnonzero(self.geometry.face_areas)
            triangles = spatial.index_triangles(self.geometry.points, self.geometry.faces[solid])
            normals = self.geometry.face_normals[solid[spatial.nearest_triangles(self.points.T, triangles).rows]]
        return normals

    @cached_property
    def estimated_normals(self) -> Floats:
        if len(self.points) < self.dimensions:
            raise UndefinedError(f"{self.name} has too few points to estimate normals from")
        normals = np.empty_like(self.points)

        def estimate(start: int, stop: int) -> None:
            axes = spatial.patches_around(self.tree.xyz.T[start:stop], self.tree).axes
            normals[self.tree.order[start:stop]] = (
                axes[:, 0] if self.dimensions == 3 else np.cross(axes[:, 2], [0, 0, 1])
            )

        parallel_spans(estimate, len(normals), 4096)
        return normals


@dataclass(frozen=True, eq=False)
class Search:
    """From each scored point of one side to the other side."""

    source: Cloud
    target: Cloud
    to_surface: bool = False  # to the target's triangles or segments, if it has any
    needs: frozenset[Need] = frozenset()  # what else will be asked for, so that one search can serve it all

    @property
    def is_exact(self) -> bool:
        """Whether the target's sampling plays no part."""
        return self.to_surface and self.target.geometry.kind != "cloud"

    def distances(self, norm: Norm) -> Floats:
        if self.is_exact and norm == 1:
            raise UndefinedError("the distance to a surface is measured in the 2-norm only")
        assert norm == 2 or "manhattan" in self.needs
        return self.nearest.distances if norm == 2 else self.matches.manhattan

    @cached_property
    def nearest(self) -> "spatial.Matches":
        if not self.is_exact:
            return self.matches
        triangles = spatial.index_triangles(self.target.geometry.points, self.target.geometry.triangles)
        return spatial.nearest_triangles(self.source.queries, triangles)

    @cached_property
    def matches(self) -> "spatial.Matches":
        """The nearest of the target's points, even where distances are to its surface."""
        rows, both = bool(self.needs - {"manhattan"}), "manhattan" in self.needs
        return spatial.search(self.source.tree, self.target.tree, both=both, wanted=self.source.scored, rows=rows)
