import csv
import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import bootstrap

from chamfer_eval import cli
from tests.batches import GT, make_folders, write
from tests.shapes import ROOT, SAMPLES

ERRORS = np.random.default_rng(0).uniform(1, 2, (2, 30))
RUNS = {
    "base": ({"a": 1, "b": 2, "c": 3}, []),
    "worse": ({"a": 0.9, "b": 2.2, "c": 3}, []),
    "partial": ({"a": 0.1, "b": 0.1, "c": None}, []),
    "fewer": ({"a": 1, "b": 2}, ["--split", "a,b"]),
    "scaled": ({"a": 1, "b": 2, "c": 3}, ["--normalize", "cube"]),
    "by-class": ({"a": 1, "b": 2, "c": 3}, ["--set", "report.mean_by=class"]),
    "many-1": (dict(enumerate(ERRORS[0])), ["--split", "found"]),
    "many-2": (dict(enumerate(ERRORS[1] + 0.3)), ["--split", "found"]),
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("runs")
    for name, (errors, options) in RUNS.items():
        cli.run(["batch", *map(str, make_folders(root, errors, f"{name}-files")), "--out", str(root / name), *options])
    other = make_folders(root / "elsewhere", RUNS["base"][0])
    write(other[1] / "b.npy", GT + 1)
    cli.run(["batch", *map(str, other), "--out", str(root / "other-gt")])
    return root


@pytest.fixture
def inside(runs, monkeypatch):
    monkeypatch.chdir(runs)


pytestmark = pytest.mark.usefixtures("inside")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("base --require chamfer_l1<=2", 0),
        ("base --require chamfer_l1<2", 1),
        ("base --require fscore@2.0%>=33% --require hausdorff>1e-3", 0),
        ("base --require chamfer_l2<1", 2),
        ("base --require accuracy_p90<9", 2),
        ("base --require fscore>0", 2),
        ("base --require fscore@1%<=90", 2),
        ("base --require chamfer_l1", 2),
        ("base", 2),
        ("partial --require chamfer_l1<9", 3),
        ("worse --baseline base", 1),
        ("worse --baseline base --tolerance 1.7%", 0),
        ("worse --baseline base --tolerance 0.03", 1),
        ("worse --baseline base --tolerance 0.04", 0),
        ("worse --baseline base --tolerance 9%,hausdorff=1%", 1),
        ("base --baseline worse --tolerance 0", 0),
        ("worse --baseline base --tolerance 9% --tolerance fscore@1%=0", 0),
        ("base --baseline worse --tolerance fscore@1%=0", 1),
        ("fewer --baseline base --tolerance 99%", 1),
        ("base --baseline fewer", 2),
        ("base --baseline partial", 2),
        ("scaled --baseline base", 2),
        ("other-gt --baseline base", 2),
        ("base --baseline base/results.csv", 2),
        ("base --baseline base --junit base/results.json", 2),
    ],
)
def test_check(arguments, code, shell):
    assert shell("check", *arguments.split())[0] == code


def test_the_items_that_regressed_are_named_everywhere(shell, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := tmp_path / "summary.md"))
    summary.write_text("earlier\n")
    _, out, _ = shell("check", "worse", "--baseline", "base", "--junit", tmp_path / "a.xml")
    failure = ElementTree.parse(tmp_path / "a.xml").find(".//failure").get("message")
    assert failure == "2.0333 against 2 (+1.67%); regressed: b"
    assert "regressed: b" in out
    assert summary.read_text().startswith("earlier\n| verdict")


def test_score_computes_what_a_gate_names_and_gates_against_a_saved_pair(shell, tmp_path):
    base = tmp_path / "base.json"
    assert shell(*SAMPLES, "--metrics", "accuracy", "--require", "accuracy_p90<0.1", "--json", base)[0] == 1
    assert list(json.loads(base.read_text())["metrics"]) == ["accuracy", "accuracy_p90"]
    assert [
        shell(*SAMPLES, "--baseline", base, *more)[0]
        for more in ([], ["--scale", 1.1], ["--samples", 9], ["--json", base])
    ] == [0, 1, 2, 2]
    assert shell("check", base, "--baseline", "base")[0] == 2


def test_an_undefined_value_never_passes(shell, tmp_path):
    write(tmp_path / "point.npy", GT[:1])
    assert shell(tmp_path / "point.npy", tmp_path / "point.npy", "--require", "fscore@1%<=1")[0] == 1


def test_check_does_not_import_numba():
    command = [sys.executable, "-X", "importtime", "-m", "chamfer_eval", "check", "base", "--require", "accuracy<9"]
    assert " numba\n" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr


def test_the_best_is_bold_and_an_incomplete_mean_never_is(shell):
    lines = shell("compare", "Ours=base", "worse", "partial", "--format", "markdown", "--digits", 1)[1].splitlines()
    assert lines[4] == "| Ours | 1.0 | 2.0 | **3.0** | **2.0** |  |"
    assert lines[6] == r"| partial | **0.1** | **0.1** | - | 0.1\* |  |"
    assert any("2 of 3 items, 1 missing" in line for line in lines)


def test_a_higher_share_is_better(shell):
    assert "**0.333**" in shell("compare", "base", "worse", "--metric", "fscore@1%", "--format", "markdown")[1]


@pytest.mark.parametrize(
    ("other", "message", "remedy"),
    [
        ("fewer", "only base has c", "--common"),
        ("scaled", "normalize:cube", "--allow-different"),
        ("other-gt", "ground truths for b", None),
        ("by-class", "by-class by class", None),
    ],
)
def test_unlike_runs_are_refused_with_how(other, message, remedy, shell):
    code, _, err = shell("compare", "base", other)
    assert (code, message in err) == (2, True)
    assert shell("compare", "base", other, remedy or "--allow-different")[0] == (0 if remedy else 2)


def test_common_items_give_new_means_and_different_recipes_a_footnote(shell):
    assert (
        "| base | 1.00 | 2.00 | 1.50 |"
        in shell("compare", "base", "partial", "--common", "--format", "markdown", "--digits", 2)[1]
    )
    assert "(b) default@1|normalize:cube" in shell("compare", "base", "scaled", "--allow-different")[1]


def test_the_interval_is_scipys_paired_bootstrap(shell):
    _, worse = csv.DictReader(shell("compare", "many-1", "many-2", "--format", "csv")[1].splitlines())
    gaps = ERRORS[1] + 0.3 - ERRORS[0]
    expected = bootstrap([gaps], np.mean, method="percentile", random_state=0).confidence_interval
    assert float(worse["gap"]) == pytest.approx(gaps.mean())
    assert [float(worse["gap_low"]), float(worse["gap_high"])] == pytest.approx(list(expected), abs=0.01)


def test_noise_against_a_hole_flips_the_ranking_within_the_floor(shell, tmp_path):
    samples = ROOT / "data/samples"
    for method in ("noisy", "holed"):
        shell("batch", samples / "results" / method, samples / "truth", "--out", tmp_path / method)
    out = shell("compare", tmp_path / "noisy", tmp_path / "holed", "--format", "markdown")[1]
    assert "by chamfer_l1 it is holed, noisy; by chamfer_sq" in out
    assert "† The gap is smaller than the sampling floor." in out
    assert "flips" not in shell("compare", "many-1", "many-2", "--metric", "chamfer_sq")[1]


def test_check_names_a_missing_item(shell):
    assert "no prediction for c" in shell("check", "partial", "--baseline", "base")[2]


def test_several_metrics_give_a_table_of_their_means_by_class(shell, tmp_path):
    folders = make_folders(tmp_path, {"a/1": 1, "a/2": 1, "b/1": 4})
    shell("batch", *folders, "--set", "report.mean_by=class", "--out", tmp_path / "run")
    several = shell(
        "compare", tmp_path / "run", "--metric", "accuracy", "--metric", "chamfer_sq", "--format", "markdown"
    )
    assert "| run | 2.50 | 8.50 |" in several[1]
    assert "| method | a | b | mean of 2 classes |" in shell("compare", tmp_path / "run", "--format", "markdown")[1]
