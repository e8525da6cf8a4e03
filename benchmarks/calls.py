"""Jobs timed within one process. Each imports what it needs, to keep the process small until then."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from itertools import product
from statistics import geometric_mean

from benchmarks.timing import Row, best_of, require_close, run_call


def nearest(args: Namespace) -> Iterator[Row]:
    import napf
    import numpy as np
    from pykdtree.kdtree import KDTree

    import chamfer_eval as ce
    from chamfer_eval.threads import thread_count

    def with_pykdtree(a: np.ndarray, b: np.ndarray) -> float:
        return float(KDTree(b).query(a)[0].mean() + KDTree(a).query(b)[0].mean()) / 2

    def with_napf(a: np.ndarray, b: np.ndarray) -> float:
        threads = thread_count()
        squares = (napf.KDT(to, nthread=threads).knn_search(start, 1, threads)[0] for start, to in ((a, b), (b, a)))
        return sum(float(np.sqrt(square).mean()) for square in squares) / 2

    ce.chamfer_distance([[0, 0, 0]], [[1, 1, 1]])
    ratios = []
    for size, order, kind in product(("100k", "3m"), ("scan", "shuffled"), ("near", "rough")):
        pair = [ce.load(args.data / f"pairs/{size}-{order}/{name}.ply").points for name in (kind, "gt")]
        contenders = {"ours": ce.chamfer_distance, "pykdtree": with_pykdtree, "napf": with_napf}
        runs = {name: best_of(partial(run_call, partial(call, *pair))) for name, call in contenders.items()}
        ours, job = runs.pop("ours"), f"`chamfer_distance`, {size.replace('m', 'M')} {kind}, {order} order"
        name, peer = min(runs.items(), key=lambda entry: entry[1].seconds)
        require_close(job, ours.output, peer.output, 1e-12)
        ratios.append(peer.seconds / ours.seconds)
        yield Row.versus(job, ours, name, peer, "4x")
    yield Row("`chamfer_distance`, geometric mean", "", "", f"{geometric_mean(ratios):.1f}x", "8x")

    tiny = [points[:2048] for points in pair]
    peer = best_of(partial(run_call, partial(with_pykdtree, *tiny)), budget=1)
    for job, call in (("chamfer_distance", ce.chamfer_distance), ("evaluate", ce.evaluate)):
        ours = best_of(partial(run_call, partial(call, *tiny)), budget=1)
        yield Row.versus(f"`{job}`, 2,048 points", ours, "pykdtree's one number", peer, "")
