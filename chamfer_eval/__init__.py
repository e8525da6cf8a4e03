"""Each 3D reconstruction benchmark's own number, with its convention and sampling floor."""

from typing import TYPE_CHECKING

from chamfer_eval.errors import ChamferEvalError, InputError, ProfileError, UsageError
from chamfer_eval.lazy import lazy_exports

__version__ = "0.1.0"
__all__ = [
    "ChamferEvalError",
    "Geometry",
    "InputError",
    "ProfileError",
    "Result",
    "UsageError",
    "chamfer_distance",
    "evaluate",
    "load",
    "nearest",
    "summarize",
]

if TYPE_CHECKING:
    from chamfer_eval.direct import chamfer_distance, nearest
    from chamfer_eval.geometry import Geometry
    from chamfer_eval.io import load
    from chamfer_eval.pipeline import evaluate
    from chamfer_eval.result import Result, summarize
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "direct": ["chamfer_distance", "nearest"],
            "geometry": ["Geometry"],
            "io": ["load"],
            "pipeline": ["evaluate"],
            "result": ["Result", "summarize"],
        },
    )
