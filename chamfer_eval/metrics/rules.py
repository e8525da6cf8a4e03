"""How to measure: the `measure` section of a profile."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Positive = Annotated[float, Meta(ge=1e-30, le=1e30)]


class Cutoff(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Euclidean distances of `limit` or more are dropped, or count as `limit`."""

    limit: Positive
    rule: Literal["drop", "clamp"]
    shares: bool = False  # whether precision or recall see the distances after it too


class Measure(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    accuracy_cutoff: Cutoff | None = None
    completeness_cutoff: Cutoff | None = None
    tau: float | str | None = None  # the threshold of plain precision, recall and fscore
    within: Literal["<", "<="] = "<"
    distance: Literal["points", "surface"] = "points"
    normals: Literal["any", "stored", "estimated"] = "any"  # stored ones come from faces or a file
    open_meshes: Literal["undefined", "counted"] = "undefined"  # in iou
    iou_points: Annotated[int, Meta(ge=1000, le=100_000_000)] = 100_000
    emd_points: Annotated[int, Meta(ge=1, le=1_000_000)] = 100_000  # a side with more is subsampled
    emd_tolerance: Annotated[float, Meta(ge=1e-6, le=1)] = 0.01
    dcd_alpha: Positive = 1000.0
    dcd_lambda: Annotated[float, Meta(ge=0, le=10)] = 1.0
    dcd_non_reg: bool = False
    zero_sums: Literal["scored", "shares-only"] = "scored"  # PoinTr takes points with x + y + z = 0 for padding
    share_voxel: Positive = 0.01  # this and the beam are for ETH3D's shares
    beam_radius: Positive = 0.001125
    beam_degrees: Annotated[float, Meta(ge=0, le=45)] = 0.011
