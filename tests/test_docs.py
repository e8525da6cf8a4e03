"""The manual's examples run, and say what the program says."""

import re
import shlex

import pytest

import chamfer_eval as ce
from tests.shapes import ROOT, SAMPLES


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"))


@pytest.fixture(autouse=True)
def _in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_the_readme_shows_rows_of_the_real_table(shell):
    command = next(block for block in blocks("README.md", "sh") if block.startswith("chamfer-eval"))
    printed = [line.split() for line in shell(*command.split()[1:])[1].splitlines()]
    for line in blocks("README.md", "text")[0].splitlines():
        assert line.split() in printed or line == "..."


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run(page):
    names = {}
    exec(blocks(page, "python")[0], names)
    assert names["result"].metrics["chamfer_l1"] == ce.evaluate(*SAMPLES, "dtu").metrics["chamfer_l1"]


def test_the_example_profile_is_valid(tmp_path):
    (tmp_path / "rooms.yaml").write_text(blocks("docs/profiles.md", "yaml")[0])
    result = ce.evaluate(*SAMPLES, tmp_path / "rooms.yaml", scale=0.1, gt_scale=0.1)
    assert list(result.metrics)[:2] == ["fscore", "chamfer_l1"]


def test_the_readmes_commands_pass(shell, tmp_path):
    lines = "".join(blocks("README.md", "sh")).replace("runs/", f"{tmp_path}/").splitlines()
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("chamfer-eval")]
    assert [shell(*command)[0] for command in commands] == [0] * 5


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_pytest_example_passes():
    names = {}
    exec(blocks("docs/ci.md", "python")[0], names)
    assert names["test_reconstruction"]() is None


def test_the_matching_example_finds_its_template():
    names = {}
    exec(blocks("docs/contours.md", "python")[0], names)
    assert names["pose"][:3] == pytest.approx((100, 50, 0), abs=0.3)
