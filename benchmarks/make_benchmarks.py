"""Write stand-ins for the other benchmarks: python -m benchmarks.make_benchmarks OUT [NAME...] [--size small|full]"""

import argparse
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.make_workloads import (
    Array,
    Blob,
    Faces,
    Rng,
    carry,
    distort,
    join,
    polar,
    scatter,
    similarity,
    triangulate,
    unit,
    write_ply,
)


def on_faces(vertices: Array, faces: Faces, count: int, rng: Rng) -> Array:
    a, b, c = corners = vertices[faces].transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    drawn = rng.choice(len(faces), count, p=areas / areas.sum())
    return np.einsum("nk,knd->nd", rng.dirichlet([1, 1, 1], count), corners[:, drawn])


def pose(centre: Array, turn: Rotation) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn.as_matrix(), centre
    return matrix


def looking_around(count: int, reach: float, rng: Rng) -> list[Array]:
    """Cameras with z forward, which turn through two thirds of a circle."""
    headings = np.linspace(0, 240, count)
    turns = Rotation.from_euler("xz", np.column_stack([rng.normal(-95, 8, count), headings]), degrees=True)
    return [pose(rng.uniform(-reach, reach, 3), turn) for turn in turns]


def first_hits(blob: Blob, origin: Array, directions: Array) -> Array:
    """Where rays from a point near the centre meet the surface."""
    ranges = np.full((len(directions), 1), blob.radius)
    for _ in range(8):
        points = origin + ranges * directions
        ranges += (blob.reach(unit(points)) - np.linalg.norm(points, axis=1))[:, None] / 2
    return origin + ranges * directions


def objects(out: Path, full: bool, rng: Rng) -> None:
    """Shapes of about unit size: as meshes, as clouds, and in DeepSDF's layout."""
    for index in range(200 if full else 4):
        name, blob = f"class{index % 10}/{index:03}", Blob.random(0.4, rng)
        truth, faces = blob.mesh(0.02)
        vertices = distort(truth, rng.uniform(0.004, 0.015), 0.3, 0.0005, rng)
        write_ply(out / f"objects/meshes/gt/{name}.ply", truth, faces)
        write_ply(out / f"objects/meshes/pred/{name}.ply", vertices, faces)
        write_ply(out / f"objects/clouds/gt/{name}.ply", on_faces(truth, faces, 16_384, rng))
        write_ply(out / f"objects/clouds/pred/{name}.ply", on_faces(vertices, faces, 16_384, rng))

        centre, scale = rng.uniform(-0.1, 0.1, 3), 1 / (1.03 * np.linalg.norm(truth, axis=1).max())
        fine, fine_faces = blob.mesh(0.006)
        fine = distort(fine, rng.uniform(0.004, 0.015), 0.3, 0.0002, rng)
        write_ply(out / f"objects/deepsdf/SurfaceSamples/{name}.ply", on_faces(truth, faces, 30_000, rng) + centre)
        write_ply(out / f"objects/deepsdf/Meshes/{name}.ply", fine * scale, fine_faces)
        (file := out / f"objects/deepsdf/NormalizationParameters/{name}.npz").parent.mkdir(parents=True, exist_ok=True)
        np.savez(file, offset=-centre.astype("f4"), scale=np.float32([scale]))


def room(out: Path, full: bool, rng: Rng) -> None:
    """A room in metres, seen from within, in Replica's layout. The prediction has drifted a little."""
    walls, edge = Blob.random(2.8 if full else 1.5, rng), 0.0125 if full else 0.03
    things = [(Blob.random(0.3, rng), place) for place in unit(rng.normal(size=(5, 3))) * 0.6 * walls.radius]

    def mesh(edge: float, kept: int) -> tuple[Array, Faces]:
        parts = [(blob.mesh(edge), place) for blob, place in [(walls, 0), *things[:kept]]]
        return join(*((vertices + place, faces) for (vertices, faces), place in parts))

    write_ply(out / "room/room0_mesh.ply", *mesh(edge, 5))
    vertices, faces = mesh(1.4 * edge, 4)
    drift = pose(np.array([0.02, -0.01, 0.015]), Rotation.from_rotvec([0.004, -0.003, 0.008]))
    write_ply(out / "room/pred.ply", carry(distort(vertices, 0.03, 1.3, 0.002, rng), drift), faces)
    (out / "room/room0").mkdir(exist_ok=True)
    np.savetxt(out / "room/room0/traj.txt", np.reshape(looking_around(200 if full else 40, 0.3, rng), (-1, 16)))


def street(out: Path, full: bool, rng: Rng) -> None:
    """A lidar map in metres: a scan of rolling ground, and a wider mesh of it with a bump and a gap."""
    length = 60 if full else 6

    def ground(half_width: float, spacing: float) -> tuple[Array, Faces]:
        x, y = np.meshgrid(np.arange(0, length, spacing), np.arange(-half_width, half_width, spacing), indexing="ij")
        points = np.column_stack([x.ravel(), y.ravel(), (np.sin(x) * np.cos(y / 2) + y**2 / 8).ravel()])
        return points, triangulate(np.arange(x.size).reshape(x.shape))

    write_ply(out / "street/gt.ply", distort(ground(length**0.5, 0.015)[0], 0, 1, 0.004, rng))
    vertices, faces = ground(length**0.5 + 1, 0.05)
    vertices = distort(vertices, 0.035, 2, 0.003, rng)
    vertices[:, 2] += 0.9 * np.exp(-4 * np.square(vertices[:, :2] - [4.5, 0]).sum(axis=1))
    write_ply(
        out / "street/pred.ply", vertices, faces[(np.hypot(*(vertices[:, :2] - [1.5, 0]).T) > 0.8)[faces].all(axis=1)]
    )


def eth3d(out: Path, full: bool, rng: Rng) -> None:
    """Two laser scans of a hall, neither of which sees below itself, and a fused cloud with floaters."""
    hall, rows, meshes = Blob.random(5.0 if full else 0.8, rng), 1600 if full else 260, ""
    for number in (1, 2):
        matrix = pose(rng.uniform(-0.1, 0.1, 3) * hall.radius, Rotation.from_rotvec(rng.normal(0, [0.05, 0.05, 2])))
        theta, phi = np.meshgrid(np.linspace(0.05, 2.5, rows), np.linspace(0, 2 * np.pi, 2 * rows, endpoint=False))
        hits = first_hits(hall, matrix[:3, 3], polar(theta.ravel(), phi.ravel()) @ matrix[:3, :3].T)
        write_ply(out / f"eth3d/hall/dslr_scan_eval/scan{number}.ply", carry(hits, np.linalg.inv(matrix)))
        numbers = "\n".join(" ".join(f"{value:.9g}" for value in row) + " " for row in matrix)
        meshes += f'<MLMesh label="scan{number}" filename="scan{number}.ply">\n'
        meshes += f"<MLMatrix44>\n{numbers}\n</MLMatrix44>\n</MLMesh>\n"
    project = f"<!DOCTYPE MeshLabDocument>\n<MeshLabProject>\n<MeshGroup>\n{meshes}</MeshGroup>\n</MeshLabProject>\n"
    (out / "eth3d/hall/dslr_scan_eval/scan_alignment.mlp").write_text(project)
    cloud = hall.scan(0.007, rng)
    cloud = scatter(distort(cloud[cloud[:, 0] < 0.8 * hall.radius], 0.012, 0.9, 0.003, rng), 0.03, 0.15, rng)
    write_ply(out / "eth3d-results/hall.ply", cloud)


def pointmaps(out: Path, full: bool, rng: Rng) -> None:
    """Depth images of a room as points for each pixel. The prediction is in a frame and a scale of its own."""
    walls, (frames, height, width) = Blob.random(2.5, rng), (15, 392, 518) if full else (4, 60, 80)
    v, u = np.mgrid[:height, :width]
    rays = unit(np.column_stack([u.ravel() - width / 2, v.ravel() - height / 2, np.full(u.size, 0.9 * width)]))
    cameras = looking_around(frames, 0.3, rng)
    truth = np.array([first_hits(walls, camera[:3, 3], rays @ camera[:3, :3].T) for camera in cameras])
    valid = np.sin(truth @ [3, 5, 7]) < 0.95
    noise = 0.0005 if full else 0.004
    guesses = [distort(frame, 0.03, 1.7, noise, rng) + rng.normal(0, 0.01, 3) for frame in truth]
    shape = frames, height, width
    for folder in ("pred", "gt"):
        (out / "pointmaps" / folder).mkdir(parents=True, exist_ok=True)
    np.save(
        out / "pointmaps/pred/chess.npy", carry(np.array(guesses), similarity(0.4, rng)).reshape(*shape, 3).astype("f4")
    )
    points = (truth * valid[..., None]).reshape(*shape, 3).astype("f4")
    np.savez(out / "pointmaps/gt/chess.npz", points=points, mask=valid.reshape(shape))


MAKERS = {maker.__name__: maker for maker in (objects, room, street, eth3d, pointmaps)}


def make(name: str, out: Path, full: bool = False, seed: int = 0) -> None:
    MAKERS[name](out, full, np.random.default_rng([seed, 100 + list(MAKERS).index(name)]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("only", nargs="*", help=f"any of {', '.join(MAKERS)}; all by default")
    parser.add_argument("--size", choices=["small", "full"], default="small")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for name in args.only or MAKERS:
        make(name, args.out, args.size == "full", args.seed)
