"""Files and in-memory objects to `Geometry`. A reader gives exactly what is stored, or refuses."""

from chamfer_eval.io.files import load
from chamfer_eval.io.objects import Source, path_of

__all__ = ["Source", "load", "path_of"]
