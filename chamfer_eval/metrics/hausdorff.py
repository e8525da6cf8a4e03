"""The worst of both directions. No cut-off applies."""

import numpy as np

from chamfer_eval.metrics.comparison import Comparison
from chamfer_eval.metrics.metric import Metric


def _hausdorff(pair: Comparison) -> float:
    return max(pair.accuracy.maximum, pair.completeness.maximum)


def percentile(rank: float) -> Metric:
    def compute(pair: Comparison) -> float:
        return float(np.maximum(pair.accuracy.percentile(rank), pair.completeness.percentile(rank)))  # keeps NaN

    return Metric(f"hausdorff_p{rank:g}", f"larger p{rank:g} of a and c", "MONAI", compute, has_floor=rank < 100)


MAXIMA = [
    Metric("hausdorff", "max(max a, max c)", "Huttenlocher et al. 1993", _hausdorff, has_floor=False),
    Metric("hausdorff_sq", "max(max a², max c²)", "PyTorch3D's max", lambda p: _hausdorff(p) ** 2, 2, has_floor=False),
]
