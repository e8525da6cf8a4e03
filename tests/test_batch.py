import csv
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from xml.etree import ElementTree

import numpy as np
import psutil
import pytest

import chamfer_eval as ce
from benchmarks.commands import DTU_GT, DTU_MESH
from tests.batches import GT, make_folders, saved, write
from tests.shapes import torus


def test_no_item_vanishes(shell, tmp_path):
    results, gt = make_folders(tmp_path, {"a": 1, "b": 2, "c": 6, "cut": 1, "lost": None})
    (results / "cut.npy").write_bytes((results / "cut.npy").read_bytes()[:-3])
    write(results / "extra.npy", GT)
    code, out, err = shell("batch", results, gt, "--out", tmp_path / "run", "--require", "chamfer_l1<9")
    run = saved(tmp_path / "run")
    assert code == 3
    assert {item["id"]: item["status"] for item in run["items"]} == {
        "a": "ok",
        "b": "ok",
        "c": "ok",
        "cut": "failed",
        "lost": "missing",
    }
    assert [run["summary"][key]["chamfer_l1"] for key in ("metrics", "median", "std")] == pytest.approx([3, 2, 7**0.5])
    assert ("3.0000*" in out, "3 of 5 items, 1 failed, 1 missing" in out, "FAIL" in out) == (True, True, True)
    assert all(
        words in err for words in ("cut failed", "truncated", "no prediction for lost", "no ground truth for extra.npy")
    )
    assert (tmp_path / "run/results.csv").read_text().splitlines()[-1].startswith("(mean),incomplete mean,3.0,")


def test_a_mean_of_classes(shell, tmp_path):
    folders = make_folders(tmp_path, {"car/a": 1, "car/b": 3, "mug/c": 8})
    _, out, _ = shell("batch", *folders, "--out", tmp_path / "run", "--set", "report.mean_by=class")
    summary = saved(tmp_path / "run")["summary"]
    assert (summary["metrics"]["chamfer_l1"], summary["classes"]["car"]["metrics"]["chamfer_l1"]) == (5, 2)
    assert "2 of 2" in out


def test_an_items_score_is_that_of_scoring_it_alone(shell, workloads, tmp_path):
    np.savetxt(tmp_path / "scan24.txt", np.eye(4) + np.eye(4, k=3) / 10)
    options = "--profile", "dtu", "--split", "found", "--seed", 5, "--transform", tmp_path / "scan{id}.txt"
    code, out, _ = shell(
        "batch", workloads / "dtu-results/mesh", workloads / "dtu", "--out", tmp_path / "run", *options, "--json", "-"
    )
    alone = ce.evaluate(workloads / DTU_MESH, workloads / DTU_GT, "dtu", seed=5, transform=tmp_path / "scan24.txt")
    (item,) = json.loads(out)["items"]
    assert (code, item["metrics"], item["floor"], json.loads(out)["signature"]) == (
        0,
        alone.metrics,
        alone.floor,
        alone.signature,
    )


def test_exactly_the_items_that_changed_are_scored_again(shell, tmp_path):
    results, gt = make_folders(tmp_path, {"a": 1, "b": 2, "c": 3})
    (tmp_path / "mine.yaml").write_text("extends: default")

    def rescored(*options):
        journal = tmp_path / "run/items.jsonl"
        before = len(journal.read_text().splitlines()) if journal.exists() else 0
        assert (
            shell("batch", results, gt, "--out", tmp_path / "run", "--profile", tmp_path / "mine.yaml", *options)[0]
            == 0
        )
        return "".join(sorted(json.loads(line)["id"] for line in journal.read_text().splitlines()[before:]))

    assert rescored() == "abc"
    (results / "a.npy").touch()
    stamp = (results / "b.npy").stat()
    write(results / "b.npy", GT + [0, 5, 0])
    os.utime(results / "b.npy", ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    write(gt / "c.npy", GT + [0, 1, 0])
    assert rescored("--threads", 1) == "bc"
    assert saved(tmp_path / "run")["summary"]["metrics"]["chamfer_l1"] == pytest.approx((1 + 5 + 2) / 3)
    (tmp_path / "mine.yaml").write_text("extends: default\nmeasure: {within: <=}")
    assert rescored() == rescored("--seed", 1) == "abc"


def test_another_programs_results_are_not_overwritten(shell, tmp_path):
    results, gt = make_folders(tmp_path, {"a": 1})
    (results / "results.json").write_text("{}")
    assert (shell("batch", results, gt, "--out", results)[0], (results / "results.json").read_text()) == (2, "{}")


def test_names_stay_text_in_every_output(shell, tmp_path):
    folders, run = make_folders(tmp_path, {"=cmd": 1, "a_b&c": 2, "[red]": 3, "<i>|x": None}), tmp_path / "run"
    _, out, _ = shell("batch", *folders, "--out", run, "--junit", tmp_path / "a.xml", "--markdown", tmp_path / "a.md")
    assert "[red]" in out
    assert "'=cmd" in [row["id"] for row in csv.DictReader((run / "results.csv").read_text().splitlines())]
    assert ElementTree.parse(tmp_path / "a.xml").find(".//testcase").get("name") == "<i>|x"
    assert all(name in (tmp_path / "a.md").read_text() for name in (r"\[red\]", r"a_b\&c", r"\<i\>\|x"))
    assert r"a\_b\&c" in (latex := shell("compare", f"[red]_1={run}", "--format", "latex")[1])
    assert r"{[}red{]}\_1" in latex
    assert ",'=cmd," in shell("compare", run, "--format", "csv")[1]


class Slow:
    """Enough items to interrupt, and what an undisturbed run makes of them."""

    def __init__(self, root):
        rng = np.random.default_rng(0)
        for name in (f"{side}/{item}.npy" for side in ("results", "gt") for item in range(60)):
            write(root / name, torus(6000, rng))
        self.command = [sys.executable, "-m", "chamfer_eval", "batch", root / "results", root / "gt", "--out"]
        assert self.start(root / "run").wait() == 0
        self.expected = saved(root / "run")

    def start(self, run, *options):
        return subprocess.Popen([*self.command, run, *options], stdout=subprocess.DEVNULL, start_new_session=True)

    def under_way(self, run, *options):
        process = self.start(run, *options)
        wait_until(lambda: (run / "items.jsonl").exists() and (run / "items.jsonl").read_text().count("\n") >= 3)
        return process


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture(scope="module")
def slow(tmp_path_factory):
    return Slow(tmp_path_factory.mktemp("slow"))


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_run_stopped_midway_resumes_to_the_same_result(stop, code, slow, shell, tmp_path):
    process = slow.under_way(tmp_path)
    os.killpg(process.pid, stop)
    assert process.wait() == code
    assert "did not finish" in shell("check", tmp_path, "--require", "accuracy<1")[2]
    with (tmp_path / "items.jsonl").open("a") as journal:
        journal.write('{"id": "7", "key": "a line cut sh')
    assert slow.start(tmp_path).wait() == 0
    assert saved(tmp_path) == slow.expected
    assert len((tmp_path / "items.jsonl").read_text().splitlines()) <= 62


def test_a_killed_worker_costs_one_item(slow, tmp_path):
    process = slow.under_way(tmp_path)
    next(child for child in psutil.Process(process.pid).children() if "spawn_main" in " ".join(child.cmdline())).kill()
    assert process.wait() == 3
    (failed,) = (item for item in saved(tmp_path)["items"] if item["status"] != "ok")
    assert "killed" in failed["error"]


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_result(slow, tmp_path):
    def dask(*arguments):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--scheduler-file",
            where,
        ]
        process = subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"], stderr=subprocess.DEVNULL)
        processes.callback(lambda: (process.kill(), process.wait()))
        return process

    def address():
        with suppress(OSError, ValueError):
            return json.loads(where.read_text())["address"]

    where = tmp_path / "scheduler.json"
    with ExitStack() as processes:
        dask("scheduler", "--port", "0")
        wait_until(address)
        options = "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path
        workers = [dask("worker", *options) for _ in range(2)]
        process = slow.under_way(tmp_path / "run", "--scheduler", address())
        workers[0].kill()
        assert process.wait(120) == 0
    assert saved(tmp_path / "run") == slow.expected


def test_a_changed_gltf_buffer_is_scored_again(shell, tmp_path):
    results, gt = make_folders(tmp_path, {"a": None})
    (results / "buffers").mkdir(parents=True)
    tree = {
        "buffers": [{"uri": "buffers/data.raw", "byteLength": 24}],
        "bufferViews": [{"buffer": 0, "byteLength": 24}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 0}]}],
        "nodes": [{"mesh": 0}],
    }
    (results / "a.gltf").write_text(json.dumps(tree))
    for error in (1, 2):
        (GT + [0, error, 0]).astype("<f4").tofile(results / "buffers/data.raw")
        shell("batch", results, gt, "--out", tmp_path / "run")
        assert saved(tmp_path / "run")["summary"]["metrics"]["chamfer_l1"] == error


def test_a_gate_that_cannot_be_judged_stops_the_batch_before_it_starts(shell, tmp_path):
    code, _, err = shell(
        "batch", *make_folders(tmp_path, {"a": 1}), "--out", tmp_path / "run", "--require", "fscore>0.5"
    )
    assert (code, "Name its threshold" in err, (tmp_path / "run").exists()) == (2, True, False)
