"""Write many tiny pairs, or score them in a bare loop: `small_pairs.py write|loop FOLDER COUNT`."""

import sys
from pathlib import Path

import numpy as np

import chamfer_eval as ce
from benchmarks.make_workloads import unit, write_ply

action, folder, count = sys.argv[1:]
rng = np.random.default_rng(0)
for item in range(int(count)):
    pair = [Path(folder, side, f"class{item % 13}", f"{item}.ply") for side in ("pred", "gt")]
    if action == "loop":
        ce.evaluate(*pair, threads=1)
    else:
        for path in pair:
            write_ply(path, unit(rng.normal(size=(256, 3))))
