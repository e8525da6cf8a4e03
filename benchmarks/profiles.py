"""The other benchmarks' profiles beside their reference programs, as whole processes."""

import json
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import OURS, Row, Run, best_of, run_command


class Case(NamedTuple):
    what: str  # at the full size
    maker: str  # in make_benchmarks.py or make_workloads.py
    pred: str
    gt: str
    part: str = ""  # the folder of each side that is timed, where the reference is too slow for all


CASES = {
    "occnet": Case("200 shapes", "shapes", "shapes-results", "shapes"),
    "deepsdf": Case("200 shapes", "objects", "objects/deepsdf/Meshes", "objects/deepsdf/SurfaceSamples"),
    "meshrcnn": Case("20 shapes", "objects", "objects/meshes/pred", "objects/meshes/gt", "class0"),
    "what3d": Case("200 clouds of 16,384", "objects", "objects/clouds/pred", "objects/clouds/gt"),
    "pytorch3d": Case("20 clouds of 16,384", "objects", "objects/clouds/pred", "objects/clouds/gt", "class0"),
    "replica": Case("2.1M faces, 200 cameras", "room", "room/pred.ply", "room/room0_mesh.ply"),
    "scannet": Case("1.0M vertices", "room", "room/pred.ply", "room/room0_mesh.ply"),
    "lidar": Case("10M samples against 4.1M points", "street", "street/pred.ply", "street/gt.ply"),
    "eth3d": Case(
        "6.1M points against 10M", "eth3d", "eth3d-results/hall.ply", "eth3d/hall/dslr_scan_eval/scan_alignment.mlp"
    ),
    "pointmap": Case("15 frames of 518 x 392", "pointmaps", "pointmaps/pred/chess.npy", "pointmaps/gt/chess.npz"),
}


def _ours(profile: str, pred: Path, gt: Path) -> Run:
    with tempfile.TemporaryDirectory() as out:
        command = ("batch", pred, gt, "--out", out) if pred.is_dir() else (pred, gt)
        run = run_command(OURS, *command, "--profile", profile, "--json", "-")
    saved = json.loads(run.output)
    return replace(run, output=saved.get("summary", saved)["metrics"])


def profiles(args: Namespace) -> Iterator[Row]:
    """A reference is a script that takes PRED and GT, and ends by printing its scores as JSON, under our names."""
    for profile, (what, maker, *names, part) in CASES.items():
        if not (args.references and (script := args.references / f"{profile}.py").exists()):
            print(f"{profile}: skipped, for want of {profile}.py in --references", file=sys.stderr)
            continue
        pred, gt = (args.data / name / part for name in names)
        if not pred.exists():
            module = "make_workloads" if maker == "shapes" else "make_benchmarks"
            run_command(sys.executable, "-m", f"benchmarks.{module}", args.data, maker, "--size", "full")
        _ours(profile, pred, gt)  # fills the kernel cache and the page cache
        ours, peer = best_of(lambda: _ours(profile, pred, gt)), run_command(sys.executable, script, pred, gt)  # noqa: B023
        gap = max(
            abs(ours.output[name] / value - 1) for name, value in json.loads(peer.output.splitlines()[-1]).items()
        )
        note = f"; scores within {gap:.3%}" if gap > 1e-5 else f"; scores within {gap:.0e}" if gap else "; equal scores"
        yield Row.versus(
            f"`{profile}`, {what}", ours, "its reference", peer, "10x" if profile == "occnet" else "3x", note
        )
