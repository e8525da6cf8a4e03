from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import chamfer_eval as ce
from chamfer_eval.matching import BORGEFORS, Pose, distance_transform, find_pose, score

ARROW = np.array([[0, 0], [50, 0], [50, -18], [85, 12], [50, 42], [50, 24], [12, 24], [0, 50], [0, 0]])
TEMPLATE = np.vstack([np.linspace(a, b, int(np.hypot(*(b - a))), endpoint=False) for a, b in pairwise(ARROW)])


@given(st.integers(0, 2**32), st.integers(1, 14), st.integers(1, 14), st.sampled_from([(2, 3), BORGEFORS]))
def test_the_transform_is_the_closed_form_to_the_nearest_edge(seed, height, width, steps):
    rng = np.random.default_rng(seed)
    edges = rng.random((height, width)) < 0.03
    edges[rng.integers(height), rng.integers(width)] = True
    offsets = np.abs(np.argwhere(edges | True)[:, None] - np.argwhere(edges))
    costs = steps[0] * offsets.max(axis=2) + (steps[1] - steps[0]) * offsets.min(axis=2)
    assert (distance_transform(edges, steps).ravel() == costs.min(axis=1)).all()


def test_the_score_is_a_sum_in_one_direction():
    edges = np.zeros((4, 6), bool)
    edges[0, 0] = True
    assert score(distance_transform(edges), [[0, 0], [5, 0], [3, 2.2]]) == 0 + 10 + 8
    with pytest.raises(ce.InputError, match="in the image"):
        score(distance_transform(edges), [[-1, 0]])


@pytest.mark.parametrize("seed", range(6))
def test_a_pose_is_found_among_clutter_and_with_a_part_missing(seed):
    rng = np.random.default_rng(seed)
    scales = (0.7, 1.4) if seed % 2 else (1, 1)
    placed = Pose(*rng.uniform(130, 170, 2), rng.uniform(-180, 180), rng.uniform(*scales), 0).apply(TEMPLATE)
    lines = [np.linspace(*rng.uniform(0, 299, (2, 2)), 400) for _ in range(8)]
    edges = rng.random((300, 400)) < 0.001
    x, y = np.vstack([placed[15:], *lines]).round().astype(int).T
    edges[y, x] = True
    assert np.abs(find_pose(edges, TEMPLATE, scales=scales).apply(TEMPLATE) - placed).max() < 1.5
