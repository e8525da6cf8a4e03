"""Fuzz one parser: only our own error may come out. It needs `pip install atheris`, and is no part of `make test`.

python -m tests.fuzz .ply -max_total_time=300 -timeout=10 -rss_limit_mb=2000
"""

import shutil
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["chamfer_eval"]):
    from chamfer_eval import ChamferEvalError, load
    from chamfer_eval.io.matrices import read_matrix
    from chamfer_eval.io.trajectories import read_centres
    from chamfer_eval.profile import read_document, resolve

ROOT = Path(__file__).parents[1]
COMPANIONS = {
    "matrix.txt": read_matrix,
    "poses.log": read_centres,
    "images.txt": read_centres,
    "images.bin": read_centres,
}
COMPANIONS[".yaml"] = lambda path: resolve(read_document(path))


def main():
    kind, *flags = sys.argv[1:]
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as corpus, tempfile.TemporaryDirectory() as scratch:
        for seed in [*ROOT.glob(f"tests/data/awkward/*{kind}"), *ROOT.glob(f"configs/*{kind}")]:
            shutil.copy(seed, corpus)
        path, read = Path(scratch, "points3D" * kind.startswith(".") + kind), COMPANIONS.get(kind, load)

        def attempt(data):
            path.write_bytes(data)
            with suppress(ChamferEvalError):
                read(path)

        atheris.Setup([sys.argv[0], corpus, *flags], attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
