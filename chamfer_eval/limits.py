"""The cores and the memory that this process may use, within a container's limits."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """A quota, such as Docker's --cpus, leaves every core of the host visible."""
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _numbers("cpu.max") or _numbers("cpu/cpu.cfs_quota_us") + _numbers("cpu/cpu.cfs_period_us")
    return min(visible, math.ceil(quota[0] / quota[1])) if len(quota) == 2 and min(quota) > 0 else visible


def usable_memory() -> int:
    """In bytes: what the machine has free now, or a container's limit if that is less."""
    import psutil

    return min(
        psutil.virtual_memory().available, *_numbers("memory.max"), *_numbers("memory/memory.limit_in_bytes"), 1 << 62
    )


@cache
def _numbers(name: str) -> list[int]:
    """Empty if the file is absent, or says that there is no limit."""
    with suppress(OSError, ValueError):
        return [int(word) for word in (CGROUP / name).read_text().split()]
    return []
