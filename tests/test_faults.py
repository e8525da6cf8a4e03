"""A hostile machine: interrupts, full disks, and containers."""

import os
import signal
import subprocess
import sys
import time

import pytest

from chamfer_eval import limits
from tests.shapes import SAMPLES

# A kernel that never returns to Python, and so never hears a signal, stands in for a long one.
STUCK = """
import ctypes, signal, chamfer_eval.pipeline
from chamfer_eval import cli

def stuck(*arguments):
    print("working", flush=True)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    ctypes.CDLL(None).sleep(60)

signal.signal(signal.SIGINT, signal.default_int_handler)
chamfer_eval.pipeline.run = stuck
cli.main()
"""


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_ctrl_c_ends_even_a_long_kernel_and_leaves_no_file(tmp_path):
    command = [sys.executable, "-c", STUCK, *SAMPLES, "--json", tmp_path / "a.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.readline()
        time.sleep(0.2)
        child.send_signal(signal.SIGINT)
        assert (child.wait(20), child.stderr.read(), list(tmp_path.iterdir())) == (130, b"", [])


def test_a_kernel_that_cannot_be_saved_still_runs(monkeypatch):
    from numba.core import caching

    from chamfer_eval.spatial.jit import kernel

    def full(*arguments):
        raise OSError(28, "No space left on device")

    def double(value):
        return 2 * value

    monkeypatch.setattr(caching.IndexDataCacheFile, "save", full)
    assert kernel(double)(21) == 42


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "100000 100000"}, 1),
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_a_containers_quota_limits_the_threads(files, cores, tmp_path, monkeypatch):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(limits, "CGROUP", tmp_path)
    monkeypatch.setattr(limits, "_numbers", limits._numbers.__wrapped__)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64), raising=False)
    assert limits.usable_cores() == cores
