import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter
from scipy import ndimage

import chamfer_eval as ce
from chamfer_eval.contours import trace


def rectangle(left, top, right, bottom):
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)


def filled(left, top, right, bottom, shape=(100, 200)):
    mask = np.zeros(shape, bool)
    mask[top : bottom + 1, left : right + 1] = True
    return mask


def label(*polygons, size=(200, 100), end=""):
    return "".join("3 " + " ".join(f"{v:g}" for v in (p / size).ravel()) + end + "\n" for p in polygons)


def gap(pred, gt, **options):
    return ce.evaluate(pred, gt, "contour", distance="surface", **options).metrics["hausdorff"]


def test_nested_squares_score_as_by_integration():
    scores = ce.evaluate(rectangle(1, 1, 9, 9), rectangle(0, 0, 10, 10), "contour").metrics
    completeness = (8 + 2**0.5 + np.arcsinh(1)) / 10  # each corner adds the integral of sqrt(1 + t²)
    expected = {"accuracy": 1, "completeness": completeness, "hausdorff": 2**0.5, "hausdorff_p95": np.hypot(1, 0.75)}
    assert {name: scores[name] for name in expected} == pytest.approx(expected, rel=2e-3)


def test_the_spacing_of_vertices_does_not_matter():
    crowded = np.vstack([np.linspace([0, 0], [1, 0], 500), rectangle(0, 0, 10, 10)[1:]])
    plain, other = (
        ce.evaluate(p, rectangle(0, 0, 20, 10), "contour").metrics for p in (rectangle(0, 0, 10, 10), crowded)
    )
    assert other == pytest.approx(plain, rel=1e-9)


def test_an_outline_against_itself_scores_its_floor():
    turns = np.linspace(0, 2 * np.pi, 300)
    circle = 50 * np.column_stack([np.cos(turns), np.sin(turns)])
    result = ce.evaluate(circle, circle, "contour")
    assert result.metrics["chamfer_l1"] == pytest.approx(result.floor["chamfer_l1"], rel=0.05)
    assert "--samples 20000 would halve" in result.warnings[0]


@given(st.integers(0, 2**32), st.floats(0.1, 0.95))
def test_a_masks_outline_runs_through_exactly_its_border_pixels(seed, share):
    mask = np.random.default_rng(seed).random((9, 12)) < share
    polygons = trace(mask)
    border = {(x, y) for y, x in np.argwhere(mask & ~ndimage.binary_erosion(mask))}
    assert {tuple(point) for polygon in polygons for point in polygon} == border
    assert all(np.abs(polygon - np.roll(polygon, 1, axis=0)).max() <= 1 for polygon in polygons)


def test_a_stray_pixel_counts():
    speckled = filled(10, 10, 50, 50) | filled(150, 30, 150, 30)
    assert ce.evaluate(speckled, filled(10, 10, 50, 50), "contour").metrics["hausdorff"] == pytest.approx(100, abs=0.01)


def test_masks_as_people_save_them_give_one_outline(tmp_path):
    mask = filled(24, 16, 119, 79)
    grey = Image.fromarray(mask.astype(np.uint8) * 255)
    clear = Image.new("RGBA", grey.size, "white")
    clear.putalpha(grey)
    images = {
        "bits.png": Image.fromarray(mask),
        "ones.PNG": Image.fromarray(mask.astype(np.uint8)),
        "deep.tif": Image.fromarray(mask.astype(np.uint16) * 26001),
        "labels.png": Image.fromarray((mask * (2 - filled(0, 0, 26, 99))).astype(np.uint8)),
        "greys.png": Image.fromarray((mask * (255 - 200 * filled(0, 0, 40, 99))).astype(np.uint8)),
        "red.bmp": Image.merge("RGB", [grey, *[Image.new("L", grey.size)] * 2]),
        "palette.png": grey.convert("RGB").quantize(2),
        "alpha.png": clear,
        "lossy.jpg": grey,
    }
    for name, image in images.items():
        image.save(tmp_path / name)
        assert gap(tmp_path / name, rectangle(24, 16, 119, 79)) < 1e-12, name
    for name in ("again.jpg", "lossy.webp"):
        grey.rotate(20).save(tmp_path / name)
        assert gap(np.asarray(Image.open(tmp_path / name)), np.asarray(grey.rotate(20))) <= 1
    grey.filter(ImageFilter.BoxBlur(1)).save(tmp_path / "soft.png")
    assert gap(tmp_path / "soft.png", mask) <= 1
    assert gap(mask.astype(np.uint8) * 255, mask) < 1e-12


def test_thin_labels_and_many_labels_are_foreground():
    thin = filled(20, 20, 60, 60) * 255 + filled(10, 80, 190, 82) * 100
    many = np.kron(np.arange(400).reshape(20, 20), np.pad(np.ones((4, 4), int), 1))
    for labels in (thin, many, thin[None], thin[..., None]):
        assert gap(labels, labels.squeeze() > 0) == 0


def test_yolo_labels_are_scaled_by_the_mask_the_image_or_the_option(tmp_path):
    shapes = [rectangle(20, 10, 60, 50), rectangle(100, 20, 180, 90)]
    (tmp_path / "labels/val").mkdir(parents=True)
    (tmp_path / "images/val").mkdir(parents=True)
    Image.new("RGB", (200, 100)).save(tmp_path / "images/val/a.jpg")
    (gt := tmp_path / "labels/val/a.txt").write_text(label(*shapes))
    (pred := tmp_path / "a.txt").write_text(label(*shapes, end=" 0.87"))
    assert gap(pred, gt) < 1e-12
    assert gap(pred, filled(20, 10, 60, 50) | filled(100, 20, 180, 90)) < 1e-12
    (tracked := tmp_path / "b.txt").write_text(label(shapes[0], end=" 0.9 1") + label(shapes[1], end=" 0.8 2"))
    assert gap(tracked, gt) < 1e-12
    assert gap(pred, shapes, image_size=(200, 100)) < 1e-12
    with pytest.raises(ce.InputError, match="--image-size"):
        gap(pred, shapes)


def test_what_would_score_wrongly_is_refused(tmp_path, rng):
    square, ring = rectangle(0, 0, 9, 9), np.argwhere(filled(10, 10, 50, 50) & ~filled(11, 11, 49, 49))
    Image.fromarray(rng.integers(256, size=(40, 40), dtype=np.uint8)).save(tmp_path / "photo.png")
    (tmp_path / "cut.txt").write_text(label(square, square)[:-5])
    (tmp_path / "boxes.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    for pred, gt, cause in [
        (ring, square, "not in order"),
        (rng.permutation(ring), square, "not in order"),
        (np.zeros((20, 20), bool), square, "no foreground"),
        (filled(1, 1, 5, 5), filled(1, 1, 5, 5, (50, 100)), "different sizes"),
        (tmp_path / "photo.png", square, "photograph"),
        (tmp_path / "cut.txt", square, "may be cut"),
        (tmp_path / "boxes.txt", square, "of boxes"),
        (np.eye(3), np.eye(3), "not an outline in 2D"),
    ]:
        with pytest.raises(ce.InputError, match=cause):
            ce.evaluate(pred, gt, "contour")


def test_a_batch_pairs_labels_with_masks(shell, tmp_path):
    for folder in ("pred", "gt"):
        (tmp_path / folder).mkdir()
    for shift in (2, 4):
        (tmp_path / f"pred/{shift}.txt").write_text(label(rectangle(20, 10, 60 + shift, 50)))
        Image.fromarray(filled(20, 10, 60, 50)).save(tmp_path / f"gt/{shift}.png")
    (tmp_path / "gt/classes.txt").write_text("cat\n")
    (tmp_path / "gt/background.txt").touch()
    arguments = tmp_path / "pred", tmp_path / "gt", "--profile", "contour", "--out", tmp_path / "run", "--json", "-"
    summary = json.loads(shell("batch", *arguments)[1])["summary"]
    assert (summary["complete"], summary["metrics"]["hausdorff"]) == (True, pytest.approx(3, abs=0.01))


def test_a_table_of_points_is_not_taken_for_a_label(tmp_path, rng):
    (file := tmp_path / "plane.txt").write_text("".join(f"0 {y:.4f} {z:.4f} 1 0 0 1\n" for y, z in rng.random((9, 2))))
    assert ce.load(file).points.shape == (9, 3)
