"""The same jobs on a Dask cluster, whose workers see the same files."""

from collections.abc import Generator, Iterable
from itertools import islice

from chamfer_eval.batch.job import Job, Outcome, do_job
from chamfer_eval.errors import UsageError, install

_IN_FLIGHT = 1000


def run_on_cluster(jobs: Iterable[Job], address: str, threads: int) -> Generator[Outcome, None, None]:
    """Dask tries a job again if its worker dies, and gives up on one that kills several."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise UsageError("--scheduler", "needs the extra 'cluster'", install("cluster")) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"--scheduler {address}", f"cannot be reached: {error}", "Start `dask scheduler` there."
        ) from None

    with client:
        queue, ids, pending = iter(jobs), {}, as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for job in islice(queue, count):
                future = client.submit(do_job, job, threads, pure=False)
                ids[future.key] = job.id
                pending.add(future)

        submit(_IN_FLIGHT)
        for future in pending:
            item = ids.pop(future.key)
            try:
                outcome = future.result()
            except Exception as error:  # the workers that it killed, or one without chamfer-eval
                outcome = Outcome(item, error=f"the cluster could not score it: {type(error).__name__}: {error}")
            yield outcome
            submit(1)
