"""The sampling floor: the distances that points of the true surface would have to the target's samples.

Poisson's formula holds only for random samples. Probing the empty space between the samples holds for any pattern.
Around the matches of some queries, flatten a patch of the target, drop probes on it, and measure to its samples.
Following the queries keeps to the scored region, and weighs each part of it as the score does.
"""

from functools import cache

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.arrays import Counts, Flags, Floats
from chamfer_eval.metrics.cloud import Cloud, Search
from chamfer_eval.metrics.distances import Distances

_MIN_POINTS = 500  # with fewer, a patch is too much of the shape to be flat
_MIN_PATCHES, _MAX_PATCHES = 256, 2048
_NEIGHBOURS, _PROBES = 48, 12
_RANKS = [4, _NEIGHBOURS // 8, -1]  # the neighbours that tell of too many copies, of the spacing, and of the radius
_RING = 0.3, 0.65  # of a patch's radius: clear of the sample at its centre, and of its rim
_CURVE = 0.08  # a patch is a curve if its second variance is under this share of its first


def floor_distances(search: Search, actual: Distances) -> Distances:
    """Stands in for `actual` in any metric. It is empty where the target is no surface or curve."""

    @cache
    def probed() -> Floats:
        if search.is_exact:
            return np.zeros((2, 1))
        return _probed(search.source, search.target) if len(search.target.points) >= _MIN_POINTS else np.empty((2, 0))

    return Distances(lambda norm: probed()[norm - 1], actual.cutoff, stands_for=actual)


def _probed(queries: Cloud, target: Cloud) -> Floats:
    """The probes' distances in the 1-norm, and in the 2-norm."""
    random, samples = target.random("floor"), target.tree.xyz.T
    count = min(max(len(target.points) // 8, _MIN_PATCHES), _MAX_PATCHES)  # more would only overlap
    picks = ((np.arange(count) + random.random(count)) * len(queries.scored_rows) / count).astype(int)
    starts = queries.points[queries.scored_rows[picks]]
    centres = samples[spatial.k_nearest(starts, target.tree, 1)[:, 0]]
    patches = spatial.patches_around(centres, target.tree, _NEIGHBOURS)
    (thickness, width, length), curves = patches.scatters.T, _are_curves(patches)
    distances, lopsided = spatial.probe(target.tree, patches, curves, _probes(curves, random))
    copies, spacings, radii = np.linalg.norm(samples[patches.places[:, _RANKS].T] - centres, axis=2)
    gaps = np.linalg.norm(starts - centres, axis=1)

    # A floater's patch is huge and thick, or hollow. One on the rim of a hole is lopsided.
    usual_radius, usual_gap, usual_copies = np.median([radii, gaps, copies], axis=1)
    sharp = np.where(curves, width < 0.01 * length, thickness < 0.2 * width)
    thin = sharp | ((curves | (thickness < 0.5 * width)) & (radii < 3 * usual_radius))
    filled = thin & (spacings < 0.6 * radii) & (gaps < np.maximum(spacings, 3 * usual_gap))
    usable = filled & (lopsided < 0.2)
    usable &= thin.mean() > 0.5 and usable.mean() > 0.05 and usual_copies > 0
    if curves.mean() > 0.5:  # against a surface, these are scan lines, and the gaps between them are unknown
        usable &= _are_curves(spatial.patches_around(starts, queries.tree, _NEIGHBOURS)).mean() > 0.5
    return distances[:, _with_stand_ins(usable, filled & sharp & (gaps < spacings / 2), spacings)].reshape(2, -1)


def _are_curves(patches: "spatial.Patches") -> Flags:
    return patches.scatters[:, 1] < _CURVE * patches.scatters[:, 2]


def _probes(curves: Flags, random: np.random.Generator) -> Floats:
    """Spread around a ring in each patch, or to both sides on a curve."""
    shape = len(curves), _PROBES
    turns = (2 * np.pi / _PROBES * (np.arange(_PROBES) + random.random(shape))).astype(np.float32)
    turns[curves] = np.pi * (np.arange(_PROBES) % 2)
    reach = np.sqrt(random.uniform(_RING[0] ** 2, _RING[1] ** 2, shape))
    return np.stack([reach * np.cos(turns), reach * np.sin(turns)], axis=-1)


def _with_stand_ins(usable: Flags, covered: Flags, spacings: Floats) -> Counts:
    """The usable patches, and one of like spacing for each other whose query lies among the samples.

    Patches are lopsided where the density changes too, and merely leaving those out would favour the dense side.
    """
    donors = np.flatnonzero(usable)[np.argsort(spacings[usable])]
    if not len(donors):
        return donors
    return np.concatenate([donors, donors[np.searchsorted(spacings[donors[:-1]], spacings[covered & ~usable])]])
