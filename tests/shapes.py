"""Shapes and slow, plain oracles for the tests."""

from itertools import product
from pathlib import Path

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from benchmarks.make_workloads import Blob, unit

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "data/samples/pred.ply", ROOT / "data/samples/gt.ply"
SQUARE = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]), np.array([[0, 1, 2], [0, 2, 3]])
RING, TUBE = 0.6, 0.25
TORUS_AREA = 4 * np.pi**2 * RING * TUBE


def torus(count, rng):
    """Uniform by area, by inverting the distribution of the angle around the tube."""
    angles = np.linspace(0, 2 * np.pi, 4096)
    around = np.interp(rng.uniform(0, 2 * np.pi * RING, count), RING * angles + TUBE * np.sin(angles), angles)
    along, reach = rng.uniform(0, 2 * np.pi, count), RING + TUBE * np.cos(around)
    return np.column_stack([reach * np.cos(along), reach * np.sin(along), TUBE * np.sin(around)])


def blob(count, rng, shape=0):
    """Points of a rippled, unsymmetric surface of radius about 1."""
    directions = unit(rng.normal(size=(count, 3)))
    return Blob.random(1.0, np.random.default_rng(shape)).at(directions) * [1, 0.8, 0.6]


def box(low=(0, 0, 0), high=(1, 1, 1)):
    """A closed mesh that faces outwards."""
    corners = np.array(list(product(*zip(low, high, strict=True))), float)
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    return corners, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def sphere(count, rng):
    return unit(rng.normal(size=(count, 3)))


def similarity(degrees, shift=(0, 0, 0), scale=1.0, axis=(1, 2, 3)):
    matrix = np.eye(4)
    matrix[:3, :3] = scale * Rotation.from_rotvec(degrees * unit(np.array([axis], float))[0], degrees=True).as_matrix()
    matrix[:3, 3] = shift
    return matrix


def hard_clouds(count, rng):
    """What breaks trees and grids, by name."""
    cube = rng.random((count, 3))
    return {
        "volume": cube,
        "surface": torus(count, rng),
        "single point": cube[:1],
        "one point repeated": np.tile(cube[:1], (count, 1)),
        "duplicates": cube[rng.integers(20, size=count)],
        "line": cube[:, :1] * [1, 2, 3],
        "axis": cube * [0, 0, 1],
        "plane": cube * [1, 1, 0],
        "grid with ties": np.round(cube * 12) / 12,
        "outliers at 1e15": np.vstack([cube, [[1e15, 0, 0], [0, -1e15, 1e9]]]),
        "survey coordinates": cube * 50 + [500_000, 4_649_776, 120],
        "thirty orders of density": rng.normal(size=(count, 3)) * 10 ** rng.uniform(-15, 15, (count, 1)),
        "tight clusters": cube[rng.integers(count // 100, size=count)] + 1e-9 * rng.normal(size=(count, 3)),
        "halving": 2.0 ** -rng.integers(900, size=(count, 1)) * [1, 1, 1],
    }


HARD = list(hard_clouds(100, np.random.default_rng(0)))


def greedy_thinning(points, spacing, order):
    """The rule as DTU states it."""
    tree, alive, kept = cKDTree(points), np.ones(len(points), bool), np.zeros(len(points), bool)
    for row in order:
        if alive[row]:
            kept[row] = True
            alive[tree.query_ball_point(points[row], spacing)] = False
    return kept


def voxel_means(points, size):
    cells = np.floor((points - (points.min(axis=0) - size / 2)) / size)
    _, which, counts = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
    return np.column_stack([np.bincount(which.ravel(), axis) for axis in points.T]) / counts[:, None]


def in_order(points):
    return points[np.lexsort(points.T)]
