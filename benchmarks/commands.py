"""Jobs timed as whole processes."""

import json
import re
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.timing import OURS, Row, Run, best_of, require_close, run_command

DTU_GT = "dtu/Points/stl/stl024_total.ply"
DTU_MESH, DTU_CLOUD = "dtu-results/mesh/scan24/mesh.ply", "dtu-results/cloud/mvsnet024_l3.ply"
TNT_GT = "tnt/Ignatius/Ignatius.ply"
TNT_PRED, TNT_LOG = "tnt-results/Ignatius/fused.ply", "tnt-results/Ignatius/Ignatius.log"


def score(*arguments: object) -> Run:
    command = partial(run_command, OURS, *arguments, "--json", "-")
    command()  # fills the kernel cache and the page cache
    run = best_of(command, budget=15)
    return replace(run, output=json.loads(run.output)["metrics"])


def dtu(args: Namespace) -> Iterator[Row]:
    if not args.dtueval:
        print("dtu: skipped, for want of --dtueval", file=sys.stderr)
        return
    cases = [
        ("DTU mesh, 1M faces against 2.8M points", DTU_MESH, "mesh", "25x, 33%"),
        ("DTU cloud, 21M points against 2.8M", DTU_CLOUD, "pcd", "30x, 25%"),
    ]
    for job, pred, mode, target in cases:
        ours = score(args.data / pred, args.data / DTU_GT, "--profile", "dtu")
        with tempfile.TemporaryDirectory() as scratch:
            options = "--data", args.data / pred, "--scan", 24, "--mode", mode, "--dataset_dir", args.data / "dtu"
            peer = run_command(sys.executable, args.dtueval, *options, "--vis_out_dir", scratch)
        scores = zip(("accuracy", "completeness", "chamfer_l1"), map(float, peer.output.split()[-3:]), strict=True)
        gap = max(abs(ours.output[name] / value - 1) for name, value in scores)
        yield Row.versus(job, ours, "DTUeval-python", peer, target, f"; scores within {gap:.3%}")


def pictures(args: Namespace) -> Iterator[Row]:
    pair = args.data / DTU_MESH, args.data / DTU_GT, "--profile", "dtu"
    with tempfile.TemporaryDirectory() as out:
        plain, drawn = score(*pair), score(*pair, "--error-maps", out, "--html", Path(out, "report.html"))
    extra = f"{drawn.seconds - plain.seconds:.1f} s extra"
    yield Row("DTU mesh with `--error-maps` and `--html`", str(drawn), f"without them: {plain}", extra, "3 s")


def tnt(args: Namespace) -> Iterator[Row]:
    if not args.tnt:
        print("tnt: skipped, for want of --tnt", file=sys.stderr)
        return
    pred, gt, log = (args.data / name for name in (TNT_PRED, TNT_GT, TNT_LOG))
    ours = score(pred, gt, "--profile", "tnt", "--trajectory", log)
    with tempfile.TemporaryDirectory() as scratch:
        options = "--dataset-dir", gt.parent, "--traj-path", log, "--ply-path", pred, "--out-dir", scratch
        peer = run_command(sys.executable, args.tnt, *options, env={"MPLBACKEND": "agg"})
    scores = re.findall(r"(?m)^(precision|recall|f-score) : (\S+)", peer.output)
    gap = max(abs(ours.output[name.replace("-", "")] - float(value)) for name, value in scores)
    job = "Tanks and Temples, 6.4M points against 5.0M"
    yield Row.versus(job, ours, "official toolbox", peer, "10x, 50%", f"; scores within {gap:.4f}")


def pair(args: Namespace) -> Iterator[Row]:
    files = args.data / "pairs/100k-scan/rough.ply", args.data / "pairs/100k-scan/gt.ply"
    ours = score(*files)
    peer = best_of(partial(run_command, sys.executable, Path(__file__).with_name("short_script.py"), *files), budget=15)
    require_close("pair", ours.output["chamfer_l1"], float(peer.output), 1e-12)
    yield Row.versus("One 100k pair, command line", ours, "trimesh and SciPy", replace(peer, peak_bytes=None), "1x")


def first_run(args: Namespace) -> Iterator[Row]:
    samples = Path(__file__).parents[1] / "data/samples"
    command = OURS, samples / "pred.ply", samples / "gt.ply", "--profile", "dtu"
    with tempfile.TemporaryDirectory() as cache:
        first, second = (run_command(*command, env={"NUMBA_CACHE_DIR": cache}).seconds for _ in range(2))
    yield Row(
        "First run ever, `dtu`",
        f"{first:.3g} s",
        f"second run: {second:.3g} s",
        f"{first - second:.1f} s extra",
        "10 s",
    )


def batch(args: Namespace) -> Iterator[Row]:
    """Overhead is what a batch on one core takes, less a bare loop over `evaluate`."""
    with tempfile.TemporaryDirectory() as folder:
        runs = {}
        for count in (1000, 10_000):
            root = Path(folder, str(count))
            run_command(sys.executable, "-m", "benchmarks.small_pairs", "write", root, count)
            runs[count] = run_command(OURS, "batch", root / "pred", root / "gt", "--out", root / "run", "--threads", 1)
        loop = run_command(sys.executable, "-m", "benchmarks.small_pairs", "loop", root, count)
    overhead, growth = (
        (runs[count].seconds - loop.seconds) / count * 1000,
        (runs[count].peak_bytes - runs[1000].peak_bytes) / 1e6,
    )
    outcome = f"{overhead:.1f} ms more an item; {growth:.0f} MB more than for 1,000"
    yield Row(
        "Batch of 10,000 pairs of 256 points",
        str(runs[count]),
        f"a loop over `evaluate`: {loop.seconds:.3g} s",
        outcome,
        "5 ms; flat",
    )
