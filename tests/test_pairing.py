import re

import pytest

from chamfer_eval.batch.patterns import fill

SCANS = [f"gt/Points/stl/stl{scan:03}_total.ply" for scan in (1, 24, 37, 40)]


@pytest.fixture
def pairs(shell, tmp_path, monkeypatch):
    """The dry run's rows, exit code and notes, for a tree of these files."""
    monkeypatch.chdir(tmp_path)

    def dry_run(files, *options):
        for name in files:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(name)
        code, out, err = shell("batch", "out", "gt", "--dry-run", *options)
        return {item: rest for item, *rest in (line.split("\t") for line in out.splitlines())}, code, err

    return dry_run


@pytest.mark.parametrize(
    ("pred", "gt", "item"),
    [
        ("chair/a.off", "chair/a.ply", "chair/a"),
        ("chair/a.off", "chair/a/pointcloud.npz", "chair/a"),
        ("room/mesh/final.ply", "room.ply", "room"),
        ("room/mesh.ply", "room/gt.ply", "room"),
    ],
)
def test_files_pair_by_their_paths(pred, gt, item, pairs):
    assert pairs([f"out/{pred}", f"gt/{gt}", "out/.hidden/a.off", "out/log.txt"])[0] == {item: [pred, gt]}


@pytest.mark.parametrize(
    "pred", ["scan24/train/ours_30000/fuse_post.ply", "mvsnet024_l3.ply", "dtu_scan24/run/mesh.ply"]
)
def test_a_scan_is_found_anywhere_in_the_path(pred, pairs):
    rows = pairs([f"out/{pred}", "out/scan24/cameras.npz", *SCANS], "--profile", "dtu", "--split", "found")[0]
    assert rows == {"scan24": [pred, "Points/stl/stl024_total.ply"]}


def test_decoys_are_listed_with_a_pattern_that_works(pairs):
    names = "train/ours_{0}000/fuse.ply", "train/ours_{0}000/fuse_post.ply", "vis_0{0}_d2s.ply"
    files = [f"out/scan{scan}/{name.format(scan)}" for scan in (24, 37) for name in names]
    _, code, err = pairs(files + SCANS, "--profile", "dtu")
    patterns = re.findall(r"--pattern '(.*)'", err)
    assert (code, patterns[1]) == (2, "{scene}/train/*/fuse_post.ply")
    for pattern, name in zip(patterns, names, strict=True):
        assert pairs([], "--profile", "dtu", "--pattern", pattern)[0]["scan37"][0] == f"scan37/{name.format(37)}"


@pytest.mark.parametrize(
    ("scans", "options", "count", "said"),
    [
        ((24,), [], 15, "'surface'"),
        ((1, 24), [], 22, "'mvs'"),
        ((1, 37), [], 4, "every ground truth"),
        ((24,), ["--split", "mvs"], 22, "'mvs'"),
        ((24,), ["--split", "24, scan37,040"], 3, "--split"),
        ((24, 99), ["--split", "found"], 1, "no ground truth for scan99/a.ply"),
    ],
)
def test_the_items_expected(scans, options, count, said, pairs):
    rows, _, err = pairs([*(f"out/scan{scan}/a.ply" for scan in scans), *SCANS], "--profile", "dtu", *options)
    assert (len(rows), said in err) == (count, True)


def test_a_split_file(pairs, tmp_path):
    (tmp_path / "test.lst").write_text("# ids\r\nc/b 2\r\n\r\nc/b10\r\n")
    rows = pairs(["out/c/b 2.ply", "gt/c/b 2.ply", "gt/c/b10.ply", "gt/c/b9.ply"], "--split", "test.lst")[0]
    assert rows == {"c/b 2": ["c/b 2.ply", "c/b 2.ply"], "c/b10": ["(missing)", "c/b10.ply"]}


def test_tanks_and_temples_scenes(pairs):
    files = [
        "out/barn/fused.ply",
        "gt/Barn/Barn.ply",
        "gt/Barn/Barn.json",
        "gt/Barn/Barn_COLMAP.ply",
        "gt/Barn/Barn_trans.txt",
    ]
    rows = pairs(files, "--profile", "tnt")[0]
    assert (len(rows), rows["Barn"]) == (6, ["barn/fused.ply", "Barn/Barn.ply"])


def test_patterns_on_both_sides(pairs):
    options = "--pattern", "pred_{scene}.ply", "--gt-pattern", "{scene}/meshes/model.obj"
    assert pairs(["out/pred_mug.ply", "gt/mug/meshes/model.obj", "gt/mug/hull.obj"], *options)[0] == {
        "mug": ["pred_mug.ply", "mug/meshes/model.obj"]
    }


@pytest.mark.parametrize(
    "options", [["--pattern", "*.ply"], ["--split", "surfce"], ["--metrics", "chamfer"], ["--pattern", "{scene}.obj"]]
)
def test_a_wrong_call_is_one_error(options, pairs):
    assert pairs(["out/a.ply", "gt/a.ply"], *options)[1] == 2


def test_a_circle_of_links_ends(pairs, tmp_path):
    pairs(["out/a.ply", "gt/a.ply"])
    (tmp_path / "out/again").symlink_to(tmp_path / "out")
    assert pairs([]) == ({"a": ["a.ply", "a.ply"]}, 0, "Expecting every ground truth: 1 in all.\n")


def test_companions_take_the_scene_and_its_number():
    assert fill("data/{scene}/{id}/{id:03}.npz", "scan24") == "data/scan24/24/024.npz"


MISSING = "(missing)"


@pytest.mark.parametrize(
    ("files", "options", "preds"),
    [
        ("out/a.ply gt/a/gt.ply gt/b.ply", [], {"a": "a.ply", "b": MISSING}),
        ("out/a/mesh.ply out/a/loss.csv out/b/loss.csv gt/a.ply gt/b.ply", [], {"a": "a/mesh.ply", "b": MISSING}),
        ("out/a.ply out/b.txt out/README.txt gt/a.ply gt/b.ply gt/README.txt", [], {"a": "a.ply", "b": "b.txt"}),
        ("out/a.txt gt/a.csv gt/b.csv", [], {"a": "a.txt", "b": MISSING}),
        ("out/a/x/y/m.ply gt/a.ply", ["--pattern", "{scene}/**/m.ply"], {"a": "a/x/y/m.ply"}),
        ("out/a_ours_v2.ply gt/a.ply", ["--pattern", "{scene}_*.ply"], {"a": "a_ours_v2.ply"}),
        ("out/p1.ply gt/g001.ply", ["--pattern", "p{id}.ply", "--gt-pattern", "g{id}.ply"], {"1": "p1.ply"}),
    ],
)
def test_logs_and_mixed_layouts_lose_and_invent_no_item(files, options, preds, pairs):
    assert {item: pred for item, (pred, _) in pairs(files.split(), *options)[0].items()} == preds


def test_a_failed_scans_cameras_are_no_candidates(pairs):
    files = [
        "out/mvsnet024_l3.ply",
        "out/scan37/cams/0_cam.txt",
        "out/scan37/cams/1_cam.txt",
        "out/scan1/log.txt",
        *SCANS,
    ]
    rows = pairs(files, "--profile", "dtu")[0]
    assert (len(rows), rows["scan37"][0]) == (15, MISSING)


def test_a_scene_may_lie_at_any_depth(pairs):
    rows = pairs(["out/x/scan24/a/b/m.ply", *SCANS], "--profile", "dtu", "--pattern", "**/{scene}/**/m.ply")[0]
    assert rows["scan24"][0] == "x/scan24/a/b/m.ply"


def test_what_a_crashed_job_left_is_not_taken_for_its_result(pairs):
    _, code, err = pairs(["out/a/mesh.ply", "out/b/mesh.ply", "out/c/input.ply", "gt/a.ply", "gt/b.ply", "gt/c.ply"])
    assert (code, "--pattern '{scene}/mesh.ply'" in err) == (2, True)
    assert pairs([], "--pattern", "{scene}/mesh.ply")[0]["c"][0] == MISSING


def test_different_shapes_of_one_class_are_not_paired(pairs):
    assert pairs(["out/chair/x.ply", "out/table/y.ply", "gt/chair/p.ply", "gt/table/q.ply"])[1] == 2
