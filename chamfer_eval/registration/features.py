"""The pose of a partial shape, by matching Open3D's FPFH features. The draws are ours, so they are seeded."""

import numpy as np
from numpy.typing import NDArray

from chamfer_eval import spatial
from chamfer_eval.arrays import Floats
from chamfer_eval.registration.ransac import best_draw
from chamfer_eval.registration.robust import best_fit, best_start
from chamfer_eval.registration.surface import Surface

_SIZE_RATIOS = 1.0, 0.75, 0.55, 0.4, 1.33, 1.8  # of the source to the target; features bear what lies between
_VOXELS_PER_RADIUS = 16
_MOST_POINTS, _DRAWS, _FITS = 8000, 400_000, 4000


def match_features(
    source: Surface, target: Surface, rival: Floats, random: np.random.Generator, *, scale: bool
) -> Floats | None:
    """A transform that fits better than `rival`, if one is found. Raises ImportError without Open3D."""
    if not len(poses := _likely_poses(source, target, random, scale=scale)):
        return None
    matched = best_start(source, target, poses, scale=scale)
    return matched if best_fit(source, target, np.array([rival, matched])) else None


def _likely_poses(source: Surface, target: Surface, random: np.random.Generator, *, scale: bool) -> Floats:
    voxel = target.ball[1] / _VOXELS_PER_RADIUS
    target_points, target_features = _describe(target, voxel)
    scales = [1.0, *(ratio * target.ball[1] / source.ball[1] for ratio in _SIZE_RATIOS if scale)]
    poses = []
    for guess in (guess for guess in scales if 0.1 < guess * source.ball[1] / target.ball[1] < 10):
        points, features = _describe(source, voxel / guess)
        gaps = np.square(target_features).sum(axis=1) - 2 * features @ target_features.T
        matches = target_points[gaps.argmin(axis=1)]

        # A right triple has the same shape on both sides, at about the scale guessed.
        draws = random.integers(len(points), size=(_DRAWS, 3))
        ours, theirs = (
            np.linalg.norm(side[draws] - side[np.roll(draws, 1, axis=1)], axis=2) for side in (points, matches)
        )
        ratios = theirs / np.maximum(ours * guess, voxel)
        low, high = ratios.min(axis=1), ratios.max(axis=1)
        draws = draws[(low > 0.9 * high) & (low > 0.8) & (high < 1.25) & (theirs.min(axis=1) > 3 * voxel)][:_FITS]
        if len(draws):
            poses.append(best_draw(points, matches, draws, 1.5 * voxel, scale=scale)[0])
    return np.reshape(poses, (-1, 4, 4))


def _describe(surface: Surface, voxel: float) -> tuple[Floats, NDArray[np.float32]]:
    import open3d as o3d

    centre = surface.ball[0]
    sparse = Surface(Surface(spatial.voxel_means(surface.few(200_000) - centre, np.zeros(3), voxel)).few(_MOST_POINTS))
    normals = sparse.frames(np.arange(len(sparse.points), dtype=np.int32))[1][:, 0]
    normals = np.where(np.einsum("nd,nd->n", normals, sparse.points)[:, None] < 0, -normals, normals)
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(sparse.points / voxel))
    cloud.normals = o3d.utility.Vector3dVector(normals)
    features = o3d.pipelines.registration.compute_fpfh_feature(cloud, o3d.geometry.KDTreeSearchParamHybrid(6, 150))
    return sparse.points + centre, np.array(features.data, np.float32).T
