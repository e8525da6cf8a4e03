"""From the two inputs to the first state, and to what the result says of them."""

import xxhash

from chamfer_eval.geometry import Geometry
from chamfer_eval.io import Source
from chamfer_eval.io.guards import reading
from chamfer_eval.io.pairs import read_pair
from chamfer_eval.metrics.metric import needs_of
from chamfer_eval.profile.schema import FILE_UNITS
from chamfer_eval.recipe import Recipe
from chamfer_eval.result import Input
from chamfer_eval.steps.state import ROLES, Role, Side, State


def read_inputs(pred: Source, gt: Source, recipe: Recipe) -> tuple[State, dict[Role, Input]]:
    options, normals = recipe.options, "normals" in needs_of(recipe.metrics)
    pair = read_pair(pred, gt, recipe.profile.inputs, normals=normals, canvas=options.canvas, mask=options.masks)
    first, second = map(Side.of, ROLES, pair)
    warnings = tuple(f"{side.name}: {warning}" for side in (first, second) for warning in side.geometry.warnings)
    unit = recipe.scene.unit if recipe.scene else recipe.profile.unit
    if unit == FILE_UNITS and (pair[0].canvas or pair[1].canvas) and options.gt_scale == 1:
        unit = "px"
    dimensions = pair[1].points.shape[1]
    state = State(first, second, unit, int(options.seed), recipe.scene, dimensions, normals, warnings=warnings)
    return state, {"pred": _describe(pair[0], None), "gt": _describe(pair[1], _digest(pair[1], recipe))}


def _digest(gt: Geometry, recipe: Recipe) -> str:
    digest = gt.digest
    for file in recipe.gt_files:
        with reading(file):
            digest = xxhash.xxh3_64_hexdigest(digest.encode() + file.read_bytes())
    return digest


def _describe(geometry: Geometry, digest: str | None) -> Input:
    sizes = len(geometry.points), 0 if geometry.faces is None else len(geometry.faces), len(geometry.dropped)
    return Input(geometry.path, geometry.kind, *sizes, digest)
