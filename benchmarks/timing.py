"""Time a command or a call, and hold the outcome as a row of the results table."""

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

OURS = Path(sys.executable).with_name("chamfer-eval")


@dataclass(frozen=True)
class Run:
    seconds: float
    output: Any
    peak_bytes: int | None = None

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s" + (f", {self.peak_bytes / 1e9:.2f} GB" if self.peak_bytes else "")


@dataclass(frozen=True)
class Row:
    job: str
    ours: str
    peer: str
    outcome: str
    target: str

    @classmethod
    def versus(cls, job: str, ours: Run, peer_name: str, peer: Run, target: str, note: str = "") -> "Row":
        outcome = f"{peer.seconds / ours.seconds:.1f}x"
        if ours.peak_bytes and peer.peak_bytes:
            outcome += f", {ours.peak_bytes / peer.peak_bytes:.0%} of the memory"
        return cls(job, str(ours), f"{peer_name}: {peer}", outcome + note, target)

    def __str__(self) -> str:
        return f"| {self.job} | {self.ours} | {self.peer} | {self.outcome} | {self.target} |"


def run_command(*command: object, env: Mapping[str, str] | None = None) -> Run:
    """Wall time and peak resident memory of a whole process. A child starts from this process's own peak."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            [str(word) for word in command], stdout=out, stderr=errors, env=os.environ | dict(env or {})
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - start, status
        out.seek(0)
        errors.seek(0)
        if status:
            raise SystemExit(f"{command} failed:\n{errors.read()}")
        return Run(seconds, out.read(), usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def run_call(call: Callable[[], Any]) -> Run:
    start = time.perf_counter()
    output = call()
    return Run(time.perf_counter() - start, output)


def best_of(attempt: Callable[[], Run], budget: float = 4.0) -> Run:
    """The fastest of the runs that start within `budget` seconds."""
    runs = [attempt()]
    while sum(run.seconds for run in runs) < budget:
        runs.append(attempt())
    return min(runs, key=lambda run: run.seconds)


def require_close(job: str, ours: float, peer: float, tolerance: float) -> None:
    """A time means nothing if the answers differ."""
    if not math.isclose(ours, peer, rel_tol=tolerance):
        raise SystemExit(f"{job}: ours is {ours}, and the peer's {peer}")
