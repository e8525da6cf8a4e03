"""Run tasks that release the GIL on a shared pool. Results never depend on the thread count."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import cache
from typing import TypeVar

from chamfer_eval.limits import usable_cores

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_limit: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    """The limit in force, or the cores this process may use."""
    return _limit.get() or usable_cores()


@contextmanager
def limit_threads(count: int | None) -> Iterator[None]:
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


@cache
def _pool(helpers: int, pid: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(helpers, thread_name_prefix="chamfer-eval")


def parallel_map(work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> list[Outcome]:
    """`work` on each task, in order. The caller works too, so nested calls cannot deadlock."""
    queue = deque(enumerate(tasks))
    if len(queue) < 2:
        return [work(task) for _, task in queue]
    outcomes: dict[int, Outcome] = {}

    def drain() -> None:
        try:
            while (entry := _take(queue)) is not None:
                outcomes[entry[0]] = work(entry[1])
        finally:
            queue.clear()  # after an error or Ctrl-C, the other threads stop as well

    helpers = thread_count() - 1
    futures = [_pool(helpers, os.getpid()).submit(copy_context().run, drain) for _ in range(len(queue) - 1)[:helpers]]
    drain()
    for future in futures:
        if not future.cancel():
            future.result()
    return [outcomes[place] for place in range(len(outcomes))]


def parallel_spans(work: Callable[[int, int], Outcome], count: int, size: int) -> list[Outcome]:
    """`work(start, stop)` over `range(count)`, cut into spans of `size`."""
    return parallel_map(lambda start: work(start, min(start + size, count)), range(0, count, size))


def _take(queue: deque[Task]) -> Task | None:
    with suppress(IndexError):
        return queue.popleft()
    return None
