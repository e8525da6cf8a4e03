"""Write data/samples/: a small object in millimetres, as a scan and as a flawed reconstruction; and a batch.

Run it as `python -m benchmarks.make_samples`.
"""

from pathlib import Path

import numpy as np

from benchmarks.make_workloads import Blob, distort, in_hole, join, write_ply

SAMPLES = Path(__file__).parents[1] / "data/samples"


def main() -> None:
    rng = np.random.default_rng(0)
    blob = Blob.random(15.0, rng)
    write_ply(SAMPLES / "gt.ply", blob.scan(0.27, rng))

    vertices, faces = blob.mesh(0.7)
    floater, floater_faces = Blob.random(1.0, rng).mesh(0.5)
    with_hole = vertices, faces[~in_hole(vertices)[faces].any(axis=1)]
    vertices, faces = join(with_hole, (floater + np.array([0, 42, 0]), floater_faces))
    used, faces = np.unique(faces, return_inverse=True)
    write_ply(SAMPLES / "pred.ply", distort(vertices[used], 0.4, 25, 0.03, rng), faces.reshape(-1, 3))

    for name in ("bean", "pebble", "stone"):  # a small batch: one method is noisy, and the other leaves a hole
        blob = Blob.random(15.0, rng)
        write_ply(SAMPLES / f"truth/{name}.ply", blob.scan(0.5, rng))
        noisy, holed = blob.scan(0.51, rng), blob.scan(0.52, rng)
        write_ply(SAMPLES / f"results/noisy/{name}.ply", distort(noisy, 0, 25, 0.35, rng))
        write_ply(SAMPLES / f"results/holed/{name}.ply", distort(holed[~in_hole(holed)], 0, 25, 0.05, rng))


if __name__ == "__main__":
    main()
