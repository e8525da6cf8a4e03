"""The further measures against POT, libigl, OpenCV and MedPy."""

import cv2
import igl
import numpy as np
import ot
import pytest
from medpy.metric import binary
from scipy import ndimage
from scipy.spatial.distance import cdist

import chamfer_eval as ce
from benchmarks.make_workloads import Blob
from chamfer_eval import spatial
from chamfer_eval.contours import trace
from tests.shapes import blob


@pytest.mark.parametrize(
    ("n", "m", "tolerance"), [(3000, 3000, 0.01), (3001, 2203, 0.01), (4000, 37, 0.01), (701, 500, 1e-8)]
)
def test_emd_is_within_its_tolerance_of_pot(n, m, tolerance, rng):
    a, b = blob(n, rng), blob(m, rng, shape=1)
    optimum = ot.emd2([], [], cdist(a, b), numItermax=10**8)
    scores = ce.evaluate(a, b, metrics="emd,emd_bound").metrics
    assert scores["emd_bound"] <= optimum <= scores["emd"] <= (1 + tolerance) * optimum


def test_surface_distance_and_the_inside_test_agree_with_libigl(rng):
    vertices, faces = Blob.random(1.0, rng).mesh(0.05)
    points = np.vstack([rng.normal(size=(20_000, 3)) / 2, vertices + rng.normal(0, 1e-3, vertices.shape)])
    expected = np.sqrt(igl.point_mesh_squared_distance(points, vertices, faces)[0])
    triangles = spatial.index_triangles(vertices, faces.astype(np.int32))
    assert spatial.nearest_triangles(points.T, triangles).distances == pytest.approx(expected, abs=1e-12, rel=0)
    inside = igl.winding_number(vertices, faces, points) > 0.5
    assert (spatial.inside(points, vertices, faces.astype(np.int32)) == inside).all()


@pytest.fixture
def masks(rng):
    return [ndimage.gaussian_filter(rng.normal(size=(90, 120)), width) > 0.01 for width in (1, 4)]


def test_outlines_have_opencvs_segments(masks):
    def segments(polygons):
        return sorted(sorted(ends) for p in polygons for ends in np.stack([p, np.roll(p, 1, axis=0)], axis=1).tolist())

    for mask in masks:
        theirs = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        assert segments(trace(mask)) == segments(polygon[:, 0] for polygon in theirs)


def test_unsampled_masks_give_medpys_hausdorff_distance(masks):
    scores = ce.evaluate(*masks, "contour", set={"sample.when": "never"}).metrics
    assert scores["hausdorff"] == pytest.approx(binary.hd(*masks))
