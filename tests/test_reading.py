"""Files with known answers. Each folder's expected.json says what a reader must make of its files."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

import chamfer_eval as ce
from chamfer_eval.io.objects import as_geometry
from tests.shapes import ROOT

AWKWARD = ROOT / "tests/data/awkward"
CORPUS = os.environ.get("CHAMFER_EVAL_CORPUS")  # other projects' sample files, which are not ours to ship


def cases(folder):
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    return [pytest.param(folder / name, facts, id=name) for name, facts in expected.items()]


NO_CORPUS = pytest.param(None, None, marks=pytest.mark.skip(reason="CHAMFER_EVAL_CORPUS is not set"))
REFUSED = {
    "decimal_comma.ply",
    "decimal_comma.obj",
    "assimp_issue623.ply",
    "assimp_box_UTF16BE.obj",
}  # as their policy allows


@pytest.mark.parametrize(("path", "facts"), [*cases(AWKWARD), *(cases(Path(CORPUS)) if CORPUS else [NO_CORPUS])])
def test_a_file_gives_its_known_answer(path, facts):
    if facts["kind"] == "error" or (facts.get("policy") and path.name in REFUSED):
        with pytest.raises(ce.InputError) as refusal:
            ce.load(path)
        assert refusal.value.subject == str(path)
        return
    geometry = ce.load(path)
    assert geometry.kind == facts["kind"]
    extent = np.ptp(facts["bbox"], axis=0).max()
    np.testing.assert_allclose([geometry.box.low, geometry.box.high], facts["bbox"], rtol=0, atol=1e-6 * extent)
    assert bool(geometry.warnings) == bool(facts.get("warn") or facts.get("nonfinite"))
    if geometry.kind == "cloud":
        assert (len(geometry.points), len(geometry.dropped)) == (facts["points"], facts["nonfinite"])
        np.testing.assert_allclose(geometry.points.mean(axis=0), facts["mean"], rtol=0, atol=1e-6 * extent)
    else:
        assert len(geometry.faces) == facts["triangles"]
        assert len(geometry.points) == facts["vertices"] or path.suffix.lower() not in (".ply", ".obj", ".off")
        assert geometry.face_areas.sum() == pytest.approx(facts["area"], rel=1e-5)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty.ply", "empty file"),
        ("count_high_le.ply", "declares 25 vertex records and holds 20"),
        ("count_low_ascii.ply", "more data than its header declares"),
        ("index_negative.ply", "out of range: -1"),
        ("decimal_comma.obj", "decimal commas"),
        ("lfs_pointer.ply", "git lfs pull"),
        ("html.ply", "HTML page"),
        ("object.npy", "pickled"),
        ("transposed.npy", "Transpose it"),
        ("absent.ply", "No such file"),
    ],
)
def test_a_refusal_gives_the_cause(name, cause):
    with pytest.raises(ce.InputError, match=cause):
        ce.load(AWKWARD / name)


@pytest.mark.parametrize(
    "name", ["cloud_le.ply", "mesh_le.ply", "mixed_same_size.ply", "plain.npy", "mesh_ascii.ply", "plain.off"]
)
def test_a_file_cut_anywhere_is_refused(name, tmp_path):
    whole = (AWKWARD / name).read_bytes()
    is_text = name in ("mesh_ascii.ply", "plain.off")
    for length in range(len(whole.rstrip() if is_text else whole)):
        (tmp_path / name).write_bytes(whole[:length])
        with pytest.raises(ce.InputError):
            ce.load(tmp_path / name)


@pytest.mark.parametrize(("suffix", "options"), [("ply", {}), ("ply", {"encoding": "ascii"}), ("obj", {}), ("off", {})])
def test_a_large_file_from_trimesh_reads_back(suffix, options, tmp_path):
    sphere = trimesh.creation.icosphere(6)
    sphere.export(tmp_path / f"sphere.{suffix}", **options)
    geometry = ce.load(tmp_path / f"sphere.{suffix}")
    np.testing.assert_allclose(geometry.points, sphere.vertices, atol=1e-7)
    assert np.array_equal(geometry.faces, sphere.faces)


def test_a_bad_number_is_found_by_its_line(tmp_path):
    (tmp_path / "a.obj").write_text("# a comment\nv 0 0 0\n\nv 1 0.5x 0\n")
    with pytest.raises(ce.InputError, match=r"line 4 has '0.5x'"):
        ce.load(tmp_path / "a.obj")


def test_normals_are_read_and_colours_are_not_taken_for_them(tmp_path, rng):
    np.save(tmp_path / "normals.npy", np.hstack([rng.random((9, 3)), np.tile([0, 0, 1], (9, 1))]))
    np.save(tmp_path / "colours.npy", rng.random((9, 6)))
    assert ce.load(tmp_path / "normals.npy").normals.tolist() == [[0, 0, 1]] * 9
    assert ce.load(tmp_path / "colours.npy").normals is None


@given(st.lists(st.floats(0.1, 1), min_size=4, max_size=12), st.integers(0, 11))
def test_a_concave_polygon_keeps_its_area_and_its_winding(radii, start):
    turns = 2 * np.pi * np.arange(len(radii)) / len(radii)
    x, y = np.array(radii) * np.cos(turns), np.array(radii) * np.sin(turns)
    shoelace = (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2
    mesh = np.column_stack([x, y, 0 * x]), [np.roll(np.arange(len(radii)), start)]
    geometry = as_geometry(mesh, "mesh")
    a, b, c = geometry.points[geometry.faces.T]
    assert [geometry.face_areas.sum(), np.cross(b - a, c - a)[:, 2].sum() / 2] == pytest.approx([shoelace] * 2)


@pytest.mark.parametrize("ending", ["vn 0.1 0.", "vt 0 1\n", "f 1/1/1 2/2/2 3/", "f 1//1 2//2 3"])
def test_an_obj_left_unfinished_is_refused(ending, tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\n" + ending)
    with pytest.raises(ce.InputError, match="is cut"):
        ce.load(tmp_path / "a.obj")


def test_columns_that_are_not_finite_are_no_normals(tmp_path):
    np.save(tmp_path / "a.npy", np.tile([1, 2, 3, 1e308, 1e308, np.nan], (5, 1)))
    assert ce.load(tmp_path / "a.npy").normals is None
