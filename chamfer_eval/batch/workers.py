"""Jobs on this machine's cores. Each worker is a process of its own, so one that dies takes only its item along."""

import multiprocessing
import signal
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection, wait
from typing import NamedTuple

from chamfer_eval import spatial
from chamfer_eval.batch.job import Job, Outcome, do_job, memory_needed
from chamfer_eval.limits import usable_memory

_COMPILING = "compiling"


class _Work(NamedTuple):
    id: str
    threads: int
    memory: int


def run_locally(
    jobs: Iterable[Job], count: int, cores: int, on_compile: Callable[[], None]
) -> Generator[Outcome, None, None]:
    """Many small jobs get a core each. When few are left, or few fit in memory, each gets more threads."""
    context, budget, queue = multiprocessing.get_context("spawn"), 0.8 * usable_memory(), iter(jobs)
    processes, idle, busy = {}, list[Connection](), dict[Connection, _Work]()
    job = next(queue, None)
    try:
        while job or busy:
            free = cores - sum(work.threads for work in busy.values())
            room = budget - sum(work.memory for work in busy.values())
            if job and free and ((memory := memory_needed(job.pred, job.gt)) <= room or not busy):
                if not idle:
                    ours, theirs = context.Pipe()
                    processes[ours] = context.Process(target=_serve, args=(theirs,), daemon=True)
                    heed = signal.signal(signal.SIGINT, signal.SIG_IGN)  # the worker inherits this; we stop it
                    processes[ours].start()
                    signal.signal(signal.SIGINT, heed)
                    theirs.close()
                    idle.append(ours)
                pipe = idle.pop()
                busy[pipe] = work = _Work(job.id, free // max(min(count, int(room // memory), free), 1), memory)
                with suppress(OSError):  # its death shows below
                    pipe.send((job, work.threads))
                job, count = next(queue, None), count - 1
                continue
            for pipe in [pipe for ready in wait(list(busy)) for pipe in busy if pipe is ready]:
                try:
                    message = pipe.recv()
                except (EOFError, OSError):
                    processes[pipe].join()
                    yield Outcome(busy.pop(pipe).id, error=_obituary(processes.pop(pipe).exitcode or 0))
                    continue
                if message == _COMPILING:
                    on_compile()
                else:
                    del busy[pipe]
                    idle.append(pipe)
                    yield message
    finally:
        for process in processes.values():
            process.kill()
            process.join()


def _serve(pipe: Connection) -> None:
    with suppress(EOFError, OSError), spatial.on_compile(cache(lambda: pipe.send(_COMPILING))):
        while True:
            pipe.send(do_job(*pipe.recv()))


def _obituary(code: int) -> str:
    if code == -9:
        return (
            "its worker was killed, most likely for want of memory. With --threads 1, items are scored one at a time."
        )
    return f"its worker crashed with {f'signal {-code}' if code < 0 else f'exit code {code}'}"
