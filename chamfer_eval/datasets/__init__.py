"""Per benchmark: which scene a pair belongs to, where its companion files are, and what they hold."""

from chamfer_eval.datasets.dtu import Dtu
from chamfer_eval.datasets.scene import Clues, Dataset, Scene
from chamfer_eval.datasets.tnt import TanksAndTemples

DATASETS: dict[str, Dataset] = {"dtu": Dtu(), "tnt": TanksAndTemples()}

__all__ = ["DATASETS", "Clues", "Dataset", "Scene"]
