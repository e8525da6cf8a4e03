"""The sampling floor: the distances that points of the true surface would have to the target's samples.

Poisson's formula holds only for random samples. Probing the empty space between the samples holds for any pattern.
Around the matches of some queries, flatten a patch of the target, drop probes on it, and measure to its samples.
Following the queries keeps to the scored region, and weighs each part of it as the score does.
"""

from functools import cache

import numpy as np

from chamfer_eval import spatial
from chamfer_eval.arrays import Counts, Flags, Floats
from chamfer_eval.metrics.cloud import Cloud, Norm, Search
from chamfer_eval.metrics.distances import Distances

_MIN_POINTS = 500  # with fewer, a patch is too much of the shape to be flat
_MIN_PATCHES, _MAX_PATCHES = 256, 2048
_NEIGHBOURS, _PROBES = 48, 12
_MOST_COPIES = 4  # of each point; more leave a patch too few distinct ones
_RING = 0.3, 0.65  # of a patch's radius: clear of the sample at its centre, and of its rim
_CURVE = 0.08  # a patch is a curve if its second variance is under this share of its first


def floor_distances(search: Search, actual: Distances) -> Distances:
    """Stands in for `actual` in any metric. It is empty where the target is no surface or curve."""

    @cache
    def probed() -> dict[Norm, Floats]:
        if search.is_exact:
            return {2: np.zeros(1)}
        random = search.target.random("floor")
        return _probe(*_patches(search.source, search.target, random), random)

    return Distances(lambda norm: probed()[norm], actual.cutoff, stands_for=actual)


def _patches(queries: Cloud, target: Cloud, random: np.random.Generator) -> tuple[Floats, Floats, Floats, Flags]:
    """Flattened patches of radius 1, their true radii, their two axes in space, and which of them are curves."""
    if len(target.tree.order) < _MIN_POINTS:
        return np.empty((0, _NEIGHBOURS, 2)), np.empty(0), np.empty((0, 3, 2)), np.empty(0, bool)
    scored = np.arange(len(queries.tree.order)) if queries.scored is None else np.flatnonzero(queries.scored)
    count = min(max(len(target.tree.order) // 8, _MIN_PATCHES), _MAX_PATCHES)  # more would only overlap
    picks = scored[((np.arange(count) + random.random(count)) * len(scored) / count).astype(int)]
    samples = target.tree.xyz.T
    starts = queries.tree.xyz.T[picks]
    centres = samples[spatial.k_nearest(starts, target.tree, 1)[:, 0]]
    offsets = _around(centres, target)
    reach = np.sqrt(np.einsum("pnd,pnd->pn", offsets, offsets))
    radii = reach[:, -1]

    (thickness, width, length), axes, curves = _shape(offsets)
    axes = axes[:, :, :0:-1] * np.stack([np.ones(count), ~curves], axis=1)[:, None]
    flat = offsets @ axes
    with np.errstate(invalid="ignore", divide="ignore"):
        # Each sample keeps its distance from the centre: that preserves density under curvature and noise.
        flat *= np.nan_to_num(reach / np.hypot(flat[..., 0], flat[..., 1]) / radii[:, None], posinf=0)[..., None]

    # A floater's patch is huge and thick, or hollow. One on the rim of a hole is lopsided.
    spacings, gaps = reach[:, _NEIGHBOURS // 8], np.linalg.norm(starts - centres, axis=1)
    sharp = np.where(curves, width < 0.01 * length, thickness < 0.2 * width)
    thin = sharp | ((curves | (thickness < 0.5 * width)) & (radii < 3 * np.median(radii)))
    filled = thin & (spacings < 0.6 * radii) & (gaps < np.maximum(spacings, 3 * np.median(gaps)))
    usable = filled & (np.hypot(*flat.mean(axis=1).T) < 0.2)
    usable &= thin.mean() > 0.5 and usable.mean() > 0.05
    usable &= np.median(reach[:, _MOST_COPIES]) > 0
    if curves.mean() > 0.5:  # against a surface, these are scan lines, and the gaps between them are unknown
        usable &= _shape(_around(starts, queries))[2].mean() > 0.5
    chosen = _with_stand_ins(usable, filled & sharp & (gaps < spacings / 2), spacings)
    return flat[chosen], radii[chosen], axes[chosen], curves[chosen]


def _around(centres: Floats, cloud: Cloud) -> Floats:
    """The offsets from each centre to its neighbours, nearest first."""
    places = spatial.k_nearest(centres, cloud.tree, min(_NEIGHBOURS, len(cloud.tree.order)))
    return np.asarray(cloud.tree.xyz.T[places] - centres[:, None])


def _shape(offsets: Floats) -> tuple[Floats, Floats, Flags]:
    """The three variances of the patches, rising; their axes; and which of them are curves."""
    spread = offsets - offsets.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(spread.transpose(0, 2, 1) @ spread)
    return variances.T, axes, variances[:, 1] < _CURVE * variances[:, 2]


def _with_stand_ins(usable: Flags, covered: Flags, spacings: Floats) -> Counts:
    """The usable patches, and one of like spacing for each other whose query lies among the samples.

    Patches are lopsided where the density changes too, and merely leaving those out would favour the dense side.
    """
    donors = np.flatnonzero(usable)[np.argsort(spacings[usable])]
    if not len(donors):
        return donors
    return np.concatenate([donors, donors[np.searchsorted(spacings[donors[:-1]], spacings[covered & ~usable])]])


def _probe(flat: Floats, radii: Floats, axes: Floats, curves: Flags, random: np.random.Generator) -> dict[Norm, Floats]:
    shape = len(flat), _PROBES
    turns = 2 * np.pi * (np.arange(_PROBES) + random.random(shape)) / _PROBES
    turns[curves] = np.pi * (np.arange(_PROBES) % 2)
    reach = np.sqrt(random.uniform(_RING[0] ** 2, _RING[1] ** 2, shape))
    probes = reach[..., None] * np.stack([np.cos(turns), np.sin(turns)], axis=-1)

    # Back in space, since the 1-norm depends on the orientation. Single precision is ample for an estimate.
    probes, samples = ((axes @ points.transpose(0, 2, 1)).astype(np.float32) for points in (probes, flat))
    squared, manhattan = np.full((2, _PROBES, len(flat)), np.inf, np.float32)
    probes = probes.transpose(1, 2, 0).copy()
    for sample in samples.transpose(2, 1, 0).copy():
        x, y, z = np.abs(probes - sample[:, None])
        squared, manhattan = np.minimum(squared, x * x + y * y + z * z), np.minimum(manhattan, x + y + z)
    return {2: (np.sqrt(squared) * radii).ravel(), 1: (manhattan * radii).ravel()}
