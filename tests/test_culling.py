import shutil

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.ndimage import binary_dilation

import chamfer_eval as ce
from benchmarks.commands import DTU_GT, DTU_MESH
from benchmarks.make_views import TO_WORLD, write_views
from benchmarks.make_workloads import carry
from chamfer_eval import meshes

SIZE = 200, 150


@pytest.fixture(scope="module")
def cameras(workloads, tmp_path_factory):
    return write_views(tmp_path_factory.mktemp("views"), ce.load(workloads / DTU_GT).points, 6, SIZE)


@pytest.fixture(scope="module")
def world(workloads):
    return ce.load(workloads / DTU_MESH)


def normalised(world):
    return carry(world.points, np.linalg.inv(TO_WORLD)), world.faces


def culled_slowly(vertices, faces, cameras, radius, neus):
    """The rule as the papers' scripts state it, a vertex and a view at a time."""
    arrays, kept = np.load(cameras), np.ones(len(vertices), bool)
    dy, dx = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    shape = np.abs(dx) <= np.round(np.sqrt(radius**2 - dy**2)) if neus else dx**2 + dy**2 <= radius**2
    for view, file in enumerate(sorted((cameras.parent / "mask").iterdir())):
        foreground = binary_dilation(np.asarray(Image.open(file))[..., 2] > (128 if neus else 0), shape)
        camera = arrays[f"world_mat_{view}"] @ (np.eye(4) if neus else arrays[f"scale_mat_{view}"])
        for index, (x, y, z) in enumerate(carry(vertices, camera).tolist()):
            u, v = x / (z + 1e-6), y / (z + 1e-6)
            inside = (
                0 <= round(u) < SIZE[0] and 0 <= round(v) < SIZE[1]
                if neus
                else 0 < u < SIZE[0] - 1 and 0 < v < SIZE[1] - 1
            )
            if inside and not foreground[round(v), round(u)]:
                kept[index] = False
    return vertices[kept], (np.cumsum(kept) - 1)[faces[kept[faces].all(axis=1)]]


@pytest.mark.parametrize(("profile", "radius"), [("dtu-2dgs", 3), ("dtu-monosdf", 12), ("dtu-neus", 7)])
def test_culling_equals_a_direct_implementation(profile, radius, cameras, world, workloads):
    neus = profile == "dtu-neus"
    pred = (world.points, world.faces) if neus else normalised(world)
    vertices, faces = culled_slowly(*pred, cameras, radius, neus)
    assert 0.3 < len(vertices) / len(world.points) < 0.97
    if neus:
        faces = faces[max(trimesh.graph.connected_components(trimesh.graph.face_adjacency(faces)), key=len)]
        used, faces = np.unique(faces, return_inverse=True)
        vertices, faces = vertices[used], faces.reshape(-1, 3)
    else:
        vertices = carry(vertices, TO_WORLD)

    unthinned = {"thin.when": "never"}
    ours = ce.evaluate(pred, workloads / DTU_GT, profile, cameras=cameras, set=unthinned | {"cull.radius": radius})
    theirs = ce.evaluate((vertices, faces), workloads / DTU_GT, "dtu", set=unthinned)
    assert ours.steps[-1].pred == theirs.steps[-1].pred
    assert ours.metrics == pytest.approx(theirs.metrics, rel=1e-9)


def test_merging_and_dropping_leave_what_trimesh_does(world, rng):
    soup = world.points[world.faces[:3000].ravel()]
    mesh = ce.Geometry(np.vstack([soup, [[9, 9, 9]]]), np.arange(9000, dtype=np.int32).reshape(-1, 3))
    ours, theirs = meshes.drop_unused(meshes.merge_vertices(mesh, 8)), trimesh.Trimesh(mesh.points, mesh.faces)
    assert np.array_equal(ours.points, theirs.vertices)
    assert np.array_equal(ours.faces, theirs.faces)


def test_the_signature_holds_no_path(cameras, world, workloads, tmp_path):
    masks, copy = shutil.copytree(cameras.parent / "mask", tmp_path / "elsewhere"), shutil.copy(cameras, tmp_path)
    first = ce.evaluate(normalised(world), workloads / DTU_GT, "dtu-2dgs", cameras=cameras)
    second = ce.evaluate(normalised(world), workloads / DTU_GT, "dtu-2dgs", cameras=copy, masks=masks)
    assert (first.signature, first.metrics, first.fidelity) == (second.signature, second.metrics, "specified")
    assert np.array_equal(first.transform, TO_WORLD)


@pytest.mark.parametrize(
    ("fault", "message"), [("missing", "holds 5 PNG masks"), ("small", "is 100 x 75"), ("cut", "not a readable")]
)
def test_bad_masks_are_refused(fault, message, cameras, world, workloads, tmp_path):
    masks = shutil.copytree(cameras.parent / "mask", tmp_path / "mask")
    file = masks / "003.png"
    if fault == "missing":
        file.unlink()
    elif fault == "small":
        Image.open(file).resize((100, 75)).save(file)
    else:
        file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(ce.InputError, match=message):
        ce.evaluate(normalised(world), workloads / DTU_GT, "dtu-2dgs", cameras=cameras, masks=masks)


def test_cameras_and_a_culling_profile_need_each_other(cameras, workloads):
    with pytest.raises(ce.UsageError, match="--cameras"):
        ce.evaluate("unread.ply", workloads / DTU_GT, "dtu-2dgs")
    with pytest.raises(ce.UsageError, match="dtu-2dgs"):
        ce.evaluate("unread.ply", workloads / DTU_GT, "dtu", cameras=cameras)


def test_a_mesh_in_the_world_frame_is_recognised(cameras, world, workloads):
    with pytest.raises(ce.InputError, match="in the world frame already"):
        ce.evaluate((world.points, world.faces), workloads / DTU_GT, "dtu-2dgs", cameras=cameras)


def test_a_normalised_mesh_under_neus_is_recognised(cameras, world, workloads):
    with pytest.raises(ce.InputError, match=r"(?s)looks normalised.*--transform cameras_sphere.npz"):
        ce.evaluate(normalised(world), workloads / DTU_GT, "dtu-neus", cameras=cameras)
