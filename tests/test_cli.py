import csv
import io
import json
import shutil
import subprocess
import sys

import msgspec
import numpy as np
import pytest

import chamfer_eval as ce
from chamfer_eval import pipeline
from tests.shapes import ROOT, SAMPLES


def test_the_table_leads_with_the_headline_and_ends_with_the_signature(shell):
    code, out, _ = shell(*SAMPLES, "--profile", "dtu")
    result, lines = ce.evaluate(*SAMPLES, "dtu"), out.splitlines()
    first_row = next(line for line in lines if line.startswith("chamfer"))
    assert first_row.split()[:5] == [
        "chamfer_l1",
        "(overall)",
        f"{result.metrics['chamfer_l1']:#.5g}",
        "mm",
        f"{result.floor['chamfer_l1']:#.3g}",
    ]
    assert (code, lines[-1]) == (0, result.signature)


def test_the_table_fits_80_columns_with_long_numbers(shell, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    options = "--scale", 1e20, "--gt-scale", 1e20, "--metrics", "+completeness_p99.99,precision@1.23456e+18"
    _, out, _ = shell(*SAMPLES, *options)
    assert max(map(len, out.splitlines())) <= 80
    assert "…" not in out


def test_json_on_standard_output_is_the_python_result(shell):
    code, out, _ = shell("score", *SAMPLES, "--json", "-", "--tau", "0.5,1%", "--set", "samples=900", "--seed", 4)
    assert code == 0
    assert msgspec.json.decode(out, type=ce.Result) == ce.evaluate(*SAMPLES, tau=[0.5, "1%"], samples=900, seed=4)


def test_an_undefined_value_is_null_in_json_and_its_warning_goes_to_standard_error(shell, tmp_path):
    np.save(tmp_path / "point.npy", np.zeros((1, 3)))
    _, out, err = shell(SAMPLES[1], tmp_path / "point.npy", "--json", "-")
    assert json.loads(out, parse_constant=pytest.fail)["metrics"]["fscore@1%"] is None
    assert "warning:" in err


def test_names_stay_text(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "=[red]a,\x1b[2J.ply"
    shutil.copy(SAMPLES[1], name)
    _, out, _ = shell(name, SAMPLES[1], "--csv", "new/row.csv")
    assert r"=[red]a,\x1b[2J.ply" in out
    (row,) = csv.DictReader(io.StringIO((tmp_path / "new/row.csv").read_text()))
    assert (row["pred"], row["chamfer_l1"]) == (f"'{name}", "0.0")
    assert "[bold]x.ply" in shell("[bold]x.ply", name)[2]


@pytest.mark.parametrize("target", ["gt.ply", "link.json", "mine.yaml", ".", "gt.ply/below.json"])
def test_a_bad_output_path_is_refused_and_nothing_is_lost(target, shell, tmp_path):
    gt, profile = shutil.copy(SAMPLES[1], tmp_path), tmp_path / "mine.yaml"
    profile.write_text("extends: default")
    (tmp_path / "link.json").symlink_to(gt)
    code, out, _ = shell(SAMPLES[0], gt, "--profile", profile, "--json", tmp_path / target)
    assert (code, out) == (2, "")
    assert ((tmp_path / "gt.ply").read_bytes(), profile.read_text()) == (SAMPLES[1].read_bytes(), "extends: default")


@pytest.mark.parametrize(
    "arguments",
    [
        ["absent.ply", SAMPLES[1]],
        [SAMPLES[0]],
        ["inspcet", SAMPLES[0]],
        [*SAMPLES, "--profle", "dtu"],
        [*SAMPLES, "--set", "samples"],
        [*SAMPLES, "--json", "-", "--csv", "-"],
        ["profiles", "dut"],
    ],
)
def test_a_wrong_call_exits_2_without_a_traceback(arguments, shell):
    code, out, err = shell(*arguments)
    assert (code, out) == (2, "")
    assert "error:" in err.lower()
    assert "Traceback" not in err


def test_our_own_bug_exits_70_with_its_traceback(shell, monkeypatch):
    monkeypatch.setattr(pipeline, "measure", None)
    code, _, err = shell(*SAMPLES)
    assert code == 70
    assert "Traceback" in err


def test_inspect(shell):
    facts = json.loads(shell("inspect", ROOT / "tests/data/awkward/concave.ply", "--json", "-")[1])
    assert [facts[key] for key in ("kind", "points", "faces", "nonfinite", "area")] == ["mesh", 8, 6, 0, 7]
    assert "cloud" in shell("inspect", SAMPLES[1])[1]


def test_a_printed_profile_can_be_used(shell, tmp_path):
    assert "dtu-matlab" in shell("profiles")[1]
    (tmp_path / "copy.yaml").write_text(shell("profiles", "unit")[1])
    assert shell(*SAMPLES, "--profile", tmp_path / "copy.yaml")[1] == shell(*SAMPLES, "--profile", "unit")[1]


@pytest.mark.parametrize(
    "arguments", [["--help"], ["score", "--help"], ["metrics"], ["profiles"], ["inspect", SAMPLES[0]]]
)
def test_light_commands_import_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "chamfer_eval", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "click" in imports
    assert not [name for name in ("numba", "scipy", "trimesh") if f" {name}\n" in imports]


def test_the_first_run_says_once_that_it_compiles(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    command = [sys.executable, "-m", "chamfer_eval", *SAMPLES]
    first, second = (subprocess.run(command, capture_output=True, text=True, check=True) for _ in range(2))
    assert (first.stderr.count("Compiling"), second.stderr.count("Compiling")) == (1, 0)
    assert first.stdout == second.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full, and names that are not UTF-8")
def test_odd_names_and_streams_are_no_bug(tmp_path):
    shutil.copy(SAMPLES[1], tmp_path / "g\udcff.ply")
    (tmp_path / "loop.ply").symlink_to("loop.ply")

    def code(line):
        command = f"set -o pipefail; PYTHONIOENCODING=ascii {sys.executable} -m chamfer_eval {SAMPLES[0]} {line}"
        return subprocess.run(["bash", "-c", command], cwd=tmp_path, capture_output=True).returncode

    assert code("g*.ply --json a.json --csv a.csv") == code("g*.ply --json - | true") == 0
    assert code("g*.ply >/dev/full") == code("loop.ply --profile dtu") == 2
