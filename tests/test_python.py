import pickle
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh

import chamfer_eval as ce
from chamfer_eval.threads import limit_threads, parallel_map
from tests.shapes import SAMPLES, SQUARE


class Tensor:
    """Like PyTorch's on a GPU: it refuses conversion until it is detached and on the CPU."""

    def __init__(self, array, barriers=frozenset({"grad", "gpu"})):
        self.array, self.barriers = array, barriers

    def detach(self):
        return Tensor(self.array, self.barriers - {"grad"})

    def cpu(self):
        return Tensor(self.array, self.barriers - {"gpu"})

    def is_floating_point(self):
        return self.array.dtype.kind == "f"

    def element_size(self):
        return self.array.itemsize

    def __array__(self, dtype=None, copy=None):
        if self.barriers:
            raise RuntimeError(self.barriers)
        return self.array


def test_every_kind_of_input_gives_the_files_score(capsys):
    pred, gt = (ce.load(path) for path in SAMPLES)
    mesh = trimesh.Trimesh(pred.points, pred.faces, process=False)
    pairs = [
        (pred, gt),
        (str(SAMPLES[0]), gt.points.astype(np.float32)),
        ((pred.points.tolist(), pred.faces.astype(np.uint16)), np.asfortranarray(gt.points)),
        ((Tensor(pred.points), Tensor(pred.faces)), Tensor(gt.points[None])),
        (mesh, trimesh.PointCloud(gt.points)),
        (trimesh.Scene(mesh), SimpleNamespace(points=gt.points)),
    ]
    expected = ce.evaluate(*SAMPLES, samples=5000)
    for pair in pairs:
        result = ce.evaluate(*pair, samples=5000)
        assert (result.metrics, result.inputs["gt"].digest) == (expected.metrics, expected.inputs["gt"].digest)
    assert capsys.readouterr() == ("", "")


def test_the_callers_arrays_are_left_alone(rng):
    points = rng.random((500, 3))
    before = points.copy()
    ce.evaluate(points, points, "unit", scale=3)
    assert np.array_equal(points, before)


@pytest.mark.parametrize(
    ("pred", "cause"),
    [
        ([], "no points"),
        (None, "not numbers"),
        ([[0, 0, 0], [1]], "not an array"),
        (np.zeros((4, 10, 3)), r"shape \(4, 10, 3\)"),
        (np.zeros((5, 2)), "2D points, but gt has 3D"),
        ([[1e200, 0, 0]], "past the limit"),
        ((np.zeros((3, 3)), [[0, 1, 2]]), "no area"),
        ((SQUARE[0], [[0, 1, 4]]), "out of range"),
        ((SQUARE[0], [[0, 1, 2.5]]), "whole number"),
        (ce.Geometry(SQUARE[0], np.array([[0, 1, 9]])), "out of range"),
    ],
)
def test_a_bad_array_is_refused(pred, cause):
    with pytest.raises(ce.InputError, match=f"^pred: .*{cause}"):
        ce.evaluate(pred, SQUARE)


@pytest.mark.parametrize(
    "option",
    [
        {"seed": -1},
        {"samples": 0},
        {"samples": 1.5},
        {"threads": 0},
        {"scale": np.nan},
        {"tau": "x"},
        {"tau": []},
        {"scene": 24},
    ],
)
def test_a_bad_option_is_refused(option):
    with pytest.raises(ce.UsageError):
        ce.evaluate(SQUARE, SQUARE, **option)


def test_points_that_are_not_finite_are_dropped_and_counted():
    result = ce.evaluate([[0, 0, 1], [np.inf, 0, 0]], [[0, 0, 0], [0, 0, -1]])
    assert (result.metrics["accuracy"], result.inputs["pred"].nonfinite) == (1, 1)
    assert result.warnings == ["pred: dropped 1 of 2 points that are not finite"]


def test_summarize_takes_means_of_one_recipe():
    results = [ce.evaluate([[0, 0, z]], [[0, 0, 0]], metrics="accuracy,fscore@1%") for z in (1, 4)]
    assert ce.summarize(results) == {"accuracy": 2.5, "fscore@1%": None}
    with pytest.raises(ce.UsageError, match="different signatures"):
        ce.summarize([*results, ce.evaluate(SQUARE, SQUARE, samples=3)])


def test_an_error_survives_a_worker_process():
    assert str(pickle.loads(pickle.dumps(ce.InputError("a.ply", "is cut", "Mend it.")))) == "a.ply: is cut\n  Mend it."


def test_nested_tasks_keep_their_order_and_pass_on_errors():
    with limit_threads(3):
        table = parallel_map(lambda row: parallel_map(lambda column: row * column, range(9)), range(9))
        assert table == np.outer(range(9), range(9)).tolist()
        with pytest.raises(ZeroDivisionError):
            parallel_map(lambda divisor: 1 / divisor, range(-50, 50))


def test_masked_rows_are_dropped():
    pred = np.ma.masked_greater([[0, 0, 1], [0, 0, 1e6]], 10)
    assert ce.evaluate(pred, [[0, 0, 0], [0, 0, -1]]).metrics["accuracy"] == 1


def test_the_largest_float32_is_a_coordinate():
    far = np.finfo(np.float32).max
    assert ce.chamfer_distance(np.float32([[far, 0, 0]]), [[0, 0, 0]]) == far
