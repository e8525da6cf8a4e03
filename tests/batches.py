"""Small folders whose scores are known by hand."""

import json

import numpy as np

GT = np.array([[0.0, 0, 0], [100, 0, 0]])


def write(path, points):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        np.save(file, points)


def make_folders(root, errors, name="results"):
    """Each item's prediction is off by its error, which is then its chamfer_l1."""
    for item, error in errors.items():
        write(root / f"gt/{item}.npy", GT)
        if error is not None:
            write(root / f"{name}/{item}.npy", GT + [0, error, 0])
    return root / name, root / "gt"


def saved(run):
    return json.loads((run / "results.json").read_text())
