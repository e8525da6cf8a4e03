"""The steps that profiles are made of. To add one, write its class and name it in `AnyStep`."""

from typing import TypeAlias

from chamfer_eval.steps.dtu_masks import DtuBlocks, DtuBox, DtuMask, DtuPlane
from chamfer_eval.steps.lattice import Lattice
from chamfer_eval.steps.normalize import Normalize
from chamfer_eval.steps.sample import Sample
from chamfer_eval.steps.scale import CheckSize, Scale
from chamfer_eval.steps.thin import Thin
from chamfer_eval.steps.voxel import Voxel

AnyStep: TypeAlias = (
    Scale | CheckSize | Normalize | Sample | Lattice | Thin | Voxel | DtuBox | DtuBlocks | DtuMask | DtuPlane
)
