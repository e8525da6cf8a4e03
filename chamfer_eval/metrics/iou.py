"""Volumetric intersection over union, by counting the points that lie inside each side."""

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.arrays import Flags, Floats
from chamfer_eval.errors import UndefinedError
from chamfer_eval.geometry import Box
from chamfer_eval.meshes import open_edges
from chamfer_eval.metrics.cloud import Cloud
from chamfer_eval.metrics.comparison import Comparison
from chamfer_eval.metrics.metric import Metric

_STRIDES = 1.2207440846057596 ** -np.arange(1.0, 4)  # Roberts' sequence fills a box more evenly than random points do
_FEWEST_INSIDE = 100


def _iou(pair: Comparison) -> float:
    for cloud in (pair.pred,) if pair.occupancies else (pair.pred, pair.gt):
        _require_solid(cloud, pair)
    if pair.occupancies is None:
        return _between_meshes(pair.pred, pair.gt, pair.rules.iou_points)
    pred, gt = _inside(pair.occupancies.points, pair.pred), pair.occupancies.inside
    if not (pred | gt).any():
        raise UndefinedError("no point of the occupancies is inside either side")
    return int(np.count_nonzero(pred & gt)) / int(np.count_nonzero(pred | gt))


def _require_solid(cloud: Cloud, pair: Comparison) -> None:
    if cloud.geometry.kind != "mesh" or cloud.dimensions != 3:
        remedy = "; give its stored ones with --occupancies" * (cloud is pair.gt)
        raise UndefinedError(f"{cloud.name} is no mesh in 3D, and so has no inside{remedy}")
    if pair.rules.open_meshes == "undefined" and (count := open_edges(cloud.geometry)):
        raise UndefinedError(f"{cloud.name} is open along {count:,} edges, and so has no inside; close its holes")


def _between_meshes(pred: Cloud, gt: Cloud, count: int) -> float:
    """Each side's box gets its own points. One box around both would be nearly empty if a floater stretched it."""
    gt_box, pred_box = _fill(gt, count), _fill(pred, count)
    in_gt, in_pred = _inside(gt_box, gt), _inside(gt_box, pred)
    in_own_box = _inside(pred_box, pred)
    for cloud, inside in ((gt, in_gt), (pred, in_own_box | in_pred)):
        if np.count_nonzero(inside) < _FEWEST_INSIDE:
            cause = f"{cloud.name} encloses under {_FEWEST_INSIDE} of {count:,} points in its box"
            raise UndefinedError(f"{cause}; it may be flat, or have each face twice, or need more measure.iou_points")
    outside = np.count_nonzero(in_own_box & ~gt.geometry.box.contains(pred_box))
    union = np.count_nonzero(in_gt | in_pred) + outside * _volume(pred.geometry.box) / _volume(gt.geometry.box)
    return float(np.count_nonzero(in_gt & in_pred) / union)


def _fill(cloud: Cloud, count: int) -> Floats:
    box, shares = cloud.geometry.box, cloud.random("iou").random(3) + np.arange(count)[:, None] * _STRIDES
    return np.asarray(box.low + (shares - np.floor(shares)) * (box.high - box.low))


def _volume(box: Box) -> float:
    return float(np.prod(box.high - box.low))


def _inside(points: Floats, cloud: Cloud) -> Flags:
    return spatial.inside(points, cloud.geometry.points, cloud.geometry.triangles)


IOU = Metric("iou", "inside both / inside either", "Occupancy Networks", _iou, 0, "higher", has_floor=False)
