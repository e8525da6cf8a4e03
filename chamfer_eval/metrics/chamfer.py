"""The ways that papers turn two sets of distances into one Chamfer value."""

import math
from collections.abc import Callable
from typing import Literal

from chamfer_eval.metrics.distances import Distances
from chamfer_eval.metrics.metric import Metric


def _convention(
    name: str, formula: str, source: str, power: Literal[1, 2], value: Callable[[Distances, Distances], float]
) -> Metric:
    return Metric(name, formula, source, lambda pair: value(pair.accuracy, pair.completeness), power)


CHAMFER_RMS = _convention(
    "chamfer_rms",
    "root of chamfer_sq",
    "SHINE-Mapping's L2",
    1,
    lambda a, c: math.sqrt((a.mean_square + c.mean_square) / 2),
)
CONVENTIONS = [
    _convention(
        "chamfer_l1",
        "(mean a + mean c) / 2",
        "Occupancy Networks; DTU's overall",
        1,
        lambda a, c: (a.mean + c.mean) / 2,
    ),
    _convention(
        "chamfer_l1_added",
        "mean a + mean c",
        "Open3D; point-cloud-utils",
        1,
        lambda a, c: a.mean + c.mean,
    ),
    _convention(
        "chamfer_sq",
        "(mean a² + mean c²) / 2",
        "Occupancy Networks' L2",
        2,
        lambda a, c: (a.mean_square + c.mean_square) / 2,
    ),
    _convention(
        "chamfer_sq_added",
        "mean a² + mean c²",
        "PyTorch3D; Kaolin; DeepSDF; PoinTr",
        2,
        lambda a, c: a.mean_square + c.mean_square,
    ),
    _convention(
        "chamfer_fan",
        "sum a² + sum c²",
        "Fan et al. 2017",
        2,
        lambda a, c: a.mean_square * a.count + c.mean_square * c.count,
    ),
    _convention(
        "chamfer_barrow",
        "sum a",
        "Barrow et al. 1977",
        1,
        lambda a, _: a.mean * a.count,
    ),
    Metric(
        "chamfer_manhattan",
        "mean a + mean c, 1-norm",
        "PyTorch3D with norm=1",
        lambda pair: pair.accuracy.mean_manhattan + pair.completeness.mean_manhattan,
        needs="manhattan",
    ),
]
