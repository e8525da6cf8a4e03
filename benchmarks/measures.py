"""The further measures, timed within one process."""

import json
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from benchmarks.timing import OURS, Row, best_of, require_close, run_call, run_command


def _pair(args: Namespace, kind: str, count: int) -> list:
    import chamfer_eval as ce

    return [ce.load(args.data / f"pairs/3m-shuffled/{name}.ply").points[:count] for name in (kind, "gt")]


def emd_memory(args: Namespace) -> Iterator[Row]:
    files = (args.data / f"pairs/3m-shuffled/{name}.ply" for name in ("rough", "gt"))  # which are subsampled
    run = run_command(OURS, *files, "--metrics", "emd,emd_bound", "--json", "-")
    cost, bound = json.loads(run.output)["metrics"].values()
    yield Row("`emd`, 100,000 points, command line", str(run), "", f"certified within {cost / bound - 1:.2%}", "1 GB")


def emd(args: Namespace) -> Iterator[Row]:
    import ot
    from scipy.spatial.distance import cdist

    import chamfer_eval as ce

    for kind in ("near", "rough"):
        a, b = _pair(args, kind, 8192)
        ours = best_of(partial(run_call, partial(ce.chamfer_distance, a, b, "emd")))
        peer = run_call(lambda a=a, b=b: ot.emd2([], [], cdist(a, b), numItermax=10**9))
        require_close(job := f"`emd`, 8,192 points, {kind}", ours.output, peer.output, 0.01)
        yield Row.versus(job, ours, "POT", peer, "10x, 1%", f"; {ours.output / peer.output - 1:.2%} above it")


def surface(args: Namespace) -> Iterator[Row]:
    import igl
    import numpy as np
    import open3d as o3d

    import chamfer_eval as ce

    mesh = ce.load(args.data / "dtu-results/mesh/scan24/mesh.ply")
    points = np.random.default_rng(0).permutation(ce.load(args.data / "dtu/Points/stl/stl024_total.ply").points)[
        :1_000_000
    ]
    singles = mesh.points.astype("f4"), mesh.faces.astype("u4"), points.astype("f4")

    def with_open3d() -> object:
        scene = o3d.t.geometry.RaycastingScene()
        scene.add_triangles(*singles[:2])
        return scene.compute_distance(singles[2])

    ours = best_of(partial(run_call, lambda: ce.nearest(points, mesh, distance="surface")[0]), budget=8)
    peer = best_of(partial(run_call, with_open3d), budget=8)
    exact = np.sqrt(igl.point_mesh_squared_distance(points, mesh.points, mesh.faces.astype("i8"))[0])
    note = f"; within {np.abs(ours.output - exact).max() / mesh.box.diagonal:.0e} of the diagonal of libigl's"
    yield Row.versus("1M points to 1.1M triangles", ours, "Open3D, in float32", peer, "2x, 1e-12", note)


def loss(args: Namespace) -> Iterator[Row]:
    import torch

    from chamfer_eval.torch import chamfer_loss

    x, y = (
        torch.tensor(points, dtype=torch.float32).reshape(16, 8192, 3) for points in _pair(args, "rough", 16 * 8192)
    )

    def with_cdist(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        """A cloud at a time, which is faster than the whole batch at once."""
        tables = (torch.cdist(a, b) for a, b in zip(x, y, strict=True))
        return sum(table.min(1).values.square().mean() + table.min(0).values.square().mean() for table in tables) / len(
            x
        )

    def step(loss_of: object) -> float:
        value = loss_of(x.clone().requires_grad_(), y)
        value.backward()
        return value.item()

    ours, peer = (best_of(partial(run_call, partial(step, f))) for f in (lambda *xy: chamfer_loss(*xy)[0], with_cdist))
    require_close(job := "Loss and its gradient, 16 x 8,192 points", ours.output, peer.output, 1e-4)
    yield Row.versus(job, ours, "`torch.cdist`", peer, "10x")
