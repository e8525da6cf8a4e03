"""The script that people write when they need a Chamfer distance."""

import sys

import trimesh
from scipy.spatial import cKDTree

pred, gt = (trimesh.load(path, process=False).vertices for path in sys.argv[1:])
accuracy = cKDTree(gt).query(pred, workers=-1)[0].mean()
completeness = cKDTree(pred).query(gt, workers=-1)[0].mean()
print((accuracy + completeness) / 2)
