"""The guards around other libraries' readers."""

import base64
import json
import sys
import zipfile

import laspy
import numpy as np
import pye57
import pytest
import trimesh

import chamfer_eval as ce
from tests.shapes import ROOT, SQUARE

AWKWARD = ROOT / "tests/data/awkward"


def gltf(tmp_path, positions=SQUARE[0].astype("<f4"), accessor=(), primitive=(), **changes):  # noqa: B008
    """One fan over the positions, moved up by 5."""
    uri = f"data:application/octet-stream;base64,{base64.b64encode(positions.tobytes()).decode()}"
    tree = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": uri, "byteLength": positions.nbytes}],
        "bufferViews": [{"buffer": 0, "byteLength": positions.nbytes}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"} | dict(accessor)],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6} | dict(primitive)]}],
        "nodes": [{"children": [1], "translation": [0, 0, 5], "camera": 0}, {"mesh": 0}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "aspectRatio": 1, "znear": 1}}],
    }
    (tmp_path / "scene.gltf").write_text(json.dumps(tree | changes))
    return tmp_path / "scene.gltf"


def test_a_fan_below_a_camera_in_a_file_without_scenes(tmp_path):
    geometry = ce.load(gltf(tmp_path))
    assert np.array_equal(geometry.points, SQUARE[0] + [0, 0, 5])
    assert geometry.face_areas.tolist() == [0.5, 0.5]


def test_quantised_positions_are_scaled(tmp_path):
    path = gltf(tmp_path, (SQUARE[0] * 65535).astype("<u2"), {"componentType": 5123, "normalized": True})
    assert np.array_equal(ce.load(path).points, SQUARE[0] + [0, 0, 5])


def test_gltf_points_are_a_cloud(tmp_path):
    assert ce.load(gltf(tmp_path, primitive={"mode": 0})).kind == "cloud"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"extensionsRequired": ["EXT_meshopt_compression"]}, "EXT_meshopt_compression"),
        ({"nodes": [{"mesh": 0, "skin": 0}]}, "skin"),
        ({"buffers": [{"uri": "lost%20file.bin", "byteLength": 48}]}, "is missing"),
        ({"accessor": {"count": 10**12}}, "past the limit"),
        ({"accessor": {"sparse": {"count": 1, "indices": {}, "values": {}}}}, "could not be decoded"),
        (
            {
                "primitive": {"extensions": {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {}}}},
                "accessors": [{"componentType": 5126, "count": 4, "type": "VEC3"}],
            },
            "could not be decoded",
        ),
    ],
)
def test_what_trimesh_would_misread_is_refused(changes, cause, tmp_path):
    with pytest.raises(ce.InputError, match=cause):
        ce.load(gltf(tmp_path, **changes))


@pytest.mark.parametrize("suffix", ["3mf", "dae", "glb", "stl"])
def test_trimeshs_exports_read_back(suffix, tmp_path):
    trimesh.creation.box([1, 2, 3]).apply_translation([10, 0, 0]).export(tmp_path / f"box.{suffix}")
    geometry = ce.load(tmp_path / f"box.{suffix}")
    assert (geometry.face_areas.sum(), *geometry.box.centre) == pytest.approx((22, 10, 0, 0))


def test_each_e57_scan_is_moved_by_its_pose(tmp_path):
    scan = {f"cartesian{axis}": SQUARE[0][:, n].copy() for n, axis in enumerate("XYZ")}
    with pye57.E57(str(tmp_path / "two.e57"), mode="w") as file:
        file.write_scan_raw(scan)
        file.write_scan_raw(scan, rotation=np.array([0.0, 0, 0, 1]), translation=np.array([512345.125, 0, 0]))
    expected = np.vstack([SQUARE[0], [512345.125, 0, 0] - SQUARE[0]])
    np.testing.assert_allclose(ce.load(tmp_path / "two.e57").points, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    "name", ["georef.las", "georef.laz", "padding.pcd", "plain.glb", "UPPER.STL", "mesh.npz", "ok_points3D.bin"]
)
def test_a_file_cut_anywhere_is_refused(name, tmp_path):
    if name.endswith("laz"):
        laspy.read(AWKWARD / "georef.las").write(tmp_path / name)
    whole = (tmp_path / name if name.endswith("laz") else AWKWARD / name).read_bytes()
    for length in range(0, len(whole), 7):
        (tmp_path / name).write_bytes(whole[:length])
        with pytest.raises(ce.InputError):
            ce.load(tmp_path / name)


def test_a_text_stl_cut_between_facets_is_refused(tmp_path):
    text = (AWKWARD / "georef_ascii.stl").read_text()
    (tmp_path / "cut.stl").write_text(text[: text.index("endfacet") + 9])
    with pytest.raises(ce.InputError, match="truncated"):
        ce.load(tmp_path / "cut.stl")


def test_an_archive_that_claims_billions_of_points_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "huge.npz", "w") as archive, archive.open("points.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (10**10, 3)})
    with pytest.raises(ce.InputError, match="declares the shape"):
        ce.load(tmp_path / "huge.npz")


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [({"points": np.array([{}])}, "pickled"), ({"points": SQUARE[0], "occupancies": [1]}, "volume")],
)
def test_an_archive_of_something_else_is_refused(arrays, cause, tmp_path):
    np.savez(tmp_path / "other.npz", **arrays)
    with pytest.raises(ce.InputError, match=cause):
        ce.load(tmp_path / "other.npz")


def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "laspy", None)
    with pytest.raises(ce.InputError, match=r'pip install ".\[scans\]"'):
        ce.load(AWKWARD / "georef.las")
