"""The steps that profiles are made of. To add one, write its class and name it in `AnyStep`."""

from typing import TypeAlias

from chamfer_eval.steps.auto_align import AutoIcp, Global
from chamfer_eval.steps.crop import CropBox
from chamfer_eval.steps.cull import Cull
from chamfer_eval.steps.deepsdf import DeepSdfFrame
from chamfer_eval.steps.dtu_masks import DtuBlocks, DtuBox, DtuMask, DtuPlane
from chamfer_eval.steps.frustum import Frustum
from chamfer_eval.steps.icp import CheckFit, Icp, Preparation
from chamfer_eval.steps.lattice import Lattice
from chamfer_eval.steps.normalize import Normalize
from chamfer_eval.steps.paired import Paired
from chamfer_eval.steps.polygon import Polygon
from chamfer_eval.steps.remesh import Centroids, DropUnused, LargestComponent, MergeVertices
from chamfer_eval.steps.scale import CheckSize, ExpectSize, Scale
from chamfer_eval.steps.tnt_start import TntStart
from chamfer_eval.steps.transform import Transform

_Frames: TypeAlias = Scale | Transform | DeepSdfFrame | CheckSize | ExpectSize | Normalize
_Alignments: TypeAlias = Icp | AutoIcp | Global | Paired | TntStart | CheckFit
_Meshes: TypeAlias = (
    MergeVertices | DropUnused | LargestComponent | Cull | Frustum | CropBox | Centroids | Lattice | Polygon
)
_DtuMasks: TypeAlias = DtuBox | DtuBlocks | DtuMask | DtuPlane

AnyStep: TypeAlias = _Frames | _Alignments | _Meshes | Preparation | _DtuMasks
