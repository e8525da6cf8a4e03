"""The reports in headless Chromium, with no network."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from chamfer_eval.output.run import run_sheets
from chamfer_eval.pictures.runs_page import runs_page
from chamfer_eval.run import Item, Run, summary_of
from chamfer_eval.saved import read_saved
from tests.batches import make_folders
from tests.shapes import SAMPLES

HOSTILE = "<script>alert(1)<b>x"


@pytest.fixture
def browse():
    """Opens a file once all its charts are drawn. Any error, dialog or request fails the test."""
    problems = []
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-quic", "--enable-unsafe-swiftshader"]
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("google-chrome"), args=flags
        )

        def open_page(path):
            assert path.stat().st_size < 10e6
            page = browser.new_context(offline=True, viewport={"width": 1200, "height": 900}).new_page()
            page.on("console", lambda message: message.type == "error" and problems.append(message.text))
            page.on("request", lambda request: request.url.startswith("http") and problems.append(request.url))
            page.on("pageerror", lambda error: problems.append(error))
            page.on("dialog", lambda dialog: problems.append(dialog) or dialog.dismiss())
            page.goto(path.as_uri())
            page.wait_for_selector("body[data-drawn]", timeout=90_000)
            return page

        yield open_page
    assert problems == []


def column(page, number):
    return page.locator(f".sortable td:nth-child({number})").all_inner_texts()


def test_a_pairs_report_draws_everything_and_shows_a_name_as_text(browse, shell, tmp_path):
    shutil.copy(SAMPLES[0], pred := tmp_path / f"{HOSTILE}.ply")
    table = shell(pred, SAMPLES[1], "--profile", "dtu", "--html", tmp_path / "a.html")[1]
    page = browse(tmp_path / "a.html")
    text = page.inner_text("body")
    assert str(pred) in text
    assert next(line for line in table.splitlines() if line.startswith("hausdorff")).split()[1] in text
    assert page.locator(".scatterlayer .js-line").count() == 6

    def views():
        return [
            np.asarray(Image.open(io.BytesIO(s.screenshot())).convert("RGB"), int)
            for s in page.locator(".tall .chart").all()
        ]

    before = views()
    assert [np.mean(np.ptp(view, axis=2) > 40) > 0.1 for view in before] == [True, True]
    box = page.locator(".tall .chart").first.bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 350, box["y"] + 220, steps=4)
    page.mouse.up()
    page.wait_for_timeout(1500)
    assert [np.abs(now - then).mean() > 3 for now, then in zip(views(), before, strict=True)] == [True, True]


def test_a_batchs_report_puts_the_worst_first_and_sorts(browse, shell, tmp_path):
    folders = make_folders(tmp_path, {"a": 2, "b": None, HOSTILE: 10, "d": 0.5})
    shell("batch", *folders, "--out", tmp_path / "run", "--html", tmp_path / "a.html")
    page = browse(tmp_path / "a.html")
    assert column(page, 1) == ["b", HOSTILE, "a", "d"]
    page.click(".sortable th:nth-child(2)")
    assert column(page, 2) == ["0.50000", "2.0000", "10.000", "missing"]


def test_a_comparisons_report_has_a_box_for_each_method(browse, shell, tmp_path):
    for name, error in (("one", 1), ("two", 3)):
        shell("batch", *make_folders(tmp_path, {"a": error, "b": 2 * error}, name), "--out", tmp_path / f"{name}.run")
    shell("compare", tmp_path / "one.run", f"{HOSTILE}={tmp_path / 'two.run'}", "--html", tmp_path / "a.html")
    page = browse(tmp_path / "a.html")
    assert column(page, 3) == ["6.0000", "3.0000"]
    chart = page.locator(".chart").first
    assert (chart.locator("path.box").count(), chart.locator(".xtick").all_text_contents()) == (2, ["one.run", HOSTILE])


def test_the_report_on_a_huge_batch_stays_small(shell, tmp_path):
    shell("batch", *make_folders(tmp_path, {"a": 1}), "--out", tmp_path / "run")
    run, (item,) = read_saved(tmp_path / "run")
    items = [Item(f"02691156/{n:032x}", "ok", metrics=item.metrics) for n in range(30_000)]
    run = Run.like(run, "all", [], summary_of(items, "instance"))
    assert len(runs_page(run, {"run": items}, "chamfer_l1", run_sheets(run, items), []).encode()) < 10e6
