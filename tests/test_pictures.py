import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial import cKDTree

import chamfer_eval as ce
from benchmarks.commands import DTU_GT, DTU_MESH
from chamfer_eval.pictures.curves import Curves
from chamfer_eval.pictures.views import Angle
from tests.batches import make_folders, write
from tests.shapes import SAMPLES, SQUARE, blob, sphere


def vertices(path):
    return trimesh.load(path).metadata["_ply_raw"]["vertex"]["data"]


def pixels(path, colour):
    return np.count_nonzero(np.abs(np.asarray(Image.open(path).convert("RGB"), int) - colour).max(axis=2) < 12)


def test_each_points_distance_and_neighbour_are_scipys(rng):
    pred, gt = blob(900, rng), blob(700, rng)
    result = ce.evaluate(pred, gt, error_maps=True)
    for side, queries, targets in zip(result.error_maps, (pred, gt), (gt, pred), strict=True):
        distances, rows = cKDTree(targets).query(queries)
        assert (side.points == queries).all()
        assert (side.distances, side.indices.tolist()) == (pytest.approx(distances), rows.tolist())
    plain = ce.evaluate(pred, gt)
    assert result.to_json() == plain.to_json()
    with pytest.raises(ce.UsageError, match="error_maps=True"):
        _ = plain.error_maps


def test_the_clouds_hold_the_scores_and_mark_what_was_left_out(workloads, shell, tmp_path):
    pair = workloads / DTU_MESH, workloads / DTU_GT
    shell(*pair, "--profile", "dtu", "--error-maps", tmp_path, "--color-max", 1)
    result, cloud = ce.evaluate(*pair, "dtu"), vertices(tmp_path / "accuracy.ply")
    distances, colours = cloud["scalar_distance"], np.column_stack([cloud[c] for c in ("red", "green", "blue")])
    assert distances[distances < 20].mean(dtype=float) == pytest.approx(result.metrics["accuracy"])
    assert (len(cloud), np.isfinite(distances).sum()) == (result.steps[-1].pred.points, result.steps[-1].pred.scored)
    assert (cloud["quality"] == np.nan_to_num(distances, nan=-1)).all()
    for chosen, colour in [(np.isnan(distances), [200] * 3), (distances >= 20, [232, 40, 43])]:
        assert np.unique(colours[chosen], axis=0).tolist() == [colour]


def test_the_scale_is_viridis_and_far_coordinates_keep_their_digits(shell, tmp_path):
    from matplotlib import colormaps

    gt = np.column_stack([np.arange(21) * 10.0, np.zeros(21), np.zeros(21)]) + [500_000.123, 4e6, 0]
    write(tmp_path / "gt.npy", gt)
    write(tmp_path / "pred.npy", pred := gt + np.outer(np.arange(21) / 20, [0, 0, 1]))
    shell(tmp_path / "pred.npy", tmp_path / "gt.npy", "--error-maps", tmp_path, "--color-max", 1)
    cloud = vertices(tmp_path / "accuracy.ply")
    colours = np.column_stack([cloud[c] for c in ("red", "green", "blue")])
    assert colours == pytest.approx(255 * colormaps["viridis"](np.arange(21) / 20)[:, :3], abs=8)
    assert (ce.load(tmp_path / "accuracy.ply").points == pred).all()


def test_the_curves_pass_through_the_tables_values():
    result = ce.evaluate(*SAMPLES, "dtu", tau=[0.25], error_maps=True)
    curves = Curves.of(result, 0.8)
    at = [np.interp(0.25, curves.thresholds, line.values) / 100 for line in curves.shares]
    scores = [result.metrics[f"{name}@0.25"] for name in ("precision", "recall", "fscore")]
    assert at == pytest.approx([*scores, result.floor["fscore@0.25"]])


@pytest.mark.parametrize("up", ["x", "y", "z", "-y"])
def test_a_view_keeps_its_axis_up_and_mirrors_nothing(up):
    axes = Angle(30, 0, up).axes
    assert axes[1] == pytest.approx(np.eye(3)["xyz".index(up[-1])] * (-1 if "-" in up else 1))
    assert np.linalg.det(axes) == pytest.approx(1)


def test_a_figure_shows_the_hole_in_each_format(shell, tmp_path):
    for name in ("a.png", "a.PDF", "a.svg"):
        assert shell(*SAMPLES, "--profile", "dtu", "--set", "unit=a$x^$", "--plot", tmp_path / name)[0] == 0
    assert pixels(tmp_path / "a.png", [253, 231, 37]) > 10_000
    assert (tmp_path / "a.PDF").read_bytes().startswith(b"%PDF")
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize("points", [SQUARE[0], SQUARE[0][:1], SQUARE[0][:, :2]])
def test_a_few_identical_points_can_be_drawn(points, shell, tmp_path):
    write(file := tmp_path / "a.npy", points)
    pictures = "--plot", tmp_path / "a.png", "--html", tmp_path / "a.html", "--error-maps", tmp_path
    assert shell(file, file, *pictures)[0] == 0


def test_a_refused_pair_is_drawn_overlaid(shell, tmp_path):
    code, _, words = shell(*SAMPLES, "--profile", "dtu", "--scale", 0.3, "--plot", tmp_path / "a.png")
    assert (code, "overlaid" in words) == (2, True)
    assert min(pixels(tmp_path / "a.png", colour) for colour in ([213, 94, 0], [0, 114, 178])) > 1000


def test_mistakes_are_found_before_the_work(shell, tmp_path, monkeypatch):
    monkeypatch.setattr("chamfer_eval.pipeline.run", None)
    write(pred := tmp_path / "accuracy.ply", SQUARE[0])
    for options, cause in [
        (("--plot", tmp_path / "a.gif"), ".png, .pdf or .svg"),
        (("--error-maps", tmp_path), "is an input"),
        (("--error-maps", pred), "not a writable folder"),
        (("--angle", "left"), "30,20"),
    ]:
        assert cause in shell(pred, SAMPLES[1], *options)[2]
    monkeypatch.setitem(sys.modules, "plotly", None)
    assert '".[plots]"' in shell(*SAMPLES, "--html", tmp_path / "a.html")[2]


def test_pictures_cost_no_import_unless_asked_for():
    command = [sys.executable, "-X", "importtime", "-m", "chamfer_eval", *SAMPLES]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert [name for name in ("matplotlib", "plotly", "jinja2", "chamfer_eval.pictures") if name in imported] == []


def test_a_batch_gives_each_item_its_maps_even_when_resumed(shell, tmp_path):
    command = "batch", *make_folders(tmp_path, {"chair/a": 1, "b": 2}), "--out", tmp_path / "run"
    shell(*command)
    assert shell(*command, "--error-maps", tmp_path / "maps")[0] == 0
    assert vertices(tmp_path / "maps/chair/a/completeness.ply")["quality"].tolist() == [1, 1]
    assert "mix its clouds" in shell(*command, "--error-maps", tmp_path / "gt/maps")[2]


def test_the_view_faces_a_hole_and_cuts_open_a_shape_whose_error_is_inside(rng):
    gt = sphere(20_000, rng)
    holed = ce.evaluate(gt[gt[:, 1] < 0.9], gt, error_maps=True).error_maps
    assert Angle().facing_the_error(holed, 0.1) == (90, 20, "z", False)
    hollow = ce.evaluate(gt, np.vstack([gt, gt[:2000] / 4]), error_maps=True).error_maps
    assert Angle.parse("y").facing_the_error(hollow, 0.1)[2:] == ("y", True)
