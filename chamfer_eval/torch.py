"""The Chamfer distance as a loss for PyTorch, with the arguments and results of PyTorch3D's `chamfer_distance`.

Neighbours are found exactly, on the CPU. The loss is then computed from them on the tensors' own device.
"""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.arrays import Counts
from chamfer_eval.errors import InputError, UsageError, install, suggest
from chamfer_eval.io.checks import MAX_COORDINATE
from chamfer_eval.threads import limit_threads, parallel_map

try:
    import torch
    from torch import Tensor
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"chamfer_eval.torch needs PyTorch. {install('torch')}", name="torch") from error

Loss: TypeAlias = Any
"""A tensor; or, unreduced and in both directions, a pair of them."""


class _Batch(NamedTuple):
    points: Tensor  # (N, P, D), with zeros as padding
    lengths: list[int]
    normals: Tensor | None


def chamfer_loss(
    x: Any,
    y: Any,
    x_lengths: Tensor | None = None,
    y_lengths: Tensor | None = None,
    x_normals: Tensor | None = None,
    y_normals: Tensor | None = None,
    weights: Tensor | None = None,
    batch_reduction: Literal["mean", "sum"] | None = "mean",
    point_reduction: Literal["mean", "sum", "max"] | None = "mean",
    norm: Literal[1, 2] = 2,
    single_directional: bool = False,
    abs_cosine: bool = True,
) -> tuple[Loss, Loss | None]:
    """The loss on distances, and that on normals if both sides have them. By default it is `chamfer_sq_added`.

    Args:
        x: (N, P1, D) points with D at most 3, or PyTorch3D's `Pointclouds`.
        y: (N, P2, D), likewise.
        x_lengths: (N,): how many of each cloud's points are not padding.
        y_lengths: Likewise.
        x_normals: In the shape of `x`.
        y_normals: In the shape of `y`.
        weights: (N,), not negative. A mean over the batch divides by their sum.
        batch_reduction: None gives a value for each pair of clouds.
        point_reduction: The two directions are added, or for "max" the larger is taken. None gives each point's value.
        norm: 2 is the squared Euclidean distance. 1 finds and measures neighbours in the 1-norm.
        single_directional: Only from `x` to `y`.
        abs_cosine: Whether opposite normals agree.
    """
    first, second = _batch("x", x, x_lengths, x_normals), _batch("y", y, y_lengths, y_normals)
    weights = None if weights is None else torch.as_tensor(weights, device=first.points.device)
    has_normals = first.normals is not None and second.normals is not None
    _check(first, second, weights, batch_reduction, point_reduction, norm)
    directions = [(first, second), (second, first)][: 2 - bool(single_directional)]

    distances, cosines = [], []
    for (source, target), rows in zip(directions, _nearest_rows(first, second, norm, len(directions)), strict=True):
        index = torch.from_numpy(rows).to(source.points.device)
        offsets = source.points - _gather(target.points, index)
        distances.append((offsets.square() if norm == 2 else offsets.abs()).sum(2) * (index >= 0))
        if has_normals:
            cosine = torch.cosine_similarity(source.normals, _gather(target.normals, index), dim=2, eps=1e-6)
            cosines.append((1 - (cosine.abs() if abs_cosine else cosine)) * _is_point(source.points, source.lengths))

    def reduced(terms: list[Tensor]) -> Loss:
        terms = terms if weights is None else [term * weights[:, None] for term in terms]
        if point_reduction is None:
            return terms[0] if single_directional else tuple(terms)
        if point_reduction == "max":
            per_pair = torch.cat([*terms, terms[0].new_zeros(len(terms[0]), 1)], dim=1).amax(1)
        else:
            counts = [torch.tensor(side.lengths, device=side.points.device).clamp(min=1) for side, _ in directions]
            sums = [term.sum(1) for term in terms]
            per_pair = sum(sums if point_reduction == "sum" else map(torch.div, sums, counts))
        if batch_reduction != "mean":
            return per_pair.sum() if batch_reduction else per_pair
        return per_pair.sum() / ((len(per_pair) if weights is None else weights.sum()) or 1)

    return reduced(distances), reduced(cosines) if has_normals else None


def _batch(name: str, points: Any, lengths: Tensor | None, normals: Tensor | None) -> _Batch:
    if hasattr(points, "points_padded"):
        points, lengths, normals = points.points_padded(), points.num_points_per_cloud(), points.normals_padded()
    if not (torch.is_tensor(points) and points.is_floating_point() and points.ndim == 3 and 0 < points.shape[2] <= 3):
        raise InputError(
            name, "is not a tensor of floats with shape (N, P, 3) or (N, P, 2)", f"For one cloud, pass {name}[None]."
        )
    count, size = points.shape[:2]
    sizes = np.full(count, size) if lengths is None else np.asarray(torch.as_tensor(lengths).cpu())
    if sizes.shape != (count,) or not np.isin(sizes, np.arange(size + 1)).all():
        raise InputError(
            f"{name}_lengths", f"is not {count} whole numbers from 0 to {size}", "Give one for each cloud."
        )
    if normals is not None and normals.shape[:-1] != points.shape[:-1]:
        raise InputError(f"{name}_normals", f"has shape {tuple(normals.shape)}", f"Give one for each point of {name}.")

    def cleaned(values: Tensor) -> Tensor:
        """Half precision would overflow in a sum, and NaN in the padding would reach the gradients."""
        values = values.float() if values.element_size() < 4 else values
        return values if lengths is None else torch.where(_is_point(points, sizes.tolist())[..., None], values, 0)

    return _Batch(cleaned(points), sizes.astype(int).tolist(), None if normals is None else cleaned(normals))


def _check(x: _Batch, y: _Batch, weights: Tensor | None, by_batch: str | None, by_point: str | None, norm: int) -> None:
    choices = {
        "batch_reduction": (by_batch, "mean", "sum", None),
        "point_reduction": (by_point, "mean", "sum", "max", None),
        "norm": (norm, 1, 2),
    }
    for name, (value, *valid) in choices.items():
        if value not in valid:
            raise UsageError(f"{name}={value!r}", "is not a choice", suggest(value, map(str, valid)))
    if by_point is None and by_batch is not None:
        raise UsageError(
            "point_reduction=None", "leaves nothing to reduce over the batch", "Pass batch_reduction=None."
        )
    if by_point == "max" and (x.normals is not None or y.normals is not None):
        raise UsageError("point_reduction='max'", "is not defined for normals", "Leave them out.")
    if x.points.shape[::2] != y.points.shape[::2] or x.points.device != y.points.device:
        shapes = " and ".join(f"{tuple(side.points.shape)} on {side.points.device}" for side in (x, y))
        raise InputError("x and y", f"do not match: {shapes}", "Give as many clouds, of one dimension, on one device.")
    if weights is not None and (weights.shape != (len(x.points),) or not (weights >= 0).all()):
        raise InputError("weights", "is not one number for each cloud, or has a negative one", "Give (N,) weights.")


def _is_point(points: Tensor, lengths: list[int]) -> Tensor:
    return torch.arange(points.shape[1], device=points.device) < torch.tensor(lengths, device=points.device)[:, None]


def _gather(values: Tensor, index: Tensor) -> Tensor:
    """Where there is no neighbour, any row serves."""
    values = values if values.shape[1] else values.new_zeros(len(values), 1, values.shape[2])
    return values.gather(1, index.clamp(min=0)[..., None].expand(-1, -1, values.shape[2]))


def _nearest_rows(x: _Batch, y: _Batch, norm: int, directions: int) -> list[Counts]:
    """For each direction, (N, P) rows of the other side; -1 for padding, and where that side is empty."""
    arrays = [side.points.detach().cpu().numpy() for side in (x, y)]
    rows = [np.full(array.shape[:2], -1) for array in arrays[:directions]]

    def tree(points: Any) -> "spatial.Tree":
        solid = np.zeros((len(points), 3))
        solid[:, : points.shape[1]] = points
        return spatial.build_tree(np.fmin(np.fmax(solid, -MAX_COORDINATE), MAX_COORDINATE))  # NaN shows in the loss

    def search(pair: int) -> None:
        if x.lengths[pair] and y.lengths[pair]:
            trees = [tree(array[pair, : side.lengths[pair]]) for array, side in zip(arrays, (x, y), strict=True)]
            for found, source, target in zip(rows, trees, trees[::-1], strict=False):
                found[pair, source.order] = spatial.search(source, target, manhattan=norm == 1, rows=True).rows

    with limit_threads(torch.get_num_threads()):
        parallel_map(search, range(len(x.lengths)))
    return rows
